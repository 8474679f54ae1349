//! Writes facts as semantic entries and turns as episodic ones. The SDK refuses an unknown field, so
//! all else goes in tags.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use crosslore_memory::{Fact, Origin, Role, Scope, Trust, Turn};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::OUR_TAG;
use super::hashes::Dialect;
use crate::json::Json;

/// What the SDK reads.
const MAX_BYTES: usize = 50 << 20;
const MAX_FACTS: usize = 50_000;
const MAX_TURNS: usize = 100_000;

/// Takes all facts, and then all turns.
pub struct PamWriter<'a> {
    out: &'a mut dyn Write,
    /// Entries say which project they are of.
    names_projects: bool,
    ids: Vec<String>,
    facts: usize,
    bytes: usize,
}

impl<'a> PamWriter<'a> {
    pub fn new(out: &'a mut dyn Write, now: Timestamp, names_projects: bool) -> Result<Self> {
        let version = env!("CARGO_PKG_VERSION");
        let agent =
            json!({"name": OUR_TAG, "model_family": "none", "runtime": "rust", "version": version});
        let mut writer = Self { out, names_projects, ids: Vec::new(), facts: 0, bytes: 0 };
        writer.write(&format!(
            "{{\"pam_version\":\"1.0\",\"schema_version\":\"1.0\",\"created_at\":\"{}\",\n\
             \"source_agent\":{agent},\n\"semantic\":[",
            time(now)
        ))?;
        Ok(writer)
    }

    pub fn fact(&mut self, fact: &Fact, project: Option<&str>) -> Result<()> {
        ensure!(self.facts < MAX_FACTS, too_much(&format!("{MAX_FACTS} facts")));
        let tags = [
            ("id", Some(fact.id.as_str())),
            ("kind", Some(fact.kind.as_str())),
            ("scope", Some(fact.scope.as_str())),
            ("trust", Some(fact.trust.as_str())),
            ("why", fact.why.as_deref()),
            ("agent", fact.agent.as_deref()),
            ("session", fact.session.as_deref()),
        ];
        let project_name = project.and_then(|name| name.rsplit(['/', '\\']).next());
        let subject = project_name.filter(|_| fact.scope == Scope::Project);
        let entry = json!({
            "created_at": time(fact.updated_at),
            "tags": self.tags(project, &tags),
            "subject": subject.unwrap_or("user"),
            "predicate": format!("has {}", fact.kind),
            "object": fact.text,
            "confidence": match fact.trust {
                Trust::Stated => 1.0,
                Trust::Observed => 0.8,
                _ => 0.6,
            },
            "source_event_ids": [],
        });
        self.entry("semantic", entry, self.facts == 0)?;
        self.facts += 1;
        Ok(())
    }

    pub fn turn(&mut self, turn: &Turn, project: Option<&str>, origin: &Origin) -> Result<()> {
        let turns = self.ids.len() - self.facts;
        ensure!(turns < MAX_TURNS, too_much(&format!("{MAX_TURNS} turns")));
        if turns == 0 {
            self.write("\n],\n\"episodic\":[")?;
        }
        let tags = [
            ("role", Some(turn.role.as_str())),
            ("agent", Some(turn.agent.as_str())),
            ("session", Some(turn.session.as_str())),
            ("title", origin.title.as_deref()),
            ("link", origin.link.as_deref()),
        ];
        let entry = json!({
            "created_at": time(turn.at),
            "tags": self.tags(project, &tags),
            "timestamp": time(turn.at),
            "actor": if matches!(turn.role, Role::Prompt | Role::Answer) { "user" } else { &turn.agent },
            "observation": turn.with_error(),
            "salience": 0.5,
            "event_type": match turn.role {
                Role::Prompt | Role::Answer | Role::Reply => "interaction",
                Role::Command => "outcome",
                _ => "observation",
            },
        });
        self.entry("episodic", entry, turns == 0)
    }

    pub fn finish(mut self) -> Result<()> {
        let episodic = if self.ids.len() == self.facts { "\"episodic\":[]," } else { "" };
        let root = Dialect::Sdk.root_of(self.ids.iter().map(String::as_str).collect());
        self.write(&format!(
            "\n],\n{episodic}\"procedural\":[],\"working\":[],\"identity\":[],\n\
             \"root_hash\":\"{root}\",\"signature\":\"\",\"capability_tokens\":[],\"metadata\":{{}}}}\n"
        ))
    }

    fn tags(&self, project: Option<&str>, tags: &[(&str, Option<&str>)]) -> Vec<String> {
        let project = [("project", project.filter(|_| self.names_projects))];
        let tags = project
            .iter()
            .chain(tags)
            .filter_map(|(name, value)| Some(format!("{name}:{}", (*value)?)));
        [OUR_TAG.into()].into_iter().chain(tags).collect()
    }

    fn entry(&mut self, list: &str, mut entry: Value, is_first: bool) -> Result<()> {
        (entry["parent_ids"], entry["schema_version"]) = (json!([]), json!("1.0"));
        let id = Json::parse(&entry.to_string()).and_then(|entry| Dialect::Sdk.id_of(list, entry));
        let id = id.context("an entry could not be hashed")?;
        entry["id"] = id.as_str().into();
        self.ids.push(id);
        self.write(&format!("{}\n{entry}", if is_first { "" } else { "," }))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len();
        ensure!(self.bytes <= MAX_BYTES, too_much(&format!("{} MiB", MAX_BYTES >> 20)));
        Ok(self.out.write_all(text.as_bytes())?)
    }
}

/// As Python before 3.11 reads it.
fn time(at: Timestamp) -> String {
    format!("{at:.3}").replace('Z', "+00:00")
}

fn too_much(limit: &str) -> String {
    format!(
        "Portable Agent Memory holds at most {limit}; leave out --history or --everywhere, or use the \
         default format"
    )
}
