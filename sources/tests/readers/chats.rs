//! The readers of web chats, on samples and on generated exports.

use std::fs;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use crosslore_memory::{Parcel, Role};
use crosslore_sources::{Sink, survey};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

const SAMPLES: &[&str] = &[
    "chatgpt/classic/conversations.json",
    "chatgpt/split-2026/conversations-000.json",
    "claude-ai/single-zip/conversations.json",
    "claude-ai/single-zip/projects.json",
    "claude-ai/split-2026/conversations-000/conversations.json",
    "claude-ai/split-2026/memories-000/memories/00000384-aaaa-4bbb-8ccc-000000000384.json",
    "gemini/MyActivity.html",
    "gemini/MyActivity.ja.json",
    "gemini/MyActivity.json",
    "vesti/vesti-export.json",
];

#[derive(Debug, Default, PartialEq)]
struct Read {
    parcels: Vec<Parcel>,
    skipped: Vec<String>,
}

impl Sink for Read {
    fn take(&mut self, parcel: Parcel) -> Result<()> {
        self.parcels.push(parcel);
        Ok(())
    }

    fn skip(&mut self, what: &str) {
        self.skipped.push(what.into());
    }

    fn note(&mut self, _: &str) {}

    fn restore(&mut self, _: &mut dyn BufRead) -> Result<()> {
        bail!("no chat restores anything")
    }
}

impl Read {
    fn of(path: &Path) -> Result<Self> {
        let mut read = Self::default();
        survey(path)?.exports.iter().try_for_each(|export| export.read(&mut read))?;
        Ok(read)
    }

    /// Under a name that tells nothing.
    fn of_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join("download"), bytes)?;
        Self::of(&folder.path().join("download"))
    }

    fn of_json(export: &Value) -> Self {
        Self::of_bytes(export.to_string()).unwrap()
    }

    /// Of each parcel.
    fn texts(&self) -> Vec<Vec<&str>> {
        self.parcels.iter().map(|it| it.messages.iter().map(|it| &*it.text).collect()).collect()
    }

    fn memories(&self) -> Vec<&str> {
        self.parcels.iter().flat_map(|parcel| &parcel.memories).map(|it| &*it.text).collect()
    }
}

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/chats").join(name)
}

/// With the keys of every object in an order that `seed` picks.
fn reordered(value: &Value, seed: usize) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| reordered(item, seed)).collect();
            format!("[\n{}\n]", items.join(",\n"))
        }
        Value::Object(fields) => {
            let field = |(key, value)| format!("{}: {}", json!(key), reordered(value, seed));
            let mut fields: Vec<_> = fields.iter().map(field).collect();
            for place in 1..fields.len() {
                fields.swap(place, seed / place % (place + 1));
            }
            format!("{{{}}}", fields.join(",\n"))
        }
        _ => value.to_string(),
    }
}

fn saved_again(text: &str, way: usize) -> Vec<u8> {
    let wide =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{text}");
    match way {
        0 => marked.into(),
        1 => text.replace('\n', "\r\n").into(),
        2 => wide(&marked, u16::to_le_bytes),
        3 => wide(&marked, u16::to_be_bytes),
        4 => wide(text, u16::to_le_bytes),
        _ => wide(text, u16::to_be_bytes),
    }
}

fn chatgpt(id: usize, messages: impl IntoIterator<Item = Value>) -> Value {
    let node = |(message, n): (Value, i32)| {
        (n.to_string(), json!({"parent": (n - 1).to_string(), "message": message}))
    };
    let mapping: serde_json::Map<_, _> = messages.into_iter().zip(0..).map(node).collect();
    json!({"id": format!("chat{id}"), "create_time": 1_750_000_000 + id, "mapping": mapping})
}

fn said(role: &str, text: &str) -> Value {
    json!({"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}})
}

/// The same chats as each vendor writes them.
fn exports(chats: &[Vec<String>]) -> [Value; 6] {
    let (mut gpt, mut claude, mut gemini) = (Vec::new(), Vec::new(), Vec::new());
    let (mut heads, mut flat, mut selected) = (Vec::new(), Vec::new(), Vec::new());
    for (id, texts) in chats.iter().enumerate() {
        let each = |roles: [&str; 2], message: &dyn Fn(usize, &str, &str) -> Value| -> Vec<_> {
            texts.iter().enumerate().map(|(n, text)| message(n, roles[n % 2], text)).collect()
        };
        gpt.push(chatgpt(id, each(["user", "assistant"], &|_, role, text| said(role, text))));
        let messages = each(
            ["human", "assistant"],
            &|_, role, text| json!({"sender": role, "content": [{"type": "text", "text": text}]}),
        );
        claude.push(json!({"uuid": format!("chat{id}"), "chat_messages": messages}));
        gemini.extend(texts.chunks(2).enumerate().map(|(n, pair)| {
            let escaped = |text: &String| text.replace('&', "&amp;").replace('<', "&lt;");
            json!({
                "header": "Gemini Apps", "title": format!("Prompted {}", pair[0]),
                "time": format!("2026-01-01T10:{n:02}:{id:02}Z"),
                "details": [{"url": format!("https://gemini.google.com/app/chat{id}")}],
                "safeHtmlItem": [{"html": pair.get(1).map(escaped)}],
            })
        }));
        let messages = each(
            ["user", "ai"],
            &|n, role, text| json!({"conversation_id": id, "role": role, "content_text": text, "created_at": n}),
        );
        let url = format!("https://chat.deepseek.com/a/chat/s/chat-no-{id}?from=list");
        heads.push(json!({"id": id, "platform": "DeepSeek", "url": url, "is_trash": false}));
        selected.push(json!({"platform": "DeepSeek", "url": url, "messages": messages}));
        flat.extend(messages);
    }
    gemini.reverse();
    flat.reverse();
    [
        json!({"conversations": gpt}),
        json!(gpt),
        json!(claude),
        json!(gemini),
        json!({"schema_version": "vesti_export.v1", "data": {"conversations": heads, "messages": flat}}),
        json!({"content_mode": "full", "conversations": selected}),
    ]
}

#[test]
fn the_samples_read_as_recorded() {
    let mut lines = Vec::new();
    for folder in ["chatgpt", "claude-ai", "gemini", "vesti"] {
        let read = Read::of(&sample(folder)).unwrap();
        assert_eq!(read.skipped, [""; 0]);
        for Parcel { source, id, title, link, messages, memories, yields_facts, .. } in read.parcels
        {
            lines.push(format!("{source} {id} {title:?} {link:?} facts: {yields_facts}"));
            lines
                .extend(messages.iter().map(|it| format!("  {} {} {:?}", it.at, it.role, it.text)));
            lines.extend(
                memories.iter().map(|it| format!("  {} memory {:?} {:?}", it.at, it.text, it.why)),
            );
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn an_export_is_told_behind_a_very_long_message_and_when_it_is_empty_or_bare() {
    let long = "word ".repeat(200_000) + "end";
    for export in exports(&[vec![long.clone(), "Yes.".into()]]) {
        for seed in [0, 1, 7_654_321] {
            assert!(
                Read::of_bytes(reordered(&export, seed)).unwrap().texts() == [[&*long, "Yes."]]
            );
        }
    }
    for empty in ["[]", " [\r\n]\n", r#"{"conversations": []}"#] {
        assert_eq!(Read::of_bytes(empty).unwrap(), Read::default());
    }
    assert_eq!(Read::of_json(&chatgpt(1, [said("user", "Hello")])).texts(), [["Hello"]]);
    assert!(Read::of_bytes(r#"[{"mapping": {"a": "b"}, "platform": "linux"}]"#).is_err());
}

#[test]
fn chatgpt_keeps_the_words_of_its_markers_and_only_the_newest_instructions() {
    let context = |text: &str| {
        let text = format!("The user provided the additional info:\n```{text}```");
        let content = json!({"content_type": "user_editable_context", "user_instructions": text});
        json!({"author": {"role": "user"}, "content": content})
    };
    let bio = |text| {
        let mut message = said("assistant", text);
        message["recipient"] = json!("bio");
        message
    };
    let reply = "See \u{e200}entity\u{e202}[\"city\",\"Oslo\",0]\u{e201}.\u{e200}cite\u{e202}turn0\u{e201} 【注意】";
    let mut private = chatgpt(3, [context("Be rude."), bio("Has a secret.")]);
    private["is_do_not_remember"] = json!(true);
    let export = json!([
        chatgpt(
            2,
            [
                context("Be brief."),
                bio("Sails."),
                bio("Forget that I row."),
                said("assistant", reply)
            ]
        ),
        chatgpt(1, [context("Be thorough.")]),
        private,
    ]);
    let read = Read::of_bytes(export.to_string().replace("Oslo", r"Oslo\\ud83c")).unwrap();
    assert_eq!(read.memories(), ["Sails.", "Be brief."]);
    assert!(read.parcels.iter().flat_map(|parcel| &parcel.memories).all(|it| it.is_candidate));
    let text = read.texts()[0][0];
    assert!(text.starts_with("See Oslo") && text.ends_with("\u{fffd}. 【注意】"), "{text}");
}

#[test]
fn an_attachment_is_read_only_from_the_export_and_never_if_it_is_private() {
    let folder = TempDir::new().unwrap();
    let mut message = said("user", "Look");
    message["metadata"] = json!({"attachments": [
        {"id": "file-Ab12Cd34", "name": "notes.md"}, {"id": "../outside", "name": "a.txt"},
        {"id": "file_1", "name": ".env"}, {"id": "file_2", "name": "b.png"},
    ]});
    fs::create_dir(folder.path().join("export")).unwrap();
    for (name, content) in [
        ("export/conversations.json", &*json!([chatgpt(1, [message])]).to_string()),
        ("export/file-Ab12Cd34-notes.md", "# Tides"),
        ("export/file_1.dat", "PLAIN=value"),
        ("export/file_2.dat", "PNG\0\0"),
        ("export/chat.html", "<html>Look</html>"),
        ("outside.dat", "not in the export"),
    ] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let read = Read::of(&folder.path().join("export")).unwrap();
    assert_eq!(read.texts(), [["Look", "notes.md\n# Tides", "a.txt", ".env", "b.png"]]);
}

#[test]
fn vesti_joins_messages_to_their_chat_however_its_number_is_written() {
    let clean = fs::read_to_string(sample("vesti/vesti-export.json")).unwrap();
    for number in ["1.0", "\"1\""] {
        let text = clean.replace("tion_id\": 1,", &format!("tion_id\": {number},"));
        assert!(text != clean && Read::of_bytes(text).unwrap() == Read::of_bytes(&clean).unwrap());
    }
}

#[test]
fn gemini_learns_the_opening_of_an_unknown_language_and_splits_at_pauses() {
    let entry = |title: &str, time: &str, html: &str| {
        let time = format!("2026-01-01T{time}:00Z");
        json!({"header": "Gemini-Apps", "title": title, "time": time, "safeHtmlItem": [{"html": html}]})
    };
    let read = Read::of_json(&json!([
        entry("Eingegebener Prompt: Und später?", "12:00", ""),
        entry("Feedback gegeben", "10:21", ""),
        entry("Eingegebener Prompt: Wann: heute?", "10:20", "Um acht."),
        entry("Eingegebener Prompt: Fährt die Fähre?", "10:00", "Ja."),
    ]));
    let first = vec!["Fährt die Fähre?", "Ja.", "Wann: heute?", "Um acht."];
    assert_eq!(read.texts(), [first, vec!["Und später?"]]);
}

#[test]
fn geminis_page_parts_a_prompt_from_its_files_and_its_date() {
    let page = fs::read_to_string(sample("gemini/MyActivity.html")).unwrap().replace(
        "Name this buoy<br>",
        "Name this buoy<br>Jan 1, 2020, 1:00:00 AM UTC<br>Attached 1 file.<br>\
         -&nbsp; <a href=\"buoy-0123456789abcdef.png\">buoy.png</a><br>",
    );
    let read = Read::of_bytes(page.replace("Jan 19, 2026", "one day")).unwrap();
    let prompt = "Name this buoy\nJan 1, 2020, 1:00:00 AM UTC";
    assert_eq!(read.texts()[0], [prompt, "buoy.png", "A north cardinal mark."]);
    assert_eq!(read.parcels[0].messages[0].at.to_string(), "2026-02-01T12:00:00Z");
    assert!(read.skipped.len() == 1 && read.skipped[0].contains("Used an Assistant feature"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn generated_chats_come_back_from_every_format(
        chats in prop::collection::vec(prop::collection::vec(r#"[a-z]( ?[a-z"\\{}\[\],<&é潮🌊]){0,20}"#, 1..6), 1..5),
        seed: usize,
        way in 0..6_usize,
    ) {
        // Such as "pw" and a word, which a reader that sorts on disk redacts first.
        prop_assume!(chats.iter().flatten().all(|text| crosslore_memory::redact(text) == **text));
        for export in exports(&chats) {
            let read = Read::of_bytes(saved_again(&reordered(&export, seed), way)).unwrap();
            prop_assert_eq!(read.texts(), chats.clone(), "{}", export);
            prop_assert!(read.skipped.is_empty());
            for parcel in &read.parcels {
                let roles = [Role::Prompt, Role::Reply].into_iter().cycle();
                prop_assert!(parcel.messages.iter().zip(roles).all(|(it, role)| it.role == role));
            }
        }
    }

    #[test]
    fn a_sample_saved_again_gives_the_same_parcels(
        name in prop::sample::select(SAMPLES), seed: usize, way in 0..6_usize,
    ) {
        let clean = fs::read_to_string(sample(name)).unwrap();
        let text = serde_json::from_str(&clean).map_or(clean.clone(), |it| reordered(&it, seed));
        prop_assert_eq!(Read::of_bytes(saved_again(&text, way)).unwrap(), Read::of_bytes(clean).unwrap());
    }

    #[test]
    fn a_mutated_sample_never_panics_and_a_cut_one_is_never_taken_for_whole(
        name in prop::sample::select(SAMPLES),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
    ) {
        let mut bytes = fs::read(sample(name)).unwrap();
        let cut = &bytes[..edits[0].0.index(bytes.trim_ascii_end().len())];
        if let (Ok(read), true) = (Read::of_bytes(cut), name.ends_with(".json")) {
            prop_assert!(!read.skipped.is_empty(), "{}", String::from_utf8_lossy(cut));
        }
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        let _ = Read::of_bytes(bytes);
    }

    #[test]
    fn a_wrong_type_anywhere_in_one_chat_costs_no_other(
        vendor in 1..3_usize,
        path in prop::collection::vec(any::<prop::sample::Index>(), 0..6),
        wrong in prop::sample::select(vec![json!(null), json!(-7), json!(1e300), json!("x"), json!([[1]]), json!({})]),
    ) {
        let chats = ["first", "second", "third"].map(|word| vec![word.to_owned(); 2]);
        let mut export = exports(&chats)[vendor].take();
        let mut value = &mut export[0];
        for step in path {
            value = match (value.as_array().map(Vec::len), value.as_object().map(|it| it.len())) {
                (Some(length), _) => &mut value[step.index(length)],
                (_, Some(length)) => value.as_object_mut().unwrap().values_mut().nth(step.index(length)).unwrap(),
                _ => value,
            };
        }
        *value = wrong;
        let read = Read::of_json(&export);
        prop_assert!(read.texts().ends_with(&[vec!["second"; 2], vec!["third"; 2]]), "{export}");
    }
}
