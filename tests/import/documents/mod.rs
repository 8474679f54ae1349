//! Documents and images, and the folders that they lie in.

mod folders;
mod images;
#[cfg(feature = "pdf")]
mod pdfs;
mod texts;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, in_repository};

fn fixture(name: &str) -> Vec<u8> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("sources/tests/fixtures/documents");
    std::fs::read(fixtures.join(name)).unwrap()
}

/// A repository, in which paths are relative.
struct Desk {
    sandbox: Sandbox,
    app: PathBuf,
}

impl Desk {
    fn new() -> Self {
        let (sandbox, app) = in_repository();
        Self { sandbox, app }
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.sandbox.write(self.app.join(file), content)
    }

    fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.app, args)
    }

    fn refuse(&self, path: &str) -> String {
        self.sandbox.refuse(&self.app, &["import", path])
    }

    /// The counts, and what was told beside them.
    #[track_caller]
    fn import(&self, path: &str) -> (Value, String) {
        let output = self.sandbox.crosslore(&self.app, &["import", "--json", "--", path]);
        let told = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{told}");
        (serde_json::from_slice(&output.stdout).unwrap(), told)
    }

    fn hits(&self, query: &str) -> Vec<Value> {
        let hits = self.sandbox.json(&self.app, &["search", query, "--limit", "500"]);
        serde_json::from_value(hits).unwrap()
    }

    #[track_caller]
    fn best(&self, query: &str) -> Value {
        self.hits(query).into_iter().next().unwrap_or_else(|| panic!("nothing has {query:?}"))
    }

    /// The files in which `query` is found, sorted.
    fn files(&self, query: &str) -> Vec<String> {
        let below = |hit: &Value| {
            let link = Path::new(hit["link"].as_str()?);
            Some(link.strip_prefix(&self.app).unwrap_or(link).to_str()?.to_owned())
        };
        let mut files: Vec<_> = self.hits(query).iter().filter_map(below).collect();
        files.sort();
        files.dedup();
        files
    }
}
