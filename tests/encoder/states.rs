//! What `status` and `doctor` say of the encoder.

use std::fs::{self, File};

use super::hub::WEIGHTS;
use crate::assert_holds;
use crate::support::Sandbox;
use crate::support::encoder::{DEFAULT, fetched, overwrite};

fn run(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.run(&sandbox.home(), args)
}

#[test]
fn having_no_encoder_is_noted_and_is_no_problem() {
    let sandbox = Sandbox::new();
    for command in ["status", "doctor"] {
        assert_holds!(run(&sandbox, &[command]), "by words only", "run `crosslore model get`");
    }
    let sandbox = sandbox.with_encoder();
    for command in ["status", "doctor"] {
        assert_holds!(run(&sandbox, &[command]), "by words and by meaning", DEFAULT);
    }
    run(&sandbox, &["config", "set", "encoder", "Off"]);
    for command in ["status", "doctor"] {
        assert_holds!(run(&sandbox, &[command]), "by words only", "config unset encoder");
    }
}

#[test]
fn a_damaged_model_is_a_problem_and_search_goes_on_by_words() {
    let mut flipped = fs::read(fetched(DEFAULT).join(WEIGHTS)).unwrap();
    flipped[60_000_000] ^= 1;
    for (file, content) in [
        (WEIGHTS, Some(&flipped[..])),
        (WEIGHTS, Some(&flipped[..1000])),
        (WEIGHTS, None),
        ("vocab.txt", Some(b"[CLS]\n[SEP]\n[UNK]\n")),
        ("1_Pooling/config.json", None),
    ] {
        let sandbox = Sandbox::new();
        let path = sandbox.link_model(DEFAULT).join(file);
        content.map_or_else(|| fs::remove_file(&path).unwrap(), |it| overwrite(&path, it));
        assert_holds!(run(&sandbox, &["status"]), "by words only", "is damaged", file);
        assert_holds!(sandbox.refuse(&sandbox.home(), &["doctor"]), file, "crosslore model get");
        run(&sandbox, &["add", "Deploys go out on Tuesdays."]);
        assert_holds!(run(&sandbox, &["search", "deploys"]), "Tuesdays");
    }
}

#[test]
fn doctor_finds_damage_that_left_the_size_and_the_time_alone() {
    let sandbox = Sandbox::new();
    let path = sandbox.link_model(DEFAULT).join(WEIGHTS);
    let (mut weights, time) = (fs::read(&path).unwrap(), path.metadata().unwrap().modified());
    weights[60_000_000] ^= 1;
    overwrite(&path, weights);
    File::open(&path).unwrap().set_modified(time.unwrap()).unwrap();
    assert_holds!(run(&sandbox, &["status"]), "by meaning");
    assert_holds!(sandbox.refuse(&sandbox.home(), &["doctor"]), "fails its checksum");
    assert_holds!(run(&sandbox, &["status"]), "is damaged");
}

#[test]
fn the_setting_is_taken_as_people_write_it() {
    let sandbox = Sandbox::new();
    let folder = sandbox.link_model(DEFAULT);
    let encoder = || sandbox.json(&sandbox.home(), &["status"])["encoder"].clone();
    let page = format!("https://huggingface.co/{DEFAULT}/");
    for typed in ["all-minilm-l6-v2", " Sentence-Transformers/all-MiniLM-L6-v2 ", &page, "on", ""] {
        run(&sandbox, &["config", "set", "encoder", typed]);
        assert_eq!(encoder(), DEFAULT, "{typed}");
    }
    sandbox.write(sandbox.data().join("config.toml"), "\u{feff}# mine\r\nEncoder = false\r\n");
    assert_holds!(run(&sandbox, &["status"]), "turned off");
    assert_holds!(
        sandbox.refuse(&sandbox.home(), &["config", "set", "encoder", "./mine"]),
        "whole path"
    );

    run(&sandbox, &["config", "set", "encoder", "~/my model"]);
    assert_holds!(sandbox.refuse(&sandbox.home(), &["doctor"]), "there is no such folder");
    let own = sandbox.home().join("my model");
    fs::rename(folder, &own).unwrap();
    assert_eq!(encoder(), own.to_str().unwrap());
    overwrite(&own.join("config.json"), "{");
    assert_holds!(run(&sandbox, &["status"]), "could not read config.json", "mend it");
}

#[cfg(not(feature = "fastembed"))]
#[test]
fn a_fastembed_model_asks_for_the_feature() {
    let sandbox = Sandbox::new();
    run(&sandbox, &["config", "set", "encoder", "fastembed:BGESmallENV15"]);
    for command in [&["doctor"][..], &["model", "get"]] {
        assert_holds!(sandbox.refuse(&sandbox.home(), command), "--features fastembed");
    }
}
