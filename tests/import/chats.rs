use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::export::{conversation, conversations};
use crate::support::{
    Sandbox, Terminal, files_holding, in_repository, made_up_token, texts, wait_until,
};
use crate::{assert_holds, assert_lacks};

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("sources/tests/fixtures/chats").join(name)
}

/// The sessions, turns, facts and skipped things.
#[track_caller]
pub fn import(sandbox: &Sandbox, path: &Path) -> [u64; 4] {
    let new = sandbox.json(&sandbox.home(), &["import", path.to_str().unwrap()]);
    ["sessions", "turns", "facts", "skipped"].map(|count| new[count].as_u64().unwrap())
}

fn import_json(sandbox: &Sandbox, export: &Value) -> [u64; 4] {
    import(sandbox, &sandbox.write("export.json", export.to_string()))
}

fn column(sandbox: &Sandbox, sql: &str) -> rusqlite::Result<Vec<String>> {
    let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE;
    let database = rusqlite::Connection::open_with_flags(sandbox.data().join("memory.db"), flags)?;
    database.prepare(sql)?.query_map((), |row| row.get(0))?.collect()
}

fn turns(sandbox: &Sandbox) -> Vec<String> {
    let sql = "SELECT concat_ws(' ', agent, name, at, role, turns.id, text)
               FROM turns JOIN sessions ON sessions.id = session ORDER BY 1";
    column(sandbox, sql).unwrap_or_default()
}

#[test]
fn a_chat_is_found_from_any_project_with_its_title_date_and_link() {
    let (sandbox, app) = in_repository();
    assert_eq!(import(&sandbox, &sample("chatgpt/split-2026")), [2, 5, 0, 0]);
    let hits = sandbox.json(&app, &["search", "cents integers", "--in", "history"]);
    let link = "https://chatgpt.com/c/00000004-aaaa-4bbb-8ccc-000000000004";
    assert_holds!(hits[0], "Store cents as integers.", "2026-05-28T20:26:43", link, "Ticket price");
    for words in ["fares.csv", "route fare"] {
        assert_holds!(sandbox.json(&app, &["search", words]), "route,fare");
    }
    assert_eq!(import(&sandbox, &sample("chatgpt/nested-portal.zip")), [0; 4]);
}

#[test]
fn saved_memories_are_facts_and_what_a_chat_says_is_a_candidate() {
    let (sandbox, app) = in_repository();
    let rule = "We always deploy with blue-green releases";
    let mut private =
        conversation("b", 1_750_000_000, &["We always sign commits with GPG.", "OK."]);
    private["is_do_not_remember"] = json!(true);
    let token = made_up_token();
    import_json(&sandbox, &json!([conversation("a", 1_750_000_000, &[rule, &token]), private]));
    import(&sandbox, &sample("claude-ai/split-2026"));
    assert_eq!(
        texts(&sandbox.facts(&app)),
        ["maintains a ferry booking service", "uses pnpm, never yarn"]
    );
    let candidates = sandbox.json(&app, &["list", "--status", "candidate"]);
    assert_eq!(texts(candidates.as_array().unwrap()), [rule]);
    assert_lacks!(turns(&sandbox).concat(), &token, "SKIP", "BRANCH");
}

#[test]
fn chatgpts_memories_may_have_been_deleted_so_they_are_not_briefed() {
    let (sandbox, app) = in_repository();
    import(&sandbox, &sample("chatgpt/classic"));
    assert_eq!(texts(&sandbox.facts(&app)), [""; 0]);
    let candidates = sandbox.json(&app, &["list", "--status", "candidate"]);
    assert_holds!(candidates, "Keeps bees.", "2025-03-02", "Answer briefly.", "on Tuesdays");
    assert_lacks!(turns(&sandbox).concat(), "SKIP", "BRANCH");
    assert_eq!(import(&sandbox, &sample("chatgpt/classic")), [0; 4]);
}

#[test]
fn a_newer_export_adds_only_what_is_new_and_an_older_one_undoes_nothing() {
    let sandbox = Sandbox::new();
    let chat = |id, texts: &[&str]| conversation(id, 1_750_000_000, texts);
    let old = json!([chat("a", &["Go on", "One."])]);
    assert_eq!(import_json(&sandbox, &old), [1, 2, 0, 0]);
    let new = json!([chat("b", &["Go on"]), chat("a", &["Go on", "One.", "Go on", "Two."])]);
    assert_eq!(import_json(&sandbox, &new), [2, 3, 0, 0]);
    assert_eq!(import_json(&sandbox, &old), [0; 4]);

    let memory = |day, content: &str| {
        let file = json!({"path": "/profile.md", "content": content, "updated_at": day});
        json!({"account_uuid": "me", "memory_files": [file]})
    };
    let old = memory("2026-01-01T00:00:00Z", "- [stated] keeps bees\n- [stated] lives by the sea");
    let new = memory("2026-02-01T00:00:00Z", "- [stated] keeps bees\n- [stated] plays the cello");
    for export in [&old, &new, &old] {
        import_json(&sandbox, export);
    }
    assert_eq!(texts(&sandbox.facts(&sandbox.home())), ["keeps bees", "plays the cello"]);
}

#[test]
fn geminis_two_forms_do_not_double_an_entry() {
    for forms in [["json", "html"], ["html", "json"]] {
        let sandbox = Sandbox::new();
        for form in forms {
            import(&sandbox, &sample(&format!("gemini/MyActivity.{form}")));
        }
        let turns = turns(&sandbox);
        let count = |role| turns.iter().filter(|turn| turn.contains(role)).count();
        assert_eq!((count(" prompt "), count(" reply ")), (5, 4), "{turns:#?}");
    }
}

#[test]
fn a_copy_and_the_vendors_export_make_one_chat_in_either_order() {
    let steps: Vec<_> = (0..600).map(|n| format!("Step {n} moves pod {}", n * 7919)).collect();
    let marked: Vec<_> = steps.iter().map(|step| format!("1. **{step}**")).collect();
    let link = "Read [the guide](https://example.com/a/long/way/to/the/guide) first.";
    let original = ["Go on", link, "Go on", &marked.join("\n")];
    let vendors = json!([conversation("chat-0001", 1_750_000_000, &original)]);
    let shown =
        ["Go on", "Read the guide first.", "Go on", &steps.join("\n"), "Go on", "That is all."];
    let message = |(text, n): (&str, usize)| json!({"role": (["user", "ai"][n % 2]), "content_text": text, "created_at": n});
    let copy = json!({"content_mode": "full", "conversations": [{
        "platform": "ChatGPT", "url": "https://chatgpt.com/c/chat-0001", "created_at": 1_760_000_000_000_u64,
        "messages": shown.into_iter().zip(0..).map(message).collect::<Vec<_>>(),
    }]});
    let alone = Sandbox::new();
    import_json(&alone, &vendors);
    let originals = turns(&alone);
    for order in [[&vendors, &copy], [&copy, &vendors]] {
        let sandbox = Sandbox::new();
        order.iter().for_each(|export| _ = import_json(&sandbox, export));
        order.iter().for_each(|export| assert_eq!(import_json(&sandbox, export), [0; 4]));
        let mut merged = turns(&sandbox);
        let rest = merged.split_off(originals.len());
        assert!(merged == originals && rest.len() == 2, "{rest:#?}");
        assert!(rest[0].ends_with("Go on") && rest[1].ends_with("That is all."), "{rest:#?}");
    }

    let sandbox = Sandbox::new();
    import(&sandbox, &sample("chatgpt/split-2026"));
    assert_eq!(import(&sandbox, &sample("vesti")), [0; 4]);
}

#[test]
fn damaged_chats_are_named_and_the_rest_arrives() {
    let sandbox = Sandbox::new();
    let chat = |id| conversation(id, 1_750_000_000, &["Hello", "Hi."]).to_string();
    let items = [
        json!({"title": "Wrong type", "id": "a", "mapping": 7}).to_string(),
        chat("b"),
        chat("broken").replace("\"Hello\"", "\"Hel\"lo\""),
        chat("d"),
        chat("last")[..200].into(),
    ];
    for whole in [&items[..4], &items[..3]] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("conversations.json", format!("[{}]", whole.join(",")));
        assert_eq!(import(&sandbox, &file)[3], 2);
    }
    sandbox.write("conversations.json", format!("[{}", items.join(",")));
    let output = sandbox.crosslore(&sandbox.home(), &["import", "conversations.json"]);
    assert_eq!((output.status.code(), turns(&sandbox).len()), (Some(1), 4));
    let told = String::from_utf8(output.stderr).unwrap();
    assert_holds!(told, "\"Wrong type\" (a) has no", "broken is not valid JSON", "last is cut off");
}

#[test]
fn a_manifest_alone_says_what_to_download() {
    let sandbox = Sandbox::new();
    let manifest = fs::read(sample("claude-ai/split-2026/manifest-sample.json")).unwrap();
    sandbox.write("export/manifest-1.json", manifest);
    for path in ["export", "export/manifest-1.json"] {
        let told = sandbox.refuse(&sandbox.home(), &["import", path]);
        assert_holds!(told, "download conversations-000.zip, projects-000.zip, memories-000.zip");
        assert_lacks!(told, "example.invalid");
    }
}

#[test]
fn a_terminal_shows_a_progress_bar() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(sandbox.binary(), &sandbox.home());
    let printed = Terminal::start(command.arg("import").arg(sample("chatgpt/classic"))).finish();
    assert_holds!(printed, "Importing", "/18.21 KiB", "Imported 3 sessions");
}

#[test]
fn an_interrupted_import_goes_on_to_the_same_store() {
    let mut chats: Vec<_> = conversations(1).take(180).collect();
    chats.insert(150, json!({"title": "Damaged", "mapping": 7}));
    let export = json!(chats).to_string();
    let state = |sandbox: &Sandbox| {
        let sql = "SELECT body ->> 'text' FROM events WHERE body NOT NULL ORDER BY 1";
        let found = sandbox.json(&sandbox.home(), &["search", "queue service", "--in", "history"]);
        (turns(sandbox), column(sandbox, sql).unwrap(), texts(found.as_array().unwrap()))
    };
    let whole = Sandbox::new();
    let [_, all, facts, _] = import(&whole, &whole.write("export.json", &export));
    assert!(facts > 0);
    for signal in [Signal::TERM, Signal::KILL] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("export.json", &export);
        // With its error output full, it cannot get past naming the damaged chat.
        let (mut full, _unread) = UnixStream::pair().unwrap();
        full.set_nonblocking(true).unwrap();
        while full.write(&[0; 4096]).is_ok() {}
        full.set_nonblocking(false).unwrap();
        let mut command = sandbox.command(sandbox.binary(), &sandbox.home());
        let mut child =
            command.arg("import").arg(&file).stderr(OwnedFd::from(full)).spawn().unwrap();
        wait_until(|| !turns(&sandbox).is_empty());
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));

        let kept = turns(&sandbox).len() as u64;
        assert!(kept < all);
        assert_eq!(import(&sandbox, &file)[1], all - kept);
        assert!(state(&sandbox) == state(&whole));
    }
}

#[test]
fn a_chat_is_found_by_its_latest_title_until_that_is_forgotten() {
    let (sandbox, app) = in_repository();
    let found = |words| sandbox.json(&app, &["search", words, "--in", "history"]);
    let mut chat = conversation("a", 1_750_000_000, &["How?", "So."]);
    chat["title"] = json!("Capybara research");
    assert_eq!(import_json(&sandbox, &json!([chat])), [1, 2, 0, 0]);
    assert_eq!(found("capybara")[0]["text"], "How?");

    let title = "Quokkas deploy on Fridays";
    chat["title"] = json!(title);
    assert_eq!(import_json(&sandbox, &json!([chat])), [0; 4]);
    assert_eq!((found("capybara"), &found("quokkas")[0]["text"]), (json!([]), &json!("How?")));

    sandbox.run(&app, &["add", title]);
    sandbox.run(&app, &["forget", sandbox.facts(&app)[0]["id"].as_str().unwrap()]);
    assert!(files_holding(&sandbox.data(), "uokka").is_empty());
}

#[test]
fn entries_that_were_grouped_by_time_belong_to_the_chat_that_an_export_names() {
    let entry = |word: &str, minute: u8, chat: Option<&str>| {
        json!({
            "header": "Gemini Apps", "title": format!("Prompted {word}"),
            "time": format!("2026-01-01T00:0{minute}:00Z"), "safeHtmlItem": [{"html": "Yes."}],
            "details": [{"url": chat.map(|id| format!("https://gemini.google.com/app/{id}"))}],
        })
    };
    let grouped = json!([entry("quokka", 0, None), entry("wombat", 1, None)]);
    let named = json!([entry("quokka", 0, Some("aa11")), entry("wombat", 1, Some("bb22"))]);
    for order in [[&grouped, &named], [&named, &grouped]] {
        let sandbox = Sandbox::new();
        import_json(&sandbox, order[0]);
        assert_eq!(import_json(&sandbox, order[1]), [0; 4]);
        assert_holds!(sandbox.json(&sandbox.home(), &["search", "wombat"])[0], "app/bb22");
        sandbox.run(&sandbox.home(), &["forget", "--session", "aa11", "--yes"]);
        assert_eq!(turns(&sandbox).len(), 2);
        assert!(files_holding(&sandbox.data(), "quokka").is_empty());
    }
}

#[test]
fn chats_without_ids_are_told_apart_and_known_again() {
    let chatgpt = |text| json!({"mapping": {"a": {"message": {"author": {"role": "user"}, "content": {"parts": [text]}}}}});
    let claude = |text| json!({"name": "A", "chat_messages": [{"uuid": "1", "sender": "Human", "text": text}]});
    for [a, b] in [["alpha", "beta"].map(chatgpt), ["alpha", "beta"].map(claude)] {
        let sandbox = Sandbox::new();
        assert_eq!(import_json(&sandbox, &json!([a, b])), [2, 2, 0, 0]);
        assert_eq!(import_json(&sandbox, &json!([b, a])), [0; 4]);
        assert_eq!(column(&sandbox, "SELECT name FROM sessions").unwrap().len(), 2);
    }
}

#[test]
fn a_damaged_or_absent_node_costs_no_other_message() {
    let said = ["zero", "one", "two", "three", "four"];
    for (lost, is_absent, has_children) in (0..20).map(|n| (n % 5, n / 5 % 2 == 0, n >= 10)) {
        let mut chat = conversation("a", 1_750_000_000, &said);
        let nodes = chat["mapping"].as_object_mut().unwrap();
        for n in (0..4).filter(|_| has_children) {
            nodes[&format!("a-{n}")]["children"] = json!([format!("a-{}", n + 1)]);
        }
        match is_absent {
            true => nodes.remove(&format!("a-{lost}")),
            false => nodes.insert(format!("a-{lost}"), json!("oops")),
        };
        let sandbox = Sandbox::new();
        assert_eq!(import_json(&sandbox, &json!([chat])), [1, 4, 0, 1], "{chat}");
        let kept = column(&sandbox, "SELECT text FROM turns ORDER BY seq").unwrap();
        assert_eq!(kept, [&said[..lost], &said[lost + 1..]].concat());
    }
}
