//! `export`, and `import` of what it wrote on another machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Chat, Sandbox, files_holding, files_under, made_up_token, succeed, texts};
use crate::{assert_holds, assert_lacks};

const SHOP: &str = "https://example.test/team/shop.git";
const TOLD: &str =
    "We use pnpm in this repo. Backups go to the zanzibar bucket because quokkas audit it.";
const VERSION_1: &str = include_str!("../fixtures/export-1.jsonl");

pub struct Machine {
    pub sandbox: Sandbox,
    pub app: PathBuf,
}

impl Machine {
    pub fn new(folder: &str, remote: Option<&str>) -> Self {
        let sandbox = Sandbox::new();
        let app = sandbox.repository(folder);
        remote.inspect(|url| sandbox.git(&app, &["remote", "add", "origin", url]));
        Self { sandbox, app }
    }

    pub fn pair() -> (Self, Self) {
        (Self::new("work/app", None), Self::new("src/elsewhere", None))
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.app, args).trim_end().into()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.sandbox.json(&self.app, args)
    }

    pub fn chat(&self) -> Chat<'_> {
        Chat::new(&self.sandbox, &self.app)
    }

    pub fn texts(&self) -> Vec<String> {
        texts(&self.sandbox.facts(&self.app))
    }

    /// Every fact, by its id.
    fn all(&self) -> Vec<Value> {
        let mut facts: Vec<Value> =
            serde_json::from_value(self.json(&["list", "--status", "all"])).unwrap();
        facts.sort_by_key(|fact| fact["id"].to_string());
        facts
    }

    fn id_of(&self, word: &str) -> String {
        let fact = self.all().into_iter().find(|fact| fact["text"].to_string().contains(word));
        fact.unwrap()["id"].as_str().unwrap().into()
    }

    fn export(&self) -> String {
        self.run(&["export", "--history"]) + "\n"
    }

    /// The counts of sessions, turns, facts and skipped things; the exit code; and what it said.
    pub fn try_import(&self, file: impl AsRef<[u8]>, flags: &[&str]) -> ([u64; 4], i32, String) {
        let file = self.sandbox.write("Downloads/memory", file);
        let output = self
            .sandbox
            .crosslore(&self.app, &[&["import", file.to_str().unwrap(), "--json"], flags].concat());
        let said = String::from_utf8(output.stderr).unwrap();
        let counts: Value = serde_json::from_slice(&output.stdout).expect(&said);
        let counts =
            ["sessions", "turns", "facts", "skipped"].map(|name| counts[name].as_u64().unwrap());
        self.run(&["verify"]);
        (counts, output.status.code().unwrap(), said)
    }

    #[track_caller]
    pub fn import(&self, file: impl AsRef<[u8]>) -> [u64; 4] {
        let (counts, code, said) = self.try_import(file, &[]);
        assert_eq!(code, 0, "{said}");
        counts
    }

    #[track_caller]
    pub fn assert_has_no(&self, word: &str) {
        assert_eq!(files_holding(&self.sandbox.data(), word), Vec::<PathBuf>::new(), "{word}");
    }

    fn memory_tool(&self, call: Value) -> String {
        let answer: Value =
            succeed(self.sandbox.feed(&self.app, &["memory-tool"], call.to_string()))
                .parse()
                .unwrap();
        answer["content"].as_str().unwrap().into()
    }

    fn create(&self, path: &str, text: &str) {
        self.memory_tool(json!({"command": "create", "path": path, "file_text": text}));
    }

    fn view(&self, path: &str) -> String {
        self.memory_tool(json!({"command": "view", "path": path}))
    }

    /// Something of every kind.
    fn fill(&self) {
        let chat = self.chat();
        chat.prompt(TOLD).reply("Noted.").stop();
        chat.prompt("fix the invoice query")
            .todos(&[("Add an index", "pending")])
            .edit("src/db.rs");
        chat.fail("cargo test", "error: no table invoices").stop();
        let port = self.run(&["add", "The dev server is on port 3000", "--pin"]);
        self.run(&["update", &port, "The dev server is on port 4000", "--why", "3000 is taken"]);
        self.run(&["retire", &self.run(&["add", "Releases go out on Fridays"])]);
        self.run(&["add", "Keep answers short", "--scope", "global"]);
        self.run(&["add", "My sandbox is called 海豚", "--scope", "personal"]);
        self.run(&["forget", &self.id_of("zanzibar")]);
        self.create("/memories/notes.md", "# Notes\n\n- The ferry is late\n");
    }
}

fn edit_lines(export: &str, edit: impl Fn(&mut Value)) -> String {
    let edited = export.lines().map(|line| {
        let mut line: Value = line.parse().unwrap();
        edit(&mut line);
        format!("{line}\n")
    });
    edited.collect()
}

/// As if a store had written `to` in the place of `from`, with every hash right.
fn forge(export: &str, from: &str, to: &str) -> String {
    let hex = |text: &str| {
        Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    edit_lines(export, |line| {
        line.as_object_mut().unwrap().remove("sum");
        if let Some(text) = line["text"].as_str() {
            line["text"] = text.replace(from, to).into();
        }
        for event in line.get_mut("events").into_iter().flat_map(|it| it.as_array_mut().unwrap()) {
            let Some(old) = event["body"].as_str() else { continue };
            let body = old.replace(from, to);
            let header = event["header"].as_str().unwrap().replace(&hex(old), &hex(&body));
            (event["id"], event["header"], event["body"]) =
                (hex(&header).into(), header.into(), body.into());
        }
    })
}

#[test]
fn another_machine_gets_the_same_facts_history_and_files_once() {
    let (old, new) = Machine::pair();
    old.fill();
    let export = old.export();
    assert_lacks!(export.to_lowercase(), "zanzibar", "quokka");

    let (rehearsed, ..) = new.try_import(&export, &["--dry-run"]);
    assert_eq!((rehearsed, new.all().len()), ([1, 4, 5, 0], 0));
    assert_eq!(new.import(&export), rehearsed);
    assert_eq!(new.all(), old.all());
    for word in ["port", "pnpm"] {
        let shown =
            |machine: &Machine| machine.json(&["show", &old.id_of(word)])["versions"].clone();
        assert_eq!(shown(&new), shown(&old));
    }
    assert_eq!(new.json(&["timeline"]), old.json(&["timeline"]));
    assert_holds!(new.run(&["search", "invoices pnpm"]), "no table invoices", "repo. [forgotten]");
    assert_eq!(new.view("/memories/notes.md"), old.view("/memories/notes.md"));
    assert_holds!(new.export(), "Add an index");
    assert_lacks!(new.run(&["brief"]), "src/db.rs");

    let before = new.run(&["verify"]);
    assert_eq!((new.import(&export), old.import(new.export())), ([0; 4], [0; 4]));
    assert_eq!([new.run(&["verify"]), old.run(&["verify"])], [before.clone(), before]);
    // What ties a fact to its turn came along.
    assert_holds!(new.run(&["forget", &new.id_of("pnpm")]), "1 turn");
}

#[test]
fn the_export_of_version_1_is_restored_however_it_was_saved() {
    let utf16 = format!("\u{feff}{VERSION_1}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reordered = edit_lines(VERSION_1, Value::sort_all_objects);
    let saved = [
        VERSION_1.into(),
        format!("\u{feff}{VERSION_1}"),
        VERSION_1.replace('\n', "\r\n\r\n"),
        reordered,
    ];
    let printed = saved.map(String::into_bytes).into_iter().chain([utf16]).map(|bytes| {
        let new = Machine::new("shop", Some(SHOP));
        assert_eq!(new.import(bytes), [1, 4, 5, 0]);
        let facts = new.run(&["list", "--status", "all"]);
        [facts, new.run(&["timeline"]), new.view("/memories/notes.md"), new.run(&["verify"])]
            .join("\n")
    });
    let printed: Vec<_> = printed.collect();
    assert!(printed.iter().all(|it| *it == printed[0]), "{printed:#?}");
    assert_holds!(
        printed[0],
        "port 4000 (why: 3000 is taken)",
        "[retired]",
        "海豚",
        "src/db.rs",
        "ferry"
    );
}

#[test]
fn a_file_is_private_and_is_replaced_whole() {
    let (old, _) = Machine::pair();
    old.chat().tell(TOLD);
    let file = old.sandbox.write("out/memory.jsonl", "obsolete");
    assert_eq!(old.run(&["export", "--force", file.to_str().unwrap()]), "");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(files_under(file.parent().unwrap()), [file.as_path()]);
    let written = fs::read_to_string(&file).unwrap();
    assert_holds!(written, "pnpm");
    assert_lacks!(written, "\"turn\"", "obsolete");

    let store = old.sandbox.data().join("memory.db");
    for (path, why) in [
        ("no/such.jsonl", "folder does not exist"),
        (".", "is a folder"),
        (store.to_str().unwrap(), "own files"),
    ] {
        assert_holds!(old.sandbox.refuse(&old.app, &["export", "-o", path]), why);
    }
}

#[test]
fn each_project_finds_its_place() {
    let (old, new) = (Machine::new("work/shop", Some(SHOP)), Machine::new("unrelated", None));
    old.run(&["add", "Prices are in cents"]);
    for (folder, text) in [
        ("work/diary", "Entries are dated"),
        ("work/toy", "Wheels are round"),
        ("work/junk", "Rust is orange"),
    ] {
        old.sandbox.run(&old.sandbox.repository(folder), &["add", text]);
    }
    assert_lacks!(old.export(), "Entries", "diary");
    let export = old.run(&["export", "--everywhere"]);
    let name = |folder| old.sandbox.home().join(folder).display().to_string();

    let diary = new.sandbox.repository("work/diary");
    let (counts, ..) = new.try_import(&export, &["--map", &format!("{}=skip", name("work/junk"))]);
    assert_eq!((counts, new.texts().len()), ([0, 0, 3, 0], 0));
    assert_eq!(texts(&new.sandbox.facts(&diary)), ["Entries are dated"]);
    let shop = new.sandbox.repository("cloned/later");
    new.sandbox.git(&shop, &["remote", "add", "origin", "git@example.test:team/shop"]);
    assert_eq!(texts(&new.sandbox.facts(&shop)), ["Prices are in cents"]);
    new.try_import(&export, &["--map", &format!("{}=.", name("work/toy"))]);
    assert_eq!(new.texts(), ["Wheels are round"]);

    let third = Machine::new("fork", None);
    assert_holds!(third.try_import(old.export(), &[]).2, "has no checkout here yet");
    third.try_import(old.export(), &["--project"]);
    assert_eq!(third.texts(), ["Prices are in cents"]);
}

#[test]
fn an_old_export_replaces_no_newer_version_and_revives_nothing() {
    let (old, new) = Machine::pair();
    let first = old.chat();
    first.tell(TOLD);
    new.import(old.export());
    old.chat()
        .prompt("where do backups go?")
        .reply("Backups go to the zanzibar bucket. Anything else?")
        .stop();
    old.create("/memories/ops.md", "Rota is weekly\nBackups go to the zanzibar bucket\n");
    let export = old.export();

    new.run(&["update", &new.id_of("pnpm"), "We use bun in this repo"]);
    new.run(&["forget", &new.id_of("zanzibar")]);
    assert_eq!(new.import(&export), [1, 2, 0, 0]);
    assert_eq!(new.texts(), ["We use bun in this repo"]);
    assert_holds!(new.run(&["search", "anything else"]), "[forgotten] Anything else?");
    assert_holds!(new.view("/memories/ops.md"), "Rota is weekly");
    new.assert_has_no("zanzibar");

    // And the tombstone goes back.
    assert_holds!(old.try_import(new.run(&["export"]), &[]).2, "erases 1 fact");
    assert_eq!(old.texts(), new.texts());
    old.assert_has_no("zanzibar");
    old.assert_has_no("quokka");

    let again = new.run(&["add", "Backups go to the zanzibar bucket"]);
    new.import(old.export());
    old.import(new.export());
    assert_eq!([new.id_of("zanzibar"), old.id_of("zanzibar")], [again.clone(), again]);
}

#[test]
fn transcripts_that_are_read_before_or_after_neither_revive_nor_double() {
    let old = Machine::new("work/app", Some(SHOP));
    let chat = old.chat().dated("2026-01-05T10:00:00Z");
    chat.tell(TOLD);
    chat.tell("Never push straight to main.");
    old.run(&["forget", &old.id_of("zanzibar")]);
    old.run(&["update", &old.id_of("pnpm"), "Installs are done by the robot"]);
    let transcript = fs::read_to_string(&chat.transcript).unwrap();

    for (flags, are_transcripts_first) in
        [(&[][..], false), (&["--history"], false), (&[], true), (&["--history"], true)]
    {
        let new = Machine::new("app", Some(SHOP));
        let transcript = transcript.replace(old.app.to_str().unwrap(), new.app.to_str().unwrap());
        let mut files = [old.run(&[&["export"], flags].concat()), transcript];
        files.rotate_left(usize::from(are_transcripts_first));
        files.iter().for_each(|file| assert_eq!(new.import(file)[3], 0));
        assert_eq!(new.texts(), old.texts(), "{flags:?} {are_transcripts_first}");
        assert_eq!(new.export().matches("\"type\":\"turn\"").count(), 4);
        new.assert_has_no("zanzibar");
    }
}

#[test]
fn a_secret_in_an_export_stays_out_of_the_store() {
    let (old, new) = Machine::pair();
    old.chat().prompt("why is PLACEHOLDER refused? We use pnpm in this repo.").reply("OK.").stop();
    let id = old.run(&["add", "Deploy with the old script"]);
    old.run(&["update", &id, "Deploy with PLACEHOLDER"]);
    old.create("/memories/keys.md", "It is PLACEHOLDER\n");
    let token = made_up_token();

    let (counts, _, said) = new.try_import(forge(&old.export(), "PLACEHOLDER", &token), &[]);
    assert_eq!(counts[3], 3, "{said}");
    assert_holds!(said, &id, "a GitHub token", "/memories/keys.md");
    assert_lacks!(said, &token);
    new.assert_has_no(&token);
    // The version before the refused one is no longer true.
    assert_eq!(new.texts(), ["We use pnpm in this repo"]);
    new.run(&["forget", &new.id_of("pnpm")]);
    assert_holds!(new.run(&["search", "refused"]), "why is [redacted] refused? [forgotten]");

    let export = old.run(&["export"]);
    let hidden = [
        format!(r#""x":"{token}","x":1,"salt""#),
        format!(r#""x":"\u0067{}","salt""#, &token[1..]),
        r#""password":"q7Zk2Wm9Xb4R","salt""#.into(),
    ];
    for field in hidden {
        let new = Machine::new("app", None);
        assert_holds!(
            new.try_import(forge(&export, r#""salt""#, &field), &[]).2,
            "secrets are never stored"
        );
        new.assert_has_no("q7Zk2Wm9Xb4R");
    }
}

#[test]
fn a_bad_line_is_skipped_counted_and_named() {
    let without_sums =
        edit_lines(VERSION_1, |line| drop(line.as_object_mut().unwrap().remove("sum")));
    let touch = VERSION_1.lines().find(|line| line.contains("\"touch\"")).unwrap();
    for (export, counts, named) in [
        (
            VERSION_1.replace("port 4000", "port 6666"),
            [1, 4, 4, 1],
            "was changed after it was written",
        ),
        (VERSION_1.replace("invoice query", "payroll query"), [1, 3, 5, 1], ": turn "),
        (
            without_sums.replace("answers short", "answers rude"),
            [1, 4, 4, 1],
            "its body was edited",
        ),
        (VERSION_1.replace(touch, &touch[..20]), [1, 4, 5, 1], "is not valid JSON"),
        (VERSION_1.replace(touch, ""), [1, 4, 5, 1], "1 of its"),
        (VERSION_1.replacen('{', "", 1), [1, 4, 5, 1], "line 1: "),
        (VERSION_1.replace(touch, r#"{"type":"hologram"}"#), [1, 4, 5, 0], "does not know"),
    ] {
        let new = Machine::new("shop", Some(SHOP));
        let (found, code, said) = new.try_import(export, &[]);
        assert_eq!((found, code), (counts, 0), "{said}");
        assert_holds!(said, named);
        assert_lacks!(new.export(), "port 6666", "payroll", "rude");
    }
}

#[test]
fn a_cut_off_or_newer_file_says_what_to_do() {
    let new = Machine::new("shop", Some(SHOP));
    let (counts, code, said) =
        new.try_import(VERSION_1.replacen("\"version\":1", "\"version\":2", 1), &[]);
    assert_eq!((counts[2], code), (0, 1));
    assert_holds!(said, "version 2", "upgrade crosslore");

    let (counts, code, said) =
        new.try_import(&VERSION_1[..VERSION_1.find("{\"type\":\"turn\"").unwrap()], &[]);
    assert_eq!((&counts[..3], code), (&[0, 0, 5][..], 1));
    assert_holds!(said, "cut off after line");
    assert_eq!(new.import(VERSION_1), [1, 4, 0, 0]);
    assert_holds!(new.try_import(VERSION_1.repeat(2), &[]).2, "another export begins");
    assert_holds!(
        new.sandbox.refuse(&new.sandbox.home(), &["forget", "--source", "Downloads/memory"]),
        "cannot be undone"
    );
}

#[test]
fn files_follow_edits_and_deletions_on_either_side() {
    let (old, new) = Machine::pair();
    old.create("/memories/a.md", "apples\nbananas\n");
    old.create("/memories/b.md", "cherries\n");
    let first = old.export();
    new.import(&first);
    let edit = |machine: &Machine, from, to| {
        machine.memory_tool(json!({"command": "str_replace", "path": "/memories/a.md", "old_str": from, "new_str": to}))
    };
    edit(&old, "apples", "apricots");
    old.memory_tool(json!({"command": "delete", "path": "/memories/b.md"}));
    new.import(old.export());
    new.import(&first);
    assert_eq!(new.view("/memories/a.md"), old.view("/memories/a.md"));
    assert_lacks!(new.view("/memories"), "b.md");

    edit(&old, "apricots", "dates");
    edit(&new, "bananas", "elderberries");
    new.import(old.export());
    assert_holds!(new.view("/memories/a.md"), "dates", "elderberries");
    assert_lacks!(new.view("/memories/a.md"), "apricots", "bananas");
}

#[test]
fn imported_memories_keep_their_link_and_a_forgotten_session_stays_away() {
    let (old, new) = Machine::pair();
    let pam = include_str!("../fixtures/pam/valid.pam");
    old.import(pam);
    let chat = old.chat();
    chat.tell("Never deploy zanzibar on Fridays.");
    let before = old.export();
    old.run(&["forget", "--session", &chat.id]);

    new.import(old.run(&["export"]));
    assert_holds!(new.export(), "Memory of sample", "Downloads/memory");
    assert_eq!(new.import(pam), [1, 1, 0, 0]);
    new.import(before);
    new.assert_has_no("zanzibar");
    new.run(&["forget", "--source", "pam"]);
    assert_eq!(new.all().len(), 0);
}

#[test]
fn a_pause_travels_and_a_paused_project_takes_only_tombstones() {
    let (old, new) = Machine::pair();
    let id = old.run(&["add", "Zanzibar is the staging host"]);
    old.run(&["pause"]);
    assert_holds!(new.try_import(old.export(), &[]).2, "is paused, as it was");
    old.run(&["resume"]);
    old.run(&["forget", &id]);
    old.run(&["add", "Prices are in cents"]);
    let export = old.export();
    assert_holds!(new.try_import(&export, &[]).2, "crosslore resume");
    assert_eq!(new.all().len(), 0);
    assert_eq!(new.import(&export), [0, 0, 1, 0]);
}

#[test]
fn markdown_has_the_true_facts_of_the_project_by_kind() {
    let (old, _) = Machine::pair();
    old.fill();
    let script = old.sandbox.write("work/app/scripts/seed.sh", "");
    old.run(&["add", "Seed with scripts/seed.sh", "--kind", "command"]);
    old.run(&[
        "add",
        "# Vec<T> and `Box<T>` hide\n<!-- nothing, says @~/notes",
        "--kind",
        "gotcha",
    ]);
    old.run(&["list"]);
    fs::remove_file(script).unwrap();
    let output = old.sandbox.crosslore(&old.app, &["export", "--format", "markdown"]);
    assert_holds!(
        String::from_utf8_lossy(&output.stderr),
        "2 personal or global facts",
        "1 stale fact"
    );
    let markdown = succeed(output);
    assert_holds!(
        markdown,
        "## Project notes\n\n### Conventions\n\n",
        "- The dev server is on port 4000 (why: 3000 is taken)\n",
        "### Gotchas\n\n- \\# Vec\\<T> and `Box<T>` hide \\<!-- nothing, says \\@~/notes\n"
    );
    assert_lacks!(markdown, "Fridays", "short", "海豚", "seed", "ferry", "port 3000", "work/app");
    assert_holds!(
        old.run(&["export", "--format", "md", "--personal"]),
        "海豚",
        "## In every project",
        "short"
    );
    assert_holds!(
        old.sandbox.refuse(&old.app, &["export", "--format", "md", "--history"]),
        "only facts"
    );
}

#[test]
fn only_an_earlier_export_is_replaced_unasked() {
    let (old, _) = Machine::pair();
    old.run(&["add", "We use pnpm in this repo"]);
    let export = ["export", "--format", "markdown", "AGENTS.md"];
    let added_to = old.run(&export[..3]) + "\n\nAsk before you deploy.\n";
    for text in ["# Rules\n\nBe kind.\n", "## Rules\n\n### Conventions\n\n- Be kind\n", &added_to] {
        let file = old.sandbox.write("work/app/AGENTS.md", text);
        assert_holds!(old.sandbox.refuse(&old.app, &export), "--force", ">>");
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
    old.sandbox.write("work/app/out.md", "");
    for format in ["markdown", "pam", "jsonl", "markdown"] {
        old.run(&["export", "--everywhere", "--format", format, "out.md"]);
    }
    let output = old.sandbox.crosslore(&old.app, &["export", "out.md"]);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "you may want --format markdown");
}

#[test]
fn a_checkout_that_is_new_to_the_store_is_found_and_a_backup_is_pointed_on() {
    let (old, new) = (Machine::new("work/app", Some(SHOP)), Machine::new("src/shop", Some(SHOP)));
    old.run(&["add", "We use pnpm in this repo"]);
    assert_lacks!(new.try_import(old.export(), &[]).2, "no checkout");
    assert_eq!(new.texts(), old.texts());
    let backup = old.run(&["backup"]);
    assert_holds!(new.sandbox.refuse(&new.app, &["import", &backup]), "backup --restore");
}
