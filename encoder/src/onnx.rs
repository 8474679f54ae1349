//! The second engine: the `fastembed` crate, on an ONNX Runtime that is loaded at run time.
//!
//! The crate's own download is left out, since it ignores the system's roots.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use fastembed::{
    EmbeddingModel, InitOptionsUserDefined, ModelInfo, TextEmbedding, TokenizerFiles,
    UserDefinedEmbeddingModel,
};
use ort::environment::Environment;

use crate::usage::{Pooling, Prefixes};
use crate::{Encoder, MAX_CHARS_PER_TOKEN, Side, files, unit};

const SPECIAL_TOKENS: &str = "special_tokens_map.json";
const TOKENIZER_FILES: [&str; 4] =
    [files::CONFIG, SPECIAL_TOKENS, files::TOKENIZER, files::TOKENIZER_CONFIG];
const USUAL_WEIGHTS: &str = "onnx/model.onnx";
const MAX_TOKENS: usize = 512;

/// One of fastembed's catalogue, or any model on the hub that has `onnx/model.onnx`.
pub struct OnnxModel {
    pub repository: String,
    weights: String,
    listed: Option<ModelInfo<EmbeddingModel>>,
}

impl OnnxModel {
    /// `name` is as in the catalogue, such as `BGESmallENV15`, or as on the hub.
    pub fn find(name: &str) -> Result<Self> {
        let catalogue = TextEmbedding::list_supported_models();
        let listed = catalogue.iter().find(|it| {
            it.model.to_string().eq_ignore_ascii_case(name)
                || it.model_code.eq_ignore_ascii_case(name) && !it.model.to_string().contains('Q')
        });
        let names = || catalogue.iter().map(|it| it.model.to_string()).collect::<Vec<_>>();
        ensure!(
            listed.is_some() || name.contains('/'),
            "fastembed has only: {}",
            names().join(", ")
        );
        Ok(Self {
            repository: listed.map_or(name, |it| &it.model_code).into(),
            weights: listed.map_or(USUAL_WEIGHTS, |it| &it.model_file).into(),
            listed: listed.cloned(),
        })
    }

    /// What is read of its files. It need not have all of them. The weights come last.
    pub fn files(&self) -> Vec<&str> {
        let usage = [files::POOLING, files::PROMPTS];
        TOKENIZER_FILES
            .into_iter()
            .chain(usage)
            .chain(self.extras())
            .chain([&*self.weights])
            .collect()
    }

    /// As [`Bert::id_of`](crate::Bert::id_of).
    pub fn id_of(&self, folder: &Path) -> Option<String> {
        files::id(folder, &self.files())
    }

    /// As [`Bert::check_support`](crate::Bert::check_support).
    pub fn check_support(&self, folder: &Path) -> Result<()> {
        tokenizer_files(folder).and(self.pooling(folder)).map(drop)
    }

    pub fn open(&self, folder: &Path, runtime: &OnnxRuntime) -> Result<Fastembed> {
        let id = self.id_of(folder).with_context(|| format!("it has no {}", self.weights))?;
        let mut model =
            UserDefinedEmbeddingModel::new(read(folder, &self.weights)?, tokenizer_files(folder)?);
        model.pooling = self.pooling(folder)?;
        model.output_key = self.listed.as_ref().and_then(|it| it.output_key.clone());
        for extra in self.extras() {
            let name = files::name(Path::new(extra));
            model = model.with_external_initializer(name, read(folder, extra)?);
        }
        // One thread, like the built-in engine: most of the work is done in the background.
        let options = InitOptionsUserDefined::new()
            .with_environment(runtime.0.clone())
            .with_max_length(MAX_TOKENS)
            .with_intra_threads(1);
        let engine = TextEmbedding::try_new_from_user_defined(model, options)?;
        Ok(Fastembed {
            id,
            prefixes: Prefixes::read(folder, &self.repository)?,
            max_tokens: engine.tokenizer.get_truncation().map_or(MAX_TOKENS, |it| it.max_length),
            engine: engine.into(),
        })
    }

    /// The files that hold what is too large for the one.
    fn extras(&self) -> impl Iterator<Item = &str> {
        self.listed.iter().flat_map(|it| &it.additional_files).map(String::as_str)
    }

    fn pooling(&self, folder: &Path) -> Result<Option<fastembed::Pooling>> {
        if let Some(listed) = &self.listed {
            return Ok(TextEmbedding::get_default_pooling_method(&listed.model));
        }
        Ok(Some(match Pooling::read(folder)? {
            Pooling::Mean => fastembed::Pooling::Mean,
            Pooling::Cls => fastembed::Pooling::Cls,
        }))
    }
}

fn tokenizer_files(folder: &Path) -> Result<TokenizerFiles> {
    Ok(TokenizerFiles {
        config_file: read(folder, files::CONFIG)?,
        special_tokens_map_file: read(folder, SPECIAL_TOKENS)?,
        tokenizer_file: read(folder, files::TOKENIZER)?,
        tokenizer_config_file: read(folder, files::TOKENIZER_CONFIG)?,
    })
}

fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    fs::read(folder.join(name)).with_context(|| format!("could not read {name}"))
}

pub struct OnnxRuntime(Environment);

impl OnnxRuntime {
    /// Microsoft's builds report to Microsoft unless this variable is 1 before they are loaded.
    pub const NO_TELEMETRY: &str = "ORT_DISABLE_TELEMETRY";

    /// Loads `library`, or else `ORT_DYLIB_PATH`, or else the system's; once in a process.
    pub fn load(library: Option<&Path>) -> Result<&'static Self> {
        static LOADED: OnceLock<Result<OnnxRuntime, String>> = OnceLock::new();
        let load = || {
            let is_private = env::var_os(Self::NO_TELEMETRY).is_some_and(|value| value == "1");
            ensure!(is_private, "{} must be 1", Self::NO_TELEMETRY);
            let named = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty());
            let usual = named.unwrap_or(format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}").into());
            let builder = ort::init_from(library.unwrap_or(Path::new(&usual)))?;
            Ok(Self(builder.with_telemetry(false).build()?))
        };
        let loaded = LOADED.get_or_init(|| load().map_err(|error| format!("{error:#}")));
        loaded.as_ref().map_err(|error| anyhow!("ONNX Runtime: {error}"))
    }
}

pub struct Fastembed {
    id: String,
    prefixes: Prefixes,
    max_tokens: usize,
    engine: Mutex<TextEmbedding>,
}

impl Encoder for Fastembed {
    fn id(&self) -> &str {
        &self.id
    }

    fn encode(&self, texts: &[&str], side: Side, max_tokens: usize) -> Result<Vec<Vec<f32>>> {
        // The tokenizer needs room for its two marks and for some text.
        let max_tokens = max_tokens.min(self.max_tokens).max(3);
        let mut engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(truncation) = engine.tokenizer.get_truncation_mut() {
            truncation.max_length = max_tokens;
        }
        // One at a time, since a quantised model's vectors depend on the rest of their batch.
        let encode = |text: &&str| {
            let start = text.chars().take(max_tokens * MAX_CHARS_PER_TOKEN);
            let text: String = self.prefixes.of(side).chars().chain(start).collect();
            engine.embed([text], None)?.pop().map(unit).context("the model gave no vector")
        };
        texts.iter().map(encode).collect()
    }
}
