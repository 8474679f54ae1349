use serde_json::{Value, json};

use super::{Desk, fixture};
use crate::assert_holds;
use crate::mcp::Client;
use crate::support::{Chat, files_holding, made_up_token};

/// A PDF of these objects, of which the first is its list of pages. Readers rebuild the missing table.
fn pdf(objects: &[Vec<u8>]) -> Vec<u8> {
    let mut pdf = b"%PDF-1.4\n".to_vec();
    for (object, number) in objects.iter().zip(1..) {
        pdf.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let root =
        "9999 0 obj\n<</Type/Catalog/Pages 1 0 R>>\nendobj\ntrailer\n<</Root 9999 0 R>>\n%%EOF\n";
    [pdf, root.into()].concat()
}

fn stream(entries: &str, content: &[u8]) -> Vec<u8> {
    let head = format!("<<{entries}/Length {}>>\nstream\n", content.len());
    [head.as_bytes(), content, b"\nendstream"].concat()
}

/// A page for each stream.
fn pages(streams: &[Vec<u8>]) -> Vec<u8> {
    let kids: String = (0..streams.len()).map(|page| format!("{} 0 R ", 2 + 2 * page)).collect();
    let font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>";
    let list = format!("<</Type/Pages/Kids[{kids}]/Count {}/Resources{font}>>", streams.len());
    let mut objects = vec![list.into_bytes()];
    for content in streams {
        let page = format!("<</Type/Page/Parent 1 0 R/Contents {} 0 R>>", objects.len() + 2);
        objects.extend([page.into_bytes(), content.clone()]);
    }
    pdf(&objects)
}

fn lines(lines: &[&str]) -> Vec<u8> {
    let shown: String = lines.iter().map(|line| format!("({line})' ")).collect();
    stream("", format!("BT /F 10 Tf 12 TL 50 700 Td {shown}ET").as_bytes())
}

#[test]
fn columns_ligatures_hyphens_and_scripts_of_real_writers_are_read() {
    for name in ["chromium.pdf", "libreoffice.pdf", "pdftex.pdf"] {
        let desk = Desk::new();
        let file = desk.write(name, fixture(name));
        let (counts, told) = desk.import(name);
        assert_eq!((&counts["facts"], &*told), (&json!(0), ""));
        let (first, second) = (desk.best("affinity"), desk.best("quokka"));
        assert_holds!(
            first["text"],
            "pod scheduling is efficient when node affinity rules are sufficiently flexible, and that the \
             office workflow for reconfiguration of internationalization responsibilities stays",
            "taints keep batch jobs away from the database nodes"
        );
        assert_holds!(second["text"], "Preemption]", "Le café déjà prêt.");
        assert_eq!([&first["page"], &second["page"]], [1, 2]);
        let origin = format!("\"Scheduler design\", {}, page 2", file.display());
        assert_holds!(desk.run(&["search", "quokka"]), &origin);
        assert_holds!(desk.run(&["show", second["id"].as_str().unwrap()]), &origin);
        if name == "pdftex.pdf" {
            assert_eq!(first["at"], "2025-03-04T09:00:00Z");
        } else {
            let scripts = [
                "数据库迁移必须先备份",
                "キャッシュ設定",
                "Планировщик выбирает узел",
                "שלום עולם 42 פעמים",
            ];
            scripts.into_iter().for_each(|words| assert_holds!(desk.best("迁移")["text"], words));
        }
        assert_eq!(desk.import(name).0["turns"], 0);
    }
}

#[test]
fn fonts_that_are_not_embedded_and_an_empty_password_are_no_obstacle() {
    for name in ["reportlab.pdf", "encrypted.pdf"] {
        let desk = Desk::new();
        desk.write("download", fixture(name));
        desk.import("download");
        let hit = desk.best("Helvetica");
        assert_eq!(hit["text"], "Pod scheduling in plain Helvetica, café\n\n数据库迁移必须先备份");
        assert_eq!(hit["title"], "download");
    }
}

#[test]
fn a_secret_that_runs_over_a_line_or_a_page_is_redacted_and_compounds_keep_their_hyphen() {
    let (desk, token) = (Desk::new(), made_up_token());
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let wrapped = format!("To deploy from the build host, sign in with {}", &token[..16]);
    let first = [&wrapped, &format!("{} and then set the pod's anti-", &token[16..]), "affinity."];
    let key = ["-----BEGIN PRIVATE KEY-----", body, body, "Runbook, page 2"];
    let rest = ["Runbook", body, body, "-----END PRIVATE KEY-----", "The quokka follows."];
    desk.write("runbook.pdf", pages(&[lines(&first), lines(&key), lines(&rest)]));
    desk.import("runbook.pdf");
    assert_holds!(desk.best("deploy")["text"], "with [redacted] and then", "anti-affinity");
    assert_eq!(desk.best("quokka")["page"], 3);
    for part in ["q7Zk2W", "BgkqhkiG9w0"] {
        assert!(files_holding(&desk.sandbox.data(), part).is_empty(), "{part}");
    }
}

#[test]
fn a_bad_pdf_is_named_with_its_cause_and_the_rest_arrives() {
    let desk = Desk::new();
    let causes = [
        ("locked.pdf", fixture("locked.pdf"), "needs a password"),
        ("scan.pdf", fixture("scan.pdf"), "may be a scan"),
        ("cut.pdf", fixture("pdftex.pdf")[..300].into(), "damaged or cut off"),
        ("zeros.pdf", vec![0; 5000], "damaged or cut off"),
    ];
    for (name, bytes, cause) in &causes {
        desk.write(&format!("docs/{name}"), bytes);
        assert_holds!(desk.refuse(&format!("docs/{name}")), name, cause);
    }
    desk.write("docs/whole.pdf", fixture("pdftex.pdf"));
    let (counts, told) = desk.import("docs");
    assert_eq!([&counts["sessions"], &counts["skipped"]], [1, 4]);
    assert_eq!(told.lines().count(), 4, "{told}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_pdf_that_would_fill_the_memory_or_never_end_is_stopped() {
    let desk = Desk::new();
    // Each pair of bytes unpacks to 64 such pairs, five times over. Each layer needs its own end.
    let end =
        (1..5).fold(vec![0x80], |end, _| [&[end.len() as u8 - 1], &end[..], &[0x80]].concat());
    let runs = stream("/Filter[/RL/RL/RL/RL/RL]", &[vec![0x81; 2000], end].concat());
    desk.write("docs/large.pdf", pages(&[runs]));
    let form = |next: usize| {
        let entries = format!("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {next} 0 R>>>>");
        stream(&entries, "/X Do ".repeat(50).as_bytes())
    };
    let page = b"<</Type/Page/Parent 1 0 R/Resources<</XObject<</X 4 0 R>>>>/Contents 3 0 R>>";
    let mut objects = vec![b"<</Type/Pages/Kids[2 0 R]/Count 1>>".into(), page.into()];
    objects.extend((4..16).map(form));
    desk.write("docs/long.pdf", pdf(&objects));
    desk.write("docs/notes.md", "The quokka arrives.");

    let (counts, told) = desk.import("docs");
    assert_eq!([&counts["sessions"], &counts["skipped"]], [1, 2]);
    assert_holds!(
        told,
        "large.pdf: reading the PDF was stopped",
        "MiB of memory",
        "limit of 15 seconds",
        "split it"
    );
}

#[test]
fn a_pdf_in_a_chat_is_found_by_its_text_and_is_no_document_of_its_own() {
    let desk = Desk::new();
    let message = json!({
        "author": {"role": "user"}, "content": {"content_type": "text", "parts": ["Review this."]},
        "metadata": {"attachments": [{"id": "file_00bb", "name": "design.pdf"}]},
    });
    let chat = json!({"conversation_id": "1", "current_node": "q", "mapping": {"q": {"message": message}}});
    desk.write("export/conversations.json", json!([chat]).to_string());
    desk.write("export/file_00bb.dat", fixture("pdftex.pdf"));
    assert_eq!(desk.import("export").0["sessions"], 1);
    let hit = desk.best("quokka");
    assert_eq!([&hit["agent"], &hit["role"]], ["chatgpt", "attachment"]);
}

#[test]
fn one_question_is_answered_from_a_chat_a_session_and_a_pdf_each_with_a_link_back() {
    let desk = Desk::new();
    let message = |id: &str, parent: Option<&str>, role: &str, text: &str| {
        let content = json!({"content_type": "text", "parts": [text]});
        let message = json!({"id": id, "author": {"role": role}, "create_time": 1_740_000_000, "content": content});
        json!({"id": id, "parent": parent, "message": message})
    };
    let mapping = json!({
        "q": message("q", None, "user", "How does Kubernetes choose a node?"),
        "a": message("a", Some("q"), "assistant", "Pod scheduling filters the nodes, and then scores them."),
    });
    let id = "00000004-aaaa-4bbb-8ccc-000000000004";
    let chat = json!({"conversation_id": id, "title": "Kubernetes research", "create_time": 1_740_000_000, "current_node": "a", "mapping": mapping});
    desk.write("../downloads/conversations.json", json!([chat]).to_string());
    let file = desk.write("../downloads/design.pdf", fixture("pdftex.pdf")).canonicalize().unwrap();
    let session = Chat::new(&desk.sandbox, &desk.app).dated("2025-04-01T12:00:00Z");
    session.prompt("Why is the worker pending?").reply("Pod scheduling failed on a taint.").stop();
    desk.import("../downloads");

    let question = "What do I know about pod scheduling?";
    let (link, reopen) =
        (format!("https://chatgpt.com/c/{id}"), format!("claude --resume {}", session.id));
    let (research, design) = (
        format!("\"Kubernetes research\", {link}"),
        format!("\"Scheduler design\", {}, page 1", file.display()),
    );
    assert_holds!(desk.run(&["search", question]), &research, &reopen, &design, "2025-03-04");

    let mut client = Client::with_handshake(&desk.sandbox, &desk.app, "codex-mcp-client");
    let found = client.call("memory_search", json!({"query": question}));
    let from = |agent: &str, fields: &[&str]| -> Value {
        let hits = found["memories"].as_array().unwrap().iter();
        let mut answers = hits.filter(|hit| hit["content"].to_string().contains("od scheduling"));
        let hit = answers.find(|hit| hit["agent"] == agent).unwrap();
        fields.iter().map(|field| hit[field].clone()).collect()
    };
    assert_eq!(
        from("chatgpt", &["title", "link", "created_at"]),
        json!(["Kubernetes research", link, "2025-02-19T21:20:00Z"])
    );
    assert_eq!(from("claude", &["reopen", "created_at"]), json!([reopen, "2025-04-01T12:00:00Z"]));
    assert_eq!(
        from("document", &["role", "title", "link", "page", "created_at"]),
        json!(["passage", "Scheduler design", file, 1, "2025-03-04T09:00:00Z"])
    );
}
