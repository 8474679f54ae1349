//! Picks the part of a hit that is worth showing.

use super::{Found, Hit};
use crate::text::{one_line, sentences, terms};

impl Hit {
    /// One line of at most `max_chars`, from the sentence that matches best. A fact is never cut.
    pub fn excerpt(&self, max_chars: usize) -> String {
        let turn = match &self.found {
            Found::Fact { fact, .. } => return fact.sentence(),
            Found::Turn(turn) => turn,
        };
        let text = match turn.error.as_deref() {
            Some(error) => format!("{} (failed: {error})", turn.text),
            None => turn.text.clone(),
        };
        let matches = |sentence: &str| {
            let found = terms(sentence);
            self.wanted.iter().filter(|term| found.contains(term)).count()
        };
        let best = sentences(&text)
            .into_iter()
            .rev()
            .max_by_key(|sentence| matches(&text[sentence.clone()]));
        let start =
            best.filter(|_| text.chars().count() > max_chars).map_or(0, |sentence| sentence.start);
        let rest = one_line(&text[start..]);
        let shown: String = rest.chars().take(max_chars).collect();
        format!(
            "{}{shown}{}",
            if start > 0 { "… " } else { "" },
            if shown.len() < rest.len() { "…" } else { "" }
        )
    }
}
