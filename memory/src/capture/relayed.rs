//! Prompts that a program relays, with no transcript behind them.

use super::earlier::Earlier;
use super::prepare::{NewTurn, reception, statements, storable_prompt};
use super::secrets::Secrets;
use crate::extract::points_back;
use crate::{Act, Reception, Record, Role, Session};

/// The prompts of `records`. Nothing is adopted from a reply, since no check could tell where its
/// words came from. A prompt with no reply was sent to be remembered, so it counts as acknowledged.
pub(crate) fn relayed_prompts(session: Session, records: &[Record]) -> Vec<NewTurn> {
    let mut secrets = Secrets::default();
    let records: Vec<_> = records.iter().map(|record| secrets.hide(session, record)).collect();
    let records: Vec<&Record> = records.iter().map(AsRef::as_ref).collect();
    let prompts = records.iter().enumerate().filter_map(|(index, record)| {
        let Act::Prompt(text) = &record.act else { return None };
        let text = storable_prompt(text);
        let reception = match reception(&records[index + 1..], None) {
            Reception::Unknown => Reception::Acknowledged,
            known => known,
        };
        Some(NewTurn {
            id: record.key.clone(),
            role: Role::Prompt,
            at: record.at,
            sightings: statements(
                &text,
                reception,
                points_back(&text).then_some((&records[..index], &Earlier::default())),
            ),
            text,
            error: None,
            page: None,
            reception: Some(reception),
        })
    });
    prompts.collect()
}
