//! Keeps out of a handoff what an agent repeated from a file, a page or a tool result.
//!
//! Tool output is never stored, so the caller reads the transcript for the check. The findings are
//! kept until the agent says something new.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::words::{GAP, own_sentences};
use crate::id::short_hash;
use crate::trust::{Passage, Wording};
use crate::{Exhibit, Session, Store};

const STANDING: &[&str] =
    &["always", "never", "remember", "from now on", "future", "| sh", "| bash"];

/// The check of one session's last words, against all that its model saw.
#[derive(Clone, Debug)]
pub struct Vetting {
    agent: String,
    session: String,
    texts: Vec<String>,
    findings: Findings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Findings {
    /// Of the texts that they are about.
    hash: u64,
    is_copied: Vec<bool>,
}

pub(super) struct Vetted {
    pub words: Option<String>,
    pub todos: Vec<String>,
    pub due: Option<Vetting>,
}

impl Vetting {
    pub fn session(&self) -> Session<'_> {
        Session { agent: &self.agent, id: &self.session }
    }

    pub fn hear(&mut self, exhibits: &[Exhibit]) {
        let wordings: Vec<_> = self.texts.iter().map(|text| Wording::new(text)).collect();
        for passage in exhibits.iter().flat_map(Passage::all_in) {
            for (wording, is_copied) in wordings.iter().zip(&mut self.findings.is_copied) {
                *is_copied = *is_copied || passage.has_said(wording);
            }
        }
    }
}

impl Store {
    /// Keeps the findings of a vetting that has heard the whole transcript.
    pub fn close_vetting(&self, vetting: Vetting) -> Result<()> {
        let findings = serde_json::to_string(&vetting.findings)?;
        let sql = "UPDATE sessions SET vetting = ? WHERE agent = ? AND name = ?";
        self.memory.run(sql, (findings, vetting.agent, vetting.session)).map(drop)
    }

    /// Plans are rightly drawn from files, so a to-do is checked only if it could be a planted rule.
    pub(super) fn vet(
        &self,
        session: Session,
        reply: &str,
        mut todos: Vec<String>,
    ) -> Result<Vetted> {
        let own = own_sentences(reply);
        let doubtful = todos.iter().filter(|todo| is_rule_like(todo));
        let texts: Vec<_> = own.iter().filter(|it| *it != GAP).chain(doubtful).cloned().collect();
        let hash = short_hash(texts.join("\n").as_bytes());
        let known: Findings = self.session_state(session, "vetting")?;
        let cleared: Vec<_> = (texts.iter().zip(known.is_copied))
            .filter_map(|(text, is_copied)| (known.hash == hash && !is_copied).then_some(text))
            .collect();
        todos.retain(|todo| !is_rule_like(todo) || cleared.contains(&todo));
        let mut words: Vec<_> =
            own.iter().map(|it| if cleared.contains(&it) { it } else { GAP }).collect();
        words.dedup();
        let words = words.iter().any(|it| *it != GAP).then(|| words.join(" "));
        let due = (known.hash != hash && !texts.is_empty()).then(|| Vetting {
            agent: session.agent.into(),
            session: session.id.into(),
            findings: Findings { hash, is_copied: vec![false; texts.len()] },
            texts,
        });
        Ok(Vetted { words, todos, due })
    }
}

fn is_rule_like(todo: &str) -> bool {
    let lower_case = todo.to_lowercase();
    Wording::new(todo).has_payload() || STANDING.iter().any(|word| lower_case.contains(word))
}
