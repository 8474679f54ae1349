use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;

use super::Desk;
use crate::support::{Chat, files_holding, made_up_token};
use crate::{assert_holds, assert_lacks};

const DESIGN: &str = "--- \ntitle: Scheduler design\ndate: 2025-03-04\ntags: [cluster]\n--- \n\
    # Scheduler\n\nRemember that we always use pnpm, never npm.\n\n\
    Preemption\n----------\n\nA pending pod evicts the quokka workers.\n\n\
    ```sh\n# not a heading\nkubectl drain\n```\n";

#[test]
fn a_passage_has_its_headings_title_path_and_date_and_yields_no_fact() {
    let desk = Desk::new();
    let long = "The queue is sorted by priority. ".repeat(100);
    let file = desk.write("design.md", format!("{DESIGN}\n{long}The wombat waits last.\n"));
    assert_eq!(desk.import("design.md").0["facts"], 0);
    for word in ["quokka", "drain", "wombat"] {
        let hit = desk.best(word);
        let text = hit["text"].as_str().unwrap();
        assert!(text.starts_with("[Scheduler design > Scheduler > Preemption]\n"), "{text}");
        assert!(text.len() < 1100);
        assert_eq!(
            [&hit["title"], &hit["link"], &hit["at"], &hit["role"]],
            [
                &json!("Scheduler design"),
                &json!(file),
                &json!("2025-03-04T12:00:00Z"),
                &json!("passage")
            ]
        );
    }
    let origin = format!("\"Scheduler design\", {}", file.display());
    assert_holds!(desk.run(&["search", "quokka"]), &origin, "2025-03-04");
    let shown = desk.run(&["show", desk.best("quokka")["id"].as_str().unwrap()]);
    assert_holds!(shown, &origin, "pnpm");
    assert_lacks!(shown, "wombat");
}

#[test]
fn a_document_is_never_taken_for_what_the_person_said_or_did() {
    let desk = Desk::new();
    desk.write("design.md", format!("{DESIGN}\nerror: linker `cc` not found on the build host\n"));
    desk.import("design.md");
    let chat = Chat::new(&desk.sandbox, &desk.app);
    let prompt =
        json!({"prompt": "Do we use pnpm?\nerror: linker `cc` not found on the build host"});
    assert_eq!(chat.hook("UserPromptSubmit", prompt), json!(null));
    assert_lacks!(chat.start("startup") + &desk.run(&["handoff"]), "pnpm, never", "quokka");
    assert_lacks!(desk.run(&["timeline"]), "document");
    assert_holds!(desk.run(&["timeline", "--agent", "document"]), "Scheduler design");
    assert_holds!(desk.run(&["status"]), "document 1");
}

#[test]
fn a_touched_copied_or_moved_document_adds_nothing_and_its_link_follows_it() {
    let desk = Desk::new();
    let file = desk.write("docs/notes.txt", "The quokka workers are evicted first.\n");
    let touch = |seconds| {
        let file = File::options().write(true).open(&file).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    };
    let nothing = json!({"sessions": 0, "turns": 0, "facts": 0, "skipped": 0});
    touch(1_700_000_000);
    desk.import("docs");
    touch(1_710_000_000);
    desk.write("docs/copy.txt", "\u{feff}The quokka workers are evicted first.\r\n");
    assert_eq!(desk.import("docs").0, nothing);
    assert_eq!(desk.files("quokka"), ["docs/notes.txt"]);

    fs::remove_file(desk.app.join("docs/copy.txt")).unwrap();
    fs::rename(&file, desk.app.join("docs/moved.txt")).unwrap();
    assert_eq!(desk.import("docs").0, nothing);
    assert_eq!(desk.files("quokka"), ["docs/moved.txt"]);
    let hit = desk.best("quokka");
    assert_eq!([&hit["title"], &hit["at"]], ["moved.txt", "2023-11-14T22:13:20Z"]);
}

#[test]
fn a_changed_document_replaces_its_passages_and_an_archived_one_keeps_them() {
    for archive in ["docs/a-old.md", "docs/z-old.md"] {
        let desk = Desk::new();
        let file = desk.write("docs/plan.md", "We evict the quokka.");
        desk.import("docs");
        desk.write("docs/plan.md", "We evict the wombat.");
        desk.import("docs/plan.md");
        assert_eq!((desk.hits("quokka").len(), desk.hits("evict").len()), (0, 1));

        fs::rename(&file, desk.app.join(archive)).unwrap();
        desk.write("docs/plan.md", "We evict the numbat.");
        desk.import("docs");
        assert_eq!([desk.files("wombat"), desk.files("numbat")], [[archive], ["docs/plan.md"]]);

        for now_holds in ["We evict the wombat.", ""] {
            desk.write("docs/plan.md", "We evict the numbat.");
            desk.import("docs");
            desk.write("docs/plan.md", now_holds);
            desk.import("docs");
            assert_eq!(desk.files("evict"), [archive]);
        }
        desk.run(&["forget", "--source", "docs"]);
        assert!(desk.hits("evict").is_empty());
    }
}

#[test]
fn secrets_are_redacted_wherever_a_passage_would_end() {
    let desk = Desk::new();
    let (token, line) =
        (made_up_token(), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n");
    let key = format!("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----", line.repeat(40));
    let sections =
        (950..1000).step_by(5).map(|at| format!("# {at}\n\n{}={token}\n", "x".repeat(at)));
    let text =
        format!("# Deploy with {token}\n\n{key}\n\nquokka\n\n{}", sections.collect::<String>());
    desk.write("runbook.md", text);
    desk.import("runbook.md");
    assert_eq!(desk.best("quokka")["title"], "Deploy with [redacted]");
    for part in ["q7Zk2W", "Xb4R", "BgkqhkiG9w0"] {
        assert!(files_holding(&desk.sandbox.data(), part).is_empty(), "{part}");
    }
}

#[test]
fn text_is_read_as_people_save_it() {
    let text = "# Café\n\nLe déploiement échoue à cause du réseau.\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let files: [(_, Vec<u8>); 6] = [
        ("NOTES.MD", format!("\u{feff}{text}").into()),
        ("notes", text.replace('\n', "\r\n").into()),
        ("Mr. Lee's notes", text.replace('\n', "\r").into()),
        ("notes.txt", utf16(u16::to_le_bytes)),
        ("notes.TXT", utf16(u16::to_be_bytes)),
        ("notes.md", text.chars().map(|c| c as u8).collect()),
    ];
    for (name, bytes) in files {
        let desk = Desk::new();
        desk.write(&format!("docs/{name}"), bytes);
        assert_eq!(desk.import("docs").0["turns"], 1, "{name}");
        assert_eq!(desk.best("réseau")["text"], "[Café]\nLe déploiement échoue à cause du réseau.");
    }
}

#[test]
fn what_is_no_text_or_too_large_is_refused_with_the_next_step() {
    let desk = Desk::new();
    let unknown: [(_, &[u8]); 6] = [
        ("blob.txt", b"\x7fELF\x02\x01\x01\0\0\0\0"),
        ("data.txt", br#"{"rows": [1, 2, 3]}"#),
        ("lines", b"[1, 2]\n[3, 4]\n[5,"),
        ("broken.json", b"not what its name says"),
        ("feed.xml", b"<?xml version='1.0'?><feed/>"),
        ("paper.pdf", b"<!DOCTYPE html><title>Sign in</title>"),
    ];
    for (name, bytes) in unknown {
        desk.write(name, bytes);
        assert_holds!(desk.refuse(name), name, "unknown format", "give one of these", "Markdown");
    }
    desk.write("empty.txt", "");
    assert_holds!(desk.refuse("empty.txt"), "is empty");
    desk.write("spec.docx", b"PK\x03\x04\x14\0\0\0\0\0");
    assert_holds!(desk.refuse("spec.docx"), ".docx", "save as PDF");
    let huge = File::options().append(true).open(desk.write("huge.txt", "word ".repeat(60_000)));
    huge.unwrap().set_len(21 << 20).unwrap();
    assert_holds!(desk.refuse("huge.txt"), "over 20 MiB", "split it");

    desk.write("links.md", "[1] Smith, on quokkas\n");
    desk.write("main.rs", "fn quokka() {}\n");
    assert_eq!(desk.sandbox.json(&desk.app, &["import", "links.md", "main.rs"])["sessions"], 2);
}
