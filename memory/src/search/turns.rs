//! Ranks turns. A turn is judged in its setting: by its own words, its neighbours' and its
//! session's, by its meaning, and by its date if the query names one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::evidence::{SHORTLIST, shortlist};
use super::history::History;
use super::period::Period;
use super::{DOUBTFUL, Found, Hit, Search};
use crate::{Corpus, Store};

/// The least similarity of a turn that has no word of the query. There are many more turns than
/// facts, so chance reaches higher.
const FLOOR: f32 = 0.25;
const WORDS: f32 = 0.8;
/// A fact was kept on purpose, so it comes before a turn that matches as well.
const TURN: f32 = 0.7;
const DATE: f32 = 0.5;
/// For each better hit of the same session, so that one session does not fill the page.
const REPEAT: f32 = 0.9;
const LEAST_FOR_A_REPEAT: f32 = 0.6;

impl Store {
    pub(super) fn turn_hits(&self, search: &Search) -> Result<Vec<Hit>> {
        let (mut hits, mut said) = (Vec::new(), HashSet::new());
        for (score, seq) in self.rank_turns(search)? {
            let Some(mut turn) = self.turn_at(seq)? else { continue };
            let text = turn.with_error();
            if said.insert((turn.session.clone(), text.clone())) {
                turn.outdated = self.said_what_is_retired(seq)?;
                let score = TURN
                    * search.refine(score, &text, false)
                    * if turn.outdated { DOUBTFUL } else { 1.0 };
                let project = self.project_name(turn.space)?;
                hits.push(search.hit(Found::Turn(turn), score, project));
            }
        }
        Ok(hits)
    }

    /// Scores and `seq`s, best first.
    fn rank_turns(&self, search: &Search) -> Result<Vec<(f32, i64)>> {
        let history = History::of(self, search.query)?;
        let matches =
            history.matches(&self.holders(Corpus::Turns, &search.phrases, &history.seqs)?);
        let period = Period::named_in(search.query.text, self.now());
        let by_date = |place: usize| {
            1.0 + DATE * period.map_or(0.0, |period| period.fit(history.turns[place].at))
        };
        // A stray word is worth little, and most of the query much.
        let steep = |share: f32| share * share.sqrt();
        let by_words = |place: usize| {
            let session = matches.sessions[history.turns[place].session as usize];
            WORDS * (steep(matches.turns[place]) + steep(session))
        };

        let words = (&matches.coverage[..], |place| by_words(place) * by_date(place));
        let count = search.depth() + SHORTLIST;
        let found = shortlist(
            (Corpus::Turns, &history.seqs),
            words,
            search.meaning.as_ref(),
            [].into_iter(),
            count,
        )?;
        let mut ranked: Vec<_> = found
            .into_iter()
            .filter(|(_, evidence)| evidence.is_a_match(search.floor(FLOOR)))
            .map(|(place, evidence)| {
                ((evidence.likely_similarity().max(0.0) + by_words(place)) * by_date(place), place)
            })
            .collect();
        let sort = |ranked: &mut [(f32, usize)]| {
            let age = |place: usize| (history.turns[place].at, place);
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(age(b.1).cmp(&age(a.1))));
        };
        sort(&mut ranked);
        let mut weights = HashMap::new();
        for (score, place) in &mut ranked {
            let weight = weights.entry(history.turns[*place].session).or_insert(1.0);
            *score *= *weight;
            *weight = (*weight * REPEAT).max(LEAST_FOR_A_REPEAT);
        }
        sort(&mut ranked);
        Ok(ranked
            .iter()
            .take(search.depth())
            .map(|&(score, place)| (score, history.seqs[place]))
            .collect())
    }

    fn said_what_is_retired(&self, turn: i64) -> Result<bool> {
        let said: Vec<String> =
            self.memory
                .rows("SELECT fact FROM sightings WHERE turn = ?", [turn], |row| row.get(0))?;
        let sql = "SELECT 1 FROM versions WHERE fact = ? AND standing = 'current'
                   AND +status = 'retired'";
        said.iter().try_fold(false, |found, fact| Ok(found || self.index.count(sql, [fact])? > 0))
    }
}
