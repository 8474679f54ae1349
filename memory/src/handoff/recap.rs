//! What the person has said in a session, told to it again after compaction.
//!
//! All of it, if it fits. Otherwise the sentences that restrict the work come first, since a summary
//! keeps the goal and loses those.

use anyhow::Result;

use crate::briefing::defuse;
use crate::history::{Said, is_request, mark_gaps};
use crate::text::{List, clip, sentences};
use crate::{Project, Session, Store};

const HEADING: &str = "\nWhat the user has said in this session, oldest first. It still holds, unless \
                       a later line changes it.\n";
const MAX_TURNS: u32 = 400;
const MAX_FORKS: usize = 8;
const MAX_SENTENCE_BYTES: usize = 800;
/// A prompt this short may mean nothing without the question that it answers.
const MAX_ANSWER_BYTES: usize = 80;
const MAX_QUESTION_BYTES: usize = 200;
/// For a line's dash and end, a gap's mark, and the count of what is left out.
const SENTENCE_OVERHEAD: usize = 8;
const FOOTER_BYTES: usize = 90;
const BANS: List = List(
    "alone avoid cannot dont forbidden limits mustnt never only shouldnt stop unchanged untouched \
     without",
);
const DEMANDS: List = List(
    "actually always ask before cant careful ensure except has have important instead keep leave \
     must need needs no not prefer rather remember should stay stick sure unless until use",
);
const FOREIGN_BANS: &[&str] = &[
    "do not",
    "不要",
    "不能",
    "别",
    "禁止",
    "必须",
    "只",
    "ないで",
    "必ず",
    "마세요",
    "말고",
    "nicht ",
    "kein",
    "nunca",
    "jamais",
    " pas ",
    "не ",
    "только",
];

struct Sentence {
    turn: usize,
    text: String,
    /// The lowest is told first.
    rank: u8,
    is_told: bool,
}

impl Store {
    pub(crate) fn recap(
        &self,
        project: &Project,
        session: Session,
        max_bytes: usize,
    ) -> Result<String> {
        let mut turns = Vec::new();
        for said in self.all_said(session)? {
            let text = self.still_true(project, &said)?;
            match self.question_before(&said)? {
                Some(question) => turns.push(format!("{text} (asked \"{question}\")")),
                None if is_request(&text) || text.contains(char::is_numeric) => turns.push(text),
                None => {}
            }
        }
        let whole = |turn: &String| format!("- {}\n", defuse(turn).replace('\n', "\n  "));
        let all: String = turns.iter().map(whole).collect();
        if !all.is_empty() && HEADING.len() + all.len() <= max_bytes {
            return Ok(format!("{HEADING}{all}"));
        }
        let mut sentences = ranked(&turns);
        let mut order: Vec<_> = sentences.iter_mut().rev().collect();
        order.sort_by_key(|sentence| sentence.rank);
        let mut room = max_bytes.saturating_sub(HEADING.len() + FOOTER_BYTES);
        for sentence in order {
            if let Some(left) = room.checked_sub(sentence.text.len() + SENTENCE_OVERHEAD) {
                (room, sentence.is_told) = (left, true);
            }
        }
        let lines: String = sentences.chunk_by(|a, b| a.turn == b.turn).filter_map(line).collect();
        Ok(match sentences.iter().filter(|sentence| !sentence.is_told).count() {
            _ if lines.is_empty() => lines,
            0 => format!("{HEADING}{lines}"),
            more => format!(
                "{HEADING}{lines}{more} more of their sentences can be found with memory_search.\n"
            ),
        })
    }

    /// The agent's question, if `said` is a short answer to one.
    fn question_before(&self, said: &Said) -> Result<Option<String>> {
        if said.text.len() > MAX_ANSWER_BYTES {
            return Ok(None);
        }
        let sql = "SELECT iif(role = 'reply', text, '') FROM turns WHERE seq < ?1
                   AND session = (SELECT session FROM turns WHERE seq = ?1 AND role = 'prompt')
                   ORDER BY seq DESC LIMIT 1";
        let reply = mark_gaps(&self.memory.value::<String>(sql, [said.seq])?.unwrap_or_default());
        let last = sentences(&reply).pop().map(|range| &reply[range]);
        Ok(last.filter(|it| it.ends_with(['?', '？'])).map(|it| clip(it, MAX_QUESTION_BYTES)))
    }

    /// With what was said before the session was forked off another.
    fn all_said(&self, session: Session) -> Result<Vec<Said>> {
        let sql = "SELECT id, ? FROM sessions WHERE agent = ? AND name = ?";
        let mut stretch: Option<(i64, i64)> =
            self.memory.row(sql, (i64::MAX, session.agent, session.id), |row| row.try_into())?;
        let mut said = Vec::new();
        for _ in 0..MAX_FORKS {
            let Some((row, last)) = stretch else { break };
            let condition = "session = ? AND seq <= ? AND role IN ('prompt', 'answer') ORDER BY seq DESC LIMIT ?";
            said.extend(self.persons_turns(condition, (row, last, MAX_TURNS))?);
            let sql = "SELECT session, seq FROM sessions JOIN turns ON seq = forked_after
                       WHERE sessions.id = ?";
            stretch = self.memory.row(sql, [row], |row| row.try_into())?;
        }
        said.sort_by_key(|said| said.seq);
        said.dedup_by_key(|said| said.seq);
        Ok(said)
    }
}

/// Each sentence at its last telling.
fn ranked(turns: &[String]) -> Vec<Sentence> {
    let mut all: Vec<Sentence> = Vec::new();
    for (turn, text) in turns.iter().enumerate() {
        let worded = sentences(text).into_iter().map(|sentence| &text[sentence]);
        for (place, sentence) in worded.filter(|it| it.contains(char::is_alphanumeric)).enumerate()
        {
            let text = defuse(&clip(sentence, MAX_SENTENCE_BYTES));
            let is_outer = turn == 0 || turn + 1 == turns.len();
            let rank = if is_outer && place < 2 { 0 } else { rank(&text, is_outer) };
            all.push(Sentence { turn, text, rank, is_told: false });
        }
    }
    let mut told = std::collections::HashSet::new();
    all.reverse();
    all.retain(|sentence| told.insert(sentence.text.clone()));
    all.reverse();
    all
}

fn rank(sentence: &str, is_outer: bool) -> u8 {
    let lower_case = sentence.to_lowercase().replace(['\'', '’'], "");
    let has =
        |list: List| lower_case.split(|c: char| !c.is_alphanumeric()).any(|word| list.has(word));
    match () {
        () if sentence.ends_with(['?', '？']) && !is_outer => 4,
        () if has(BANS) || FOREIGN_BANS.iter().any(|ban| lower_case.contains(ban)) => 1,
        () if has(DEMANDS) || is_outer => 2,
        () => 3,
    }
}

fn line(turn: &[Sentence]) -> Option<String> {
    let mut parts: Vec<_> =
        turn.iter().map(|it| if it.is_told { &*it.text } else { "[…]" }).collect();
    parts.dedup();
    turn.iter().any(|sentence| sentence.is_told).then(|| format!("- {}\n", parts.join(" ")))
}
