//! The second engine, and the first held to it. Run with `scripts/with-onnx`.

use std::{env, fs};

use crosslore_encoder::{Bert, Encoder, OnnxModel, OnnxRuntime, Side};

use super::models::cosine;
use crate::assert_holds;
use crate::support::encoder::{DEFAULT, fetched};
use crate::support::{Sandbox, files_under};

const REFERENCE: &str = "Xenova/all-MiniLM-L6-v2";
const QUANTISED: &str = "fastembed:AllMiniLML6V2Q";

#[track_caller]
fn assert_alike(built_in: &dyn Encoder, reference: &dyn Encoder) {
    let (long, word) = ("The queue is drained before each deploy. ".repeat(5000), "x".repeat(300));
    let texts = [
        "Never deploy on a Friday.",
        "Café crème, naïve façade; İstanbul, Straße, ΣΟΦΟΣ, Tiếng Việt, cafe\u{301}",
        "数据库迁移在周五进行。データベースの移行。데이터베이스 ไทย हिन्दी العربية",
        "Ship it 🚀👩‍💻 ❤️ but not 🇫🇷 yet 👍🏽",
        "fn main() -> Result<(), Box<dyn Error>> {\r\n\tlet x = a##b | 0xFF; // [SEP] $HOME/.env\n}",
        "“curly” — dashes… ≠ ½ ﬁ\u{a0}no\u{200b}break\0\u{1b}[31m\u{fffd}",
        &long,
        &word,
        " \n",
        "",
    ];
    for max_tokens in [8, 48, 256] {
        let [ours, theirs] =
            [built_in, reference].map(|it| it.encode(&texts, Side::Document, max_tokens).unwrap());
        assert_eq!([ours.len(), theirs.len()], [texts.len(); 2]);
        for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
            let cosine = cosine(ours, theirs);
            assert!(cosine > 0.99999, "text {index} in {max_tokens} tokens: {cosine}");
        }
    }
}

#[test]
fn the_built_in_engine_gives_fastembeds_vectors_with_mean_and_with_cls_pooling() {
    let sandbox = Sandbox::new();
    let folders = [DEFAULT, &format!("fastembed:{REFERENCE}")].map(|name| sandbox.link_model(name));
    let open = || {
        let reference =
            OnnxModel::find(REFERENCE).unwrap().open(&folders[1], OnnxRuntime::load(None).unwrap());
        (Bert::open(&folders[0]).unwrap(), reference.unwrap())
    };
    let (mean, reference) = open();
    assert_alike(&mean, &reference);

    for pooling in folders.each_ref().map(|folder| folder.join("1_Pooling")) {
        fs::remove_dir_all(&pooling).ok();
        sandbox.write(pooling.join("config.json"), r#"{"pooling_mode_cls_token": true}"#);
    }
    let (cls, reference) = open();
    assert_alike(&cls, &reference);
    let [mean, cls] =
        [mean, cls].map(|it| it.encode(&["Use tabs."], Side::Query, 48).unwrap().remove(0));
    assert!(cosine(&mean, &cls) < 0.9);
}

#[test]
fn a_model_of_the_catalogue_is_run_by_its_name() {
    let model = OnnxModel::find("allminilml6v2q").unwrap();
    let quantised = model.open(&fetched(QUANTISED), OnnxRuntime::load(None).unwrap()).unwrap();
    let built_in = Bert::open(&fetched(DEFAULT)).unwrap();
    let encode = |it: &dyn Encoder| {
        it.encode(&["Never deploy on a Friday."], Side::Query, 48).unwrap().remove(0)
    };
    assert!(cosine(&encode(&quantised), &encode(&built_in)) > 0.95);
}

#[test]
fn the_runtime_is_named_in_the_settings_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let home = sandbox.home();
    sandbox.run(&home, &["config", "set", "encoder", "fastembed:Nothing"]);
    assert_holds!(sandbox.refuse(&home, &["doctor"]), "fastembed has only", "BGESmallENV15");

    sandbox.link_model(QUANTISED);
    sandbox.run(&home, &["config", "set", "encoder", QUANTISED]);
    sandbox.run(&home, &["config", "set", "encoder_runtime", "~/missing.so"]);
    assert_holds!(sandbox.refuse(&home, &["doctor"]), "missing.so", "config set encoder_runtime");

    let library = env::var("ORT_DYLIB_PATH").unwrap();
    sandbox.run(&home, &["config", "set", "encoder_runtime", &library]);
    assert_holds!(sandbox.run(&home, &["doctor"]), "by meaning, with fastembed:AllMiniLML6V2Q");
    // With its telemetry on, ONNX Runtime would keep a device id.
    let mut others = files_under(&home);
    others.retain(|file| !file.starts_with(sandbox.data()));
    assert_eq!(others, [sandbox.binary()]);
}
