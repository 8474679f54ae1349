//! Holds the engine to the textbook formulas, on a small model whose sizes fill no tile or block.

use std::collections::BTreeMap;
use std::fs;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use tempfile::TempDir;

use super::*;

const WORDS: &str = "[PAD]\n[UNK]\n[CLS]\n[SEP]\na\nb\nc\ncafe\n##s\n##b\n:\n中\nquery\nCafé\n";
const WIDTH: usize = 20;
const HEADS: usize = 2;
const QUERY: &str = "encoder.layer.0.attention.self.query";

type Tensors = BTreeMap<String, (Vec<usize>, Vec<f32>)>;

struct Model {
    folder: TempDir,
    tensors: Tensors,
}

impl Model {
    fn new() -> Self {
        let mut model = Self { folder: TempDir::new().unwrap(), tensors: Tensors::new() };
        model.write(files::CONFIG, config().to_string());
        model.write(files::VOCABULARY, WORDS);
        let shapes = network::tensors(&serde_json::from_value(config()).unwrap());
        let numbered = shapes.into_iter().enumerate();
        model.tensors = numbered.map(|(seed, (name, shape))| (name, noise(seed, shape))).collect();
        model.write(files::WEIGHTS, save(&model.tensors, Dtype::F32));
        model
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn open(&self) -> Bert {
        Bert::open(self.folder.path()).unwrap()
    }

    fn refusal(&self) -> String {
        format!("{:#}", Bert::open(self.folder.path()).err().unwrap())
    }

    /// The last layer's output for each token.
    fn reference(&self, text: &str) -> Vec<Vec<f32>> {
        let row = |name: &str, row: usize| {
            self.tensors[&format!("embeddings.{name}_embeddings.weight")].1[row * WIDTH..][..WIDTH]
                .to_vec()
        };
        let embed = |(position, token): (usize, u32)| {
            let word = sum(&row("word", token as usize), &row("position", position));
            self.normalise("embeddings.LayerNorm", sum(&word, &row("token_type", 0)))
        };
        let tokens = self.open().tokenizer.tokens("", text, 100);
        let state = tokens.into_iter().enumerate().map(embed).collect();
        (0..2).fold(state, |state: Vec<_>, layer| self.layer(layer, &state))
    }

    fn layer(&self, layer: usize, state: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let part = |name: &str| format!("encoder.layer.{layer}.{name}");
        let [queries, keys, values] = ["query", "key", "value"].map(|name| {
            let name = part(&format!("attention.self.{name}"));
            state.iter().map(|token| self.linear(&name, token)).collect::<Vec<_>>()
        });
        let transform = |(token, query): (&Vec<f32>, &Vec<f32>)| {
            let gather = |feature: usize| {
                let size = WIDTH / HEADS;
                let head = feature / size * size..(feature / size + 1) * size;
                let score = |key: &Vec<f32>| dot(&query[head.clone()], &key[head.clone()]);
                let shares: Vec<_> =
                    keys.iter().map(|key| (score(key) / (size as f32).sqrt()).exp()).collect();
                let column: Vec<_> = values.iter().map(|value| value[feature]).collect();
                dot(&shares, &column) / shares.iter().sum::<f32>()
            };
            let gathered: Vec<_> = (0..WIDTH).map(gather).collect();
            let mixed = self.linear(&part("attention.output.dense"), &gathered);
            let token = self.normalise(&part("attention.output.LayerNorm"), sum(token, &mixed));
            let wide: Vec<_> =
                self.linear(&part("intermediate.dense"), &token).into_iter().map(gelu).collect();
            let narrow = self.linear(&part("output.dense"), &wide);
            self.normalise(&part("output.LayerNorm"), sum(&token, &narrow))
        };
        state.iter().zip(&queries).map(transform).collect()
    }

    fn linear(&self, name: &str, input: &[f32]) -> Vec<f32> {
        let rows = self.tensors[&format!("{name}.weight")].1.chunks(input.len());
        let products: Vec<_> = rows.map(|row| dot(row, input)).collect();
        sum(&products, &self.tensors[&format!("{name}.bias")].1)
    }

    fn normalise(&self, name: &str, input: Vec<f32>) -> Vec<f32> {
        let mean = input.iter().sum::<f32>() / WIDTH as f32;
        let spread =
            (input.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / WIDTH as f32).sqrt();
        let scales = input.iter().zip(&self.tensors[&format!("{name}.weight")].1);
        let scaled: Vec<_> = scales.map(|(it, scale)| (it - mean) / spread * scale).collect();
        sum(&scaled, &self.tensors[&format!("{name}.bias")].1)
    }

    #[track_caller]
    fn check(&self, bert: &Bert, tolerance: f32) {
        // One to four tiles, more than four, and texts that share a tile.
        let texts = [0, 3, 20, 40, 55, 90].map(text);
        let texts = texts.each_ref().map(String::as_str);
        for (text, batched) in texts.iter().zip(bert.pooled(&texts, 100).unwrap()) {
            let tokens = self.reference(text);
            let mean = |feature| {
                tokens.iter().map(|it: &Vec<f32>| it[feature]).sum::<f32>() / tokens.len() as f32
            };
            assert_close(&batched, &(0..WIDTH).map(mean).collect::<Vec<_>>(), tolerance);
            assert_eq!(bert.pooled(&[text], 100).unwrap(), [batched]);
        }
    }
}

fn config() -> serde_json::Value {
    json!({
        "model_type": "bert", "hidden_size": WIDTH, "intermediate_size": 31, "num_hidden_layers": 2,
        "num_attention_heads": HEADS, "max_position_embeddings": 100, "type_vocab_size": 2, "vocab_size": 14,
    })
}

fn text(words: usize) -> String {
    (0..words).map(|word| ["a ", "b ", "c ", "中 ", "x "][(word * word + words) % 5]).collect()
}

fn noise(seed: usize, shape: Vec<usize>) -> (Vec<usize>, Vec<f32>) {
    let value = |index: usize| (((index * index + 977 * seed) as f64).sin() * 0.8) as f32;
    let values = (0..shape.iter().product()).map(value).collect();
    (shape, values)
}

fn save(tensors: &Tensors, dtype: Dtype) -> Vec<u8> {
    let encode = |&value: &f32| match dtype {
        Dtype::F16 => half::f16::from_f32(value).to_le_bytes().to_vec(),
        Dtype::BF16 => half::bf16::from_f32(value).to_le_bytes().to_vec(),
        _ => value.to_le_bytes().to_vec(),
    };
    let bytes: Vec<Vec<_>> =
        tensors.values().map(|it| it.1.iter().flat_map(encode).collect()).collect();
    let views = tensors.iter().zip(&bytes).map(|((name, (shape, _)), bytes)| {
        (name, TensorView::new(dtype, shape.clone(), bytes).unwrap())
    });
    safetensors::serialize(views, None).unwrap()
}

fn sum(left: &[f32], right: &[f32]) -> Vec<f32> {
    left.iter().zip(right).map(|(left, right)| left + right).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// By integrating the normal density.
fn gelu(x: f32) -> f32 {
    let step = f64::from(x) / 500.0;
    let area: f64 =
        (0..500).map(|at| (-((f64::from(at) + 0.5) * step).powi(2) / 2.0).exp() * step).sum();
    x * (0.5 + area / std::f64::consts::TAU.sqrt()) as f32
}

#[track_caller]
fn assert_close(found: &[f32], wanted: &[f32], tolerance: f32) {
    let is_close =
        found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < tolerance);
    assert!(is_close && found.len() == wanted.len(), "{found:?}\n{wanted:?}");
}

#[test]
fn the_portable_path_and_each_instruction_set_follow_the_formulas() {
    let (model, best) = (Model::new(), Level::new());
    let levels = [Level::fallback(), Level::baseline(), best].into_iter();
    #[cfg(target_arch = "x86_64")]
    let levels = levels.chain(best.as_avx2().map(Level::Avx2));
    for level in levels {
        model.check(&Bert { level, ..model.open() }, 1e-4);
    }
}

#[test]
fn half_precision_unaligned_and_older_names_are_read() {
    let model = Model::new();
    let older =
        |name: &str| format!("bert.{}", name.replace("LayerNorm.weight", "LayerNorm.gamma"));
    let renamed = model.tensors.iter().map(|(name, it)| (older(name), it.clone())).collect();
    for (dtype, tolerance) in [(Dtype::F16, 0.01), (Dtype::BF16, 0.05)] {
        model.write(files::WEIGHTS, save(&renamed, dtype));
        model.check(&model.open(), tolerance);
    }

    let mut bytes = save(&model.tensors, Dtype::F32);
    let header = u64::from_le_bytes(bytes[..8].try_into().unwrap());
    bytes[..8].copy_from_slice(&(header + 1).to_le_bytes());
    bytes.insert(8 + header as usize, b' ');
    model.write(files::WEIGHTS, bytes);
    model.check(&model.open(), 1e-4);
}

#[test]
fn pooling_and_prefixes_follow_the_config() {
    let model = Model::new();
    model.write(
        files::PROMPTS,
        "\u{feff}{\"prompts\":\r\n{\"query\": \"query: \", \"passage\": \"c \"}}",
    );
    for pooling in [
        json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}),
        json!({"pooling_mode": "cls"}),
    ] {
        model.write(files::POOLING, pooling.to_string());
        for (side, whole) in [(Side::Query, "query: a b"), (Side::Document, "c a b")] {
            let found = model.open().encode(&["a b"], side, 100).unwrap();
            assert_close(&found[0], &unit(model.reference(whole).remove(0)), 1e-4);
        }
        assert_close(&model.open().pooled(&["a"], 100).unwrap()[0], &model.reference("a")[0], 1e-4);
    }
}

#[test]
fn an_adapter_equals_the_weights_that_it_stands_for() {
    let mut model = Model::new();
    let (bias, layer) = ("embeddings.LayerNorm.bias", "encoder.layer.1.output.dense");
    let (down, up, delta) =
        (noise(1, vec![3, 31]), noise(2, vec![WIDTH, 3]), noise(3, vec![WIDTH]));
    for (index, weight) in
        model.tensors.get_mut(&format!("{layer}.weight")).unwrap().1.iter_mut().enumerate()
    {
        *weight +=
            (0..3).map(|at| up.1[index / 31 * 3 + at] * down.1[at * 31 + index % 31]).sum::<f32>();
    }
    model.tensors.get_mut(bias).unwrap().1 = sum(&model.tensors[bias].1, &delta.1);
    let adapter = Tensors::from([
        (format!("{layer}.lora_a"), down),
        (format!("{layer}.lora_b"), up),
        (format!("{bias}.delta"), delta),
        ("head.weight".into(), noise(4, vec![7])),
    ]);
    for (dtype, tolerance) in [(Dtype::F32, 1e-4), (Dtype::F16, 0.01)] {
        let adapted = model.open().with_adapter(&save(&adapter, dtype)).unwrap();
        model.check(&adapted, tolerance);
        assert_ne!(adapted.id(), model.open().id());
    }
}

#[test]
fn an_adapter_that_does_not_fit_is_refused() {
    let model = Model::new();
    for tensors in [
        vec![("lora_a", vec![2, WIDTH])],
        vec![("lora_b", vec![WIDTH, 2])],
        vec![("lora_a", vec![2, WIDTH]), ("lora_b", vec![WIDTH, 3])],
        vec![("lora_a", vec![0, WIDTH]), ("lora_b", vec![WIDTH, 0])],
        vec![("bias.delta", vec![3])],
        vec![("other.delta", vec![WIDTH])],
        vec![("bias", vec![WIDTH])],
    ] {
        let tensors =
            tensors.into_iter().map(|(name, shape)| (format!("{QUERY}.{name}"), noise(0, shape)));
        let error = model.open().with_adapter(&save(&tensors.collect(), Dtype::F32)).err().unwrap();
        assert!(format!("{error:#}").contains(QUERY), "{error:#}");
    }
    assert!(model.open().with_adapter(b"no adapter").is_err());
}

#[test]
fn text_is_split_as_bert_splits_it() {
    let model = Model::new();
    let tokens = |text: &str, most| model.open().tokenizer.tokens("", text, most);
    let pieces: BTreeMap<_, _> = WORDS.lines().zip(0..).collect();
    let check = || {
        assert_eq!(
            tokens("CAFÉS:a\u{200b}b中c\tabx [SEP]", 100),
            [2, 7, 8, 10, 4, 9, 11, 6, 1, 3, 3]
        );
        assert_eq!(tokens(&format!("a{}", "b".repeat(100)), 100), [2, 1, 3]);
        assert_eq!(tokens("abbbb c", 4), [2, 4, 9, 3]);
        assert_eq!(tokens("a", 0), [2, 3]);
    };
    check();
    model.write(files::VOCABULARY, format!("\u{feff}{}\r\n", WORDS.replace('\n', "\r\n")));
    check();
    fs::remove_file(model.folder.path().join(files::VOCABULARY)).unwrap();
    model.write(
        files::TOKENIZER,
        json!({"model": {"type": "WordPiece", "vocab": pieces}}).to_string(),
    );
    check();

    assert_eq!(tokens(&format!("{}a", " ".repeat(1 << 20)), 100), [2, 3], "it reads only so far");
    model.write(files::TOKENIZER_CONFIG, r#"{"do_lower_case": false}"#);
    assert_eq!(tokens("Café A", 100), [2, 13, 1, 3]);
}

#[test]
fn long_texts_are_cut_to_the_model_and_batches_have_no_limit() {
    let bert = Model::new().open();
    let (long, cut) = ("a b ".repeat(1000), "a b ".repeat(49));
    let found = bert.encode(&[long.as_str(); 13], Side::Query, usize::MAX).unwrap();
    assert_eq!(found, vec![bert.encode(&[&cut], Side::Query, 100).unwrap().remove(0); 13]);
    assert!((dot(&found[0], &found[0]) - 1.0).abs() < 1e-5);
    assert!(bert.encode(&[], Side::Query, 100).unwrap().is_empty());
}

#[test]
fn a_damaged_or_unsupported_model_is_refused_with_the_reason() {
    let with = |key: &str, value: serde_json::Value| {
        let mut config = config();
        config[key] = value;
        config.to_string().into_bytes()
    };
    let weights = save(&Model::new().tensors, Dtype::F32);
    for (name, content, reason) in [
        (files::CONFIG, b"{".to_vec(), "could not read config.json"),
        (files::CONFIG, with("model_type", json!("mpnet")), "mpnet"),
        (files::CONFIG, with("num_attention_heads", json!(0)), "impossible"),
        (files::CONFIG, with("num_hidden_layers", json!(u32::MAX)), "impossible"),
        (files::CONFIG, with("num_hidden_layers", json!(3)), "has no encoder.layer.2"),
        (files::CONFIG, with("intermediate_size", json!(32)), "has the shape [31, 20]"),
        (files::POOLING, br#"{"pooling_mode_max_tokens": true}"#.into(), "pools by max"),
        (files::MODULES, br#"[{"type": "models.Dense"}]"#.into(), "Dense"),
        (files::VOCABULARY, Vec::new(), "has no [CLS]"),
        (files::VOCABULARY, WORDS.repeat(2).into(), "28 tokens"),
        (files::WEIGHTS, Vec::new(), "could not load model.safetensors"),
        (files::WEIGHTS, weights[..weights.len() - 1].into(), "could not load model.safetensors"),
        (files::WEIGHTS, save(&Model::new().tensors, Dtype::I32), "only F32"),
    ] {
        let model = Model::new();
        model.write(name, content);
        assert!(model.refusal().contains(reason), "{}", model.refusal());
    }

    let mut model = Model::new();
    model.tensors.get_mut(&format!("{QUERY}.weight")).unwrap().1[5] = f32::NAN;
    model.write(files::WEIGHTS, save(&model.tensors, Dtype::F32));
    assert!(model.open().pooled(&["a"], 100).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn the_id_is_known_without_opening_and_changes_with_the_files() {
    let model = Model::new();
    let id = || Bert::id_of(model.folder.path());
    let first = id().unwrap();
    assert_eq!(first, model.open().id());
    model.write(files::POOLING, "{}");
    let second = id().unwrap();
    let weights = model.folder.path().join(files::WEIGHTS);
    fs::File::options()
        .write(true)
        .open(&weights)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert!(first != second && second != id().unwrap());
    fs::remove_file(weights).unwrap();
    assert_eq!(id(), None);
}
