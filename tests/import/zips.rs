use std::fs;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::chats::{import, sample};
use crate::assert_holds;
use crate::support::{Sandbox, files_under};

fn zip(method: CompressionMethod, members: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(name.as_ref(), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn members_of(folder: &str) -> Vec<(String, Vec<u8>)> {
    let folder = sample(folder);
    let member = |file: std::path::PathBuf| {
        (file.strip_prefix(&folder).unwrap().to_str().unwrap().into(), fs::read(&file).unwrap())
    };
    files_under(&folder).into_iter().map(member).collect()
}

fn zipped(folder: &str) -> Vec<u8> {
    zip(CompressionMethod::Deflated, &members_of(folder))
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("export.zip", bytes);
    sandbox.refuse(&sandbox.home(), &["import", "export.zip"])
}

/// Makes the zip's directory state this size for each member.
fn stating(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    for at in 0..zip.len() {
        if zip[at..].starts_with(b"PK\x01\x02") {
            zip[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
        }
    }
    zip
}

#[test]
fn a_zip_gives_what_its_folder_gives_and_its_side_files_give_nothing() {
    for folder in
        ["chatgpt/classic", "chatgpt/split-2026", "claude-ai/single-zip", "claude-ai/split-2026"]
    {
        let mut members = members_of(folder);
        let text = b"# Notes\n\nSomething that is no chat.".to_vec();
        let side_files = match folder.starts_with("chatgpt") {
            true => ["chat.html", "user.json", "file-Ab12Cd34-notes.md"],
            false => ["users.json", "frames-000/page.md", "__MACOSX/._conversations.json"],
        };
        members.extend(side_files.map(|name| (name.into(), text.clone())));
        let sandbox = Sandbox::new();
        let file = sandbox.write("download", zip(CompressionMethod::Deflated, &members));
        assert_eq!(import(&sandbox, &file), import(&Sandbox::new(), &sample(folder)), "{folder}");
        assert_eq!(import(&sandbox, &sample(folder)), [0; 4]);
        assert!(files_under(&sandbox.home().join("tmp")).is_empty());
    }
}

#[test]
fn a_manifest_stands_for_the_zips_beside_it_and_names_a_missing_one() {
    let sandbox = Sandbox::new();
    let manifest = fs::read(sample("claude-ai/split-2026/manifest-sample.json")).unwrap();
    let manifest = sandbox.write("export/manifest-1.json", manifest);
    let download = |part: &str| {
        sandbox.write(format!("export/{part}.zip"), zipped(&format!("claude-ai/split-2026/{part}")))
    };
    download("conversations-000");
    download("projects-000");
    let told = sandbox.refuse(&sandbox.home(), &["import", "export/manifest-1.json"]);
    assert_holds!(told, "download memories-000.zip from", "Imported 2 sessions");
    download("memories-000");
    assert_eq!(import(&sandbox, &manifest), [0, 0, 2, 0]);
    assert_eq!(import(&sandbox, manifest.parent().unwrap()), [0; 4]);
}

#[test]
fn a_truncated_zip_is_refused_even_if_a_zip_inside_it_is_whole() {
    let inner = zipped("chatgpt/classic");
    let outer =
        zip(CompressionMethod::Stored, &[("a.zip", inner.clone()), ("b.zip", inner.clone())]);
    for cut in [
        &inner[..10],
        &inner[..inner.len() / 2],
        &inner[..inner.len() - 30],
        &outer[..outer.len() * 3 / 4],
    ] {
        assert_holds!(refusal(cut), "export.zip", "cut off", "download it again");
    }
    let sandbox = Sandbox::new();
    let mixed = zip(CompressionMethod::Stored, &[("a.zip", inner[..99].into()), ("b.zip", inner)]);
    let [sessions, .., skipped] = import(&sandbox, &sandbox.write("export.zip", mixed));
    assert_eq!((sessions, skipped), (3, 1));
}

#[test]
fn zips_nest_four_deep_and_no_deeper() {
    let wrap = |inner| zip(CompressionMethod::Deflated, &[("inner.zip", inner)]);
    let four = wrap(wrap(wrap(zipped("chatgpt/classic"))));
    let sandbox = Sandbox::new();
    assert_eq!(import(&sandbox, &sandbox.write("export.zip", &four))[0], 3);
    assert_holds!(refusal(wrap(four)), "nested more than 4 deep", "unpack it");
}

#[test]
fn a_zip_is_refused_by_the_sizes_that_it_states_and_held_to_them() {
    // No member is large alone.
    let many = stating(zipped("chatgpt/split-2026"), 500 << 20);
    assert_holds!(refusal(&many), "would unpack to over", "200 times its size");
    assert_holds!(refusal(zip(CompressionMethod::Deflated, &[("a.zip", many)])), "would unpack");

    let sandbox = Sandbox::new();
    sandbox.write("export.zip", stating(zipped("chatgpt/classic"), 2000));
    let output = sandbox.crosslore(&sandbox.home(), &["import", "export.zip"]);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "export.zip");
    assert_eq!(import(&sandbox, &sample("chatgpt/classic"))[0], 3);
}

#[test]
fn an_empty_zip_says_so() {
    assert_holds!(refusal(zip(CompressionMethod::Stored, &Vec::<(&str, _)>::new())), "holds no");
}

#[test]
fn a_zip_that_is_damaged_inside_says_so() {
    let chats = fs::read(sample("chatgpt/classic/conversations.json")).unwrap();
    for method in [CompressionMethod::Deflated, CompressionMethod::Stored] {
        for at in [48, 60, 1000] {
            let mut bytes = zip(method, &[("conversations.json", chats.clone())]);
            bytes[at..at + 8].fill(0xff);
            assert_holds!(refusal(bytes), "the zip is damaged; download it again");
        }
    }
}

#[test]
fn a_takeout_of_gems_says_what_to_tick() {
    let members = ["Takeout/Gemini/gemini_gems_data.html", "Takeout/archive_browser.html"];
    let members = members.map(|name| (name, b"<div></div>".to_vec()));
    assert_holds!(refusal(zip(CompressionMethod::Stored, &members)), "My Activity > Gemini Apps");
}
