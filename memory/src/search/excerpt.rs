//! Picks the part of a hit that is worth showing, and marks the match in it.

use std::collections::HashSet;
use std::ops::Range;

use super::{Found, Hit};
use crate::text::{is_cjk, one_line, sentences, terms};

/// Of a long sentence, how much is kept before its first match.
const LEAD_IN_CHARS: usize = 40;

impl Hit {
    /// One line of at most `max_chars`, from the sentence that matches best, with `mark` applied
    /// to each run of the query's words. A fact is never cut.
    pub fn excerpt(&self, max_chars: usize, mark: impl Fn(&str) -> String) -> String {
        let line = match &self.found {
            Found::Fact { fact, .. } => fact.sentence(),
            Found::Turn(turn) => self.best_part(&turn.with_error(), max_chars),
        };
        let (mut marked, mut done) = (String::new(), 0);
        for run in self.runs_in(&line) {
            marked += &line[done..run.start];
            done = run.end;
            marked += &mark(&line[run]);
        }
        marked + &line[done..]
    }

    fn best_part(&self, text: &str, max_chars: usize) -> String {
        let matches = |sentence: &Range<usize>| {
            roots(&text[sentence.clone()]).intersection(&self.wanted).count()
        };
        let best = sentences(text).into_iter().rev().max_by_key(matches);
        let mut start =
            best.filter(|_| text.chars().count() > max_chars).map_or(0, |best| best.start);
        if let Some(first) = self.runs_in(&text[start..]).first() {
            let before = &text[start..start + first.start];
            if text[start..start + first.end].chars().count() > max_chars {
                let lead_in =
                    before.char_indices().rev().nth(LEAD_IN_CHARS).map_or(0, |(at, _)| at);
                start += lead_in + before[lead_in..].find(' ').unwrap_or(0);
            }
        }
        let rest = one_line(&text[start..]);
        let shown: String = rest.chars().take(max_chars).collect();
        let cut = |is_cut, mark| if is_cut { mark } else { "" };
        format!("{}{shown}{}", cut(start > 0, "… "), cut(shown.len() < rest.len(), "…"))
    }

    /// The ranges of the query's words in `text`. Neighbours are one range.
    fn runs_in(&self, text: &str) -> Vec<Range<usize>> {
        let is_inside = |c: char| c.is_alphanumeric() && !is_cjk(c) || c == '’' || c == '\'';
        let (mut runs, mut end): (Vec<Range<usize>>, _) = (Vec::new(), 0);
        while let Some(first) = text[end..].chars().next() {
            let start = end;
            end += first.len_utf8();
            if first.is_alphanumeric() && !is_cjk(first) {
                let word = text[start..].split(|c| !is_inside(c)).next().unwrap_or_default();
                end = start + word.trim_end_matches(['’', '\'']).len();
            }
            if first.is_alphanumeric() && !roots(&text[start..end]).is_disjoint(&self.wanted) {
                match runs.last_mut() {
                    Some(run) if start - run.end <= 1 => run.end = end,
                    _ => runs.push(start..end),
                }
            }
        }
        runs
    }
}

/// Terms, cut further so that they meet about where the index's stemmer does: "policy" and
/// "policies", or "run" and "running".
pub(super) fn roots(text: &str) -> HashSet<String> {
    let root = |mut term: String| {
        let last: Vec<_> = term.chars().rev().take(4).collect();
        if last.len() == 4 && (last[0] == last[1] || matches!(last[0], 'y' | 'i')) {
            term.pop();
        }
        term
    };
    terms(text).into_iter().map(root).collect()
}
