use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::Desk;
use crate::support::{Chat, files_holding, made_up_token, succeed};
use crate::{assert_holds, assert_lacks};

impl Desk {
    /// Each with a text of its own that has the word "quokka".
    fn write_all(&self, files: &[&str]) {
        for file in files {
            self.write(file, format!("The quokka lives in {file}.\n"));
        }
    }
}

#[test]
fn a_repository_gives_its_documents_and_says_what_it_left() {
    let desk = Desk::new();
    let wanted = ["docs/NOTES", "docs/credentials/guide.md", "docs/keep.gen.md", "docs/secrets.md"];
    desk.write_all(&wanted);
    desk.write_all(&["docs/api.gen.md", "out/report.md", "target/a.md", ".notes/a.md"]);
    desk.write_all(&["src/main.rs", "run.log", "LICENSE", "Makefile", "CMakeLists.txt"]);
    desk.write_all(&["node_modules/a/README.md", "cache/a.md", "cache/CACHEDIR.TAG"]);
    desk.write_all(&["a.docx", "docs/B.DOCX", "docs/c.xlsx", "out/d.docx"]);
    desk.write("scripts/deploy", "#!/bin/sh\necho the quokka is here\n");
    desk.write("requirements.txt", "quokka==1.0\n");
    desk.write(".gitignore", "/out/\n*.gen.md\n");
    desk.write("docs/.gitignore", "!keep.gen.md\n");

    desk.import("docs");
    assert_eq!(desk.files("quokka"), wanted);
    let (counts, told) = desk.import(".");
    assert_eq!(
        (desk.files("quokka"), &counts["skipped"]),
        (wanted.map(String::from).into(), &0.into())
    );
    assert_holds!(told, "2 .docx, 1 .xlsx", "4 hidden, git-ignored or built documents");
    assert_eq!(told.lines().count(), 2);
    assert_eq!(desk.import("out").0["sessions"], 1);
}

#[test]
fn loops_pipes_and_unreadable_files_stop_nothing() {
    let mut desk = Desk::new();
    desk.write_all(&["docs/a.md", "docs/shut.md", "docs/z.md"]);
    symlink(".", desk.app.join("docs/loop")).unwrap();
    symlink("a.md", desk.app.join("docs/alias.md")).unwrap();
    for pipe in ["docs/pipe.md", "docs/.gitignore"] {
        succeed(desk.sandbox.command("mkfifo", &desk.app).arg(pipe).output().unwrap());
    }
    desk.sandbox.obey_file_modes();
    fs::set_permissions(desk.app.join("docs/shut.md"), Permissions::from_mode(0o000)).unwrap();
    let (counts, told) = desk.import("docs");
    assert_eq!([&counts["sessions"], &counts["skipped"]], [2, 1]);
    assert_holds!(told, "shut.md", "ermission denied");
    assert_eq!(desk.files("quokka"), ["docs/a.md", "docs/z.md"]);
    assert_holds!(desk.refuse("docs/pipe.md"), "is a pipe");
}

#[test]
fn credentials_are_not_read_by_name_through_a_link_or_in_a_zip() {
    let desk = Desk::new();
    let private = ["docs/.env", "docs/id_rsa", "docs/GitHub-Token.txt", "docs/recovery_codes.txt"];
    desk.write_all(&private);
    desk.write_all(&["../.ssh/notes.txt", "../hosts.yml"]);
    desk.write("docs/guide.md", "How the wombat signs in.");
    for (target, link) in [
        ("../../.ssh/notes.txt", "a.md"),
        ("../../.ssh", "b"),
        ("../../hosts.yml", "c.md"),
        ("id_rsa", "d.txt"),
    ] {
        symlink(target, desk.app.join("docs").join(link)).unwrap();
    }
    let mut zip = zip::ZipWriter::new(fs::File::create(desk.app.join("docs/all.zip")).unwrap());
    for (name, text) in
        [("passwords.txt", "a quokka at home"), (".aws/notes.md", "quokka"), ("b.md", "wombat")]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();

    desk.import("docs");
    assert_eq!(desk.files("wombat"), ["docs/all.zip/b.md", "docs/guide.md"]);
    for path in private.into_iter().chain(["docs/a.md", "docs/d.txt"]) {
        assert_holds!(desk.refuse(path), "never read");
    }
    assert!(files_holding(&desk.sandbox.data(), "quokka").is_empty());
}

#[test]
fn an_agents_folder_gives_its_transcripts_and_none_of_its_other_files() {
    let desk = Desk::new();
    let chat = Chat::new(&desk.sandbox, &desk.app);
    chat.prompt("Where does the wombat live?").reply("In a burrow.");
    desk.sandbox.write(".claude/paste-cache/1.txt", "A pasted quokka.");
    desk.sandbox.write(chat.transcript.with_extension("").join("a.txt"), "A printed quokka.");
    let (counts, told) = desk.import(desk.sandbox.home().join(".claude").to_str().unwrap());
    assert_eq!((&counts["sessions"], &*told), (&1.into(), ""));
    assert_lacks!(desk.run(&["search", "quokka"]), "quokka");
}

#[test]
fn names_that_only_look_like_keys_or_uploads_are_read() {
    let desk = Desk::new();
    let files = ["docs/design-tokens.css", "docs/design-tokens.txt", "docs/file-system2024.md"];
    desk.write_all(&files);
    desk.write_all(&["docs/api-tokens.txt", "docs/file-Ab12Cd34-notes.md"]);
    desk.write("docs/conversations.json", "[]");
    desk.import("docs");
    desk.import(files[0]);
    assert_eq!(desk.files("quokka"), files);
}

#[test]
fn files_whose_names_are_redacted_alike_replace_only_themselves() {
    let desk = Desk::new();
    let token = made_up_token();
    let [a, b] = ["Aa", "Bb"].map(|end| format!("docs/{}{end}.md", &token[..token.len() - 2]));
    desk.write(&a, "The alpaca hums.");
    desk.write(&b, "The bison roams.");
    desk.import("docs");
    desk.write(&a, "The camel spits.");
    desk.import("docs");
    assert_eq!(["alpaca", "bison", "camel"].map(|word| desk.hits(word).len()), [0, 1, 1]);
    assert_lacks!(desk.best("bison"), &token[..token.len() - 2]);
}
