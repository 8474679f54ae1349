//! What a model's config files say. Whatever the engine would get wrong is refused.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::files::{self, CONFIG, MODULES, SENTENCES, TOKENIZER_CONFIG};
use crate::usage::{Pooling, Prefixes};

const MAX_LAYERS: usize = 128;

pub struct Settings {
    pub shape: Shape,
    pub max_tokens: usize,
    pub pooling: Pooling,
    pub prefixes: Prefixes,
    pub lowers_case: bool,
    pub strips_accents: bool,
    pub splits_ideographs: bool,
}

#[derive(Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub vocab_size: usize,
    #[serde(default = "usual_epsilon")]
    pub layer_norm_eps: f32,
}

fn usual_epsilon() -> f32 {
    1e-12
}

impl Settings {
    pub fn read(folder: &Path) -> Result<Self> {
        let optional = |name| files::json::<Value>(folder, name).map(Option::unwrap_or_default);
        let config = files::json(folder, CONFIG)?.with_context(|| format!("it has no {CONFIG}"))?;
        let shape = shape(&config)?;
        check_modules(&optional(MODULES)?)?;
        let (sentences, tokenizer) = (optional(SENTENCES)?, optional(TOKENIZER_CONFIG)?);
        let names = format!("{} {}", files::name(folder), config["_name_or_path"]);
        let lowers_case = tokenizer["do_lower_case"] != false;
        let limit = sentences["max_seq_length"].as_u64().map_or(usize::MAX, |it| it as usize);
        Ok(Self {
            max_tokens: limit.min(shape.max_position_embeddings),
            shape,
            pooling: Pooling::read(folder)?,
            prefixes: Prefixes::read(folder, &names)?,
            lowers_case: lowers_case || sentences["do_lower_case"] == true,
            strips_accents: tokenizer["strip_accents"].as_bool().unwrap_or(lowers_case),
            splits_ideographs: tokenizer["tokenize_chinese_chars"] != false,
        })
    }
}

fn shape(config: &Value) -> Result<Shape> {
    for (key, supported) in
        [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
    {
        let found = config[key].as_str().unwrap_or(supported);
        ensure!(found == supported, "its {key} is {found:?}, and only {supported:?} is supported");
    }
    let shape = Shape::deserialize(config).with_context(|| format!("could not read {CONFIG}"))?;
    let sizes = [shape.hidden_size, shape.intermediate_size, shape.type_vocab_size];
    ensure!(
        !sizes.contains(&0)
            && shape.hidden_size.checked_rem(shape.num_attention_heads) == Some(0)
            && shape.num_hidden_layers <= MAX_LAYERS
            && shape.max_position_embeddings >= 2,
        "the sizes in {CONFIG} are impossible"
    );
    Ok(shape)
}

fn check_modules(modules: &Value) -> Result<()> {
    for module in modules.as_array().into_iter().flatten() {
        let kind = module["type"].as_str().and_then(|path| path.rsplit('.').next()).unwrap_or("");
        let is_known = matches!(kind, "Transformer" | "Pooling" | "Normalize");
        ensure!(is_known, "{MODULES} adds a {kind:?} module, which is not supported");
    }
    Ok(())
}
