//! Tells whether the repository's instruction files already say a fact.
//!
//! To leave out a fact wrongly costs more than to repeat one, so its terms must stand there in the
//! same order, with nothing between them, and its reason too.

use memchr::memmem;

use crate::Fact;
use crate::text::{sentences, terms};

pub(crate) struct Instructions {
    /// Every term, each with a space on both sides.
    terms: String,
    /// Where each sentence begins in `terms`.
    starts: Vec<usize>,
}

impl Instructions {
    pub fn new(text: &str) -> Self {
        let mut instructions = Self { terms: " ".into(), starts: Vec::new() };
        for sentence in sentences(text) {
            instructions.starts.push(instructions.terms.len() - 1);
            instructions.terms += &phrase(&text[sentence])[1..];
        }
        instructions
    }

    pub fn already_say(&self, fact: &Fact) -> bool {
        !self.starts.is_empty()
            && self.say(&fact.text)
            && fact.why.as_deref().is_none_or(|why| self.say(why))
    }

    fn say(&self, text: &str) -> bool {
        let phrase = phrase(text);
        let is_denied = |at: usize| {
            let start = self.starts[self.starts.partition_point(|&start| start <= at) - 1];
            self.terms[start..=at].ends_with(" not ") || self.terms[start..=at].ends_with(" avoid ")
        };
        phrase.len() > 1
            && memmem::find_iter(self.terms.as_bytes(), &phrase).any(|at| !is_denied(at))
    }
}

fn phrase(text: &str) -> String {
    let terms = terms(text)
        .into_iter()
        .filter(|term| !matches!(term.as_str(), "repo" | "repository" | "project"));
    terms.fold(" ".into(), |phrase, term| phrase + &term + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_statement_counts_as_said() {
        let file = "\u{feff}# Rules\r\n\r\n- **Always** use `pnpm`, never npm.\r\n- Don't \
                    push\r\n  to main.\r\n- Port 80\r\n";
        let instructions = Instructions::new(file);
        for said in ["We use pnpm in this repo, not npm", "Never push to main."] {
            assert!(instructions.say(said), "{said}");
        }
        for unsaid in
            ["We use npm, not pnpm", "Push to main", "Port 8080", "We use pnpm 9", "it is"]
        {
            assert!(!instructions.say(unsaid), "{unsaid}");
        }
    }
}
