//! A parcel's messages, as turns.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::copies::MARK;
use super::facts::is_too_long;
use super::passages::cut;
use super::{Delivery, Imported, Message, Parcel};
use crate::capture::{NewTurn, sightings};
use crate::id::record_id;
use crate::{Reception, Role, Session, Status, Store, Trust, extract};

pub(super) fn prepare(parcel: &Parcel, now: Timestamp) -> Vec<NewTurn> {
    let long = parcel.memories.iter().filter(|memory| memory.is_live && is_too_long(memory));
    let notes = long.map(|memory| {
        // Known by its words, since its parcel's id may be of a file that was copied.
        let note = Message::new(Role::Note, memory.at, memory.sentence());
        Message { key: Some(memory.sentence()), ..note }
    });
    let (notes, mut repeats, mut turns) = (notes.collect::<Vec<_>>(), HashMap::new(), Vec::new());
    let messages: Vec<_> = parcel.messages.iter().chain(&notes).collect();
    for (message, texts) in cut(&messages) {
        let is_spoken = matches!(message.role, Role::Prompt | Role::Reply);
        for (place, piece) in texts.into_iter().enumerate() {
            let key = match &message.key {
                Some(key) => format!("{key}\n{place}"),
                // Two exports of one chat differ in markup and spacing.
                None => {
                    let words = piece.replace(|c: char| is_spoken && !c.is_alphanumeric(), "");
                    let key =
                        format!("{}\n{}\n{:?}\n{words}", parcel.id, message.role, message.page);
                    let count = repeats.entry(record_id("", &key)).or_insert(0);
                    *count += 1;
                    format!("{key}\n{count}")
                }
            };
            let may_state = parcel.yields_facts && message.role == Role::Prompt && place == 0;
            let mut drafts =
                if may_state { extract(&piece, Reception::WorkedOn) } else { Vec::new() };
            drafts.iter_mut().for_each(|draft| draft.status = Status::Candidate);
            turns.push(NewTurn {
                id: record_id(&parcel.source, &key) + if parcel.is_copy { MARK } else { "" },
                role: message.role,
                at: message.at.min(now),
                error: None,
                page: message.page,
                sightings: sightings(&piece, drafts, Trust::Imported),
                text: piece,
                reception: None,
            });
        }
    }
    turns
}

impl Store {
    pub(super) fn import_turns(
        &self,
        Delivery { parcel, project }: &Delivery,
        row: i64,
        turns: &[NewTurn],
        imported: &mut Imported,
    ) -> Result<()> {
        let had_turns = self.index_title_again(row)?;
        if parcel.is_whole {
            let kept: HashSet<_> = turns.iter().map(|turn| &turn.id).collect();
            let sql = "SELECT seq, id FROM turns WHERE session = ?";
            for (seq, id) in self.memory.rows::<(i64, String)>(sql, [row], |row| row.try_into())? {
                if !kept.contains(&id) {
                    self.drop_turns("seq = ?", seq)?;
                }
            }
        }
        let session = Session { agent: &parcel.source, id: &parcel.session() };
        let first = turns.first();
        let (turns, replaced) = self.merge_copies(parcel, row, turns)?;
        let kept = turns.into_iter().filter(|turn| project.keeps_what_was_said_at(turn.at));
        for turn in self.without_forgotten(project, kept.cloned().collect())? {
            let Some(seq) = self.insert_turn(row, &turn)? else {
                self.take_from_group(parcel, row, &turn)?;
                continue;
            };
            imported.turns += 1;
            for sighting in &turn.sightings {
                let fact = self.learn(project, session, (seq, turn.at), sighting)?;
                imported.facts += usize::from(fact.is_some());
            }
        }
        imported.turns = imported.turns.saturating_sub(replaced);
        if had_turns {
            self.index_title_again(row)?;
        }
        first.map_or(Ok(()), |first| self.check_group_title(parcel, row, first))
    }
}
