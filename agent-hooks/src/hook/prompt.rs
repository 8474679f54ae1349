//! A prompt: recalls what bears on it, and asks the running agent about what the extractor is
//! unsure of.

use std::time::Duration;

use anyhow::Result;
use crosslore_memory::{Prompt, Reception, Status, drafts_in};
use crosslore_sources::typed_in;

use super::call::Call;
use super::reply::Reply;
use super::{notice, voice};
use crate::config::{self, Config};
use crate::{encoder, instructions};

/// The person is waiting.
const PATIENCE: Duration = Duration::from_millis(50);
const HINT: &str = "<crosslore-hint>If this prompt states a fact that will still matter in later sessions, call \
                    memory_save with it, in the user's words. Otherwise ignore this line.</crosslore-hint>";

pub fn run(call: &Call) -> Result<()> {
    let config = Config::load(call.home);
    let Some(whole) = call.payload.prompt.as_deref().filter(|_| config.is_on(&config::INJECT))
    else {
        return Ok(());
    };
    let (mut store, project) = call.open(PATIENCE)?;
    // Without it recall goes by words, and `status` says why.
    let _ = encoder::equip(&mut store, call.home, &config);
    let (typed, session) = (&typed_in(whole), call.session());
    let instructions = &|| instructions::text(&call.place, call.dialect.instructions);
    let recall = store.recall(&project, &Prompt { typed, whole, session, instructions })?;

    let mut candidates = drafts_in(typed, Reception::WorkedOn);
    candidates.retain(|draft| draft.status == Status::Candidate);
    let hint = session
        .filter(|_| !candidates.is_empty())
        .map(|session| store.take_hint(&project, session, &candidates));
    let parts = [recall.text.as_str(), if matches!(hint, Some(Ok(true))) { HINT } else { "" }];
    let context = parts.join("\n").trim().into();
    let notice =
        notice::line([notice::recalled(&recall)]).filter(|_| config.is_on(&config::NOTICES));
    voice::say(Reply { context, notice });

    session.map(|session| store.mark_recalled(&project, session, &recall)).transpose()?;
    session.map(|session| store.begin_turn(&project, session, typed)).transpose()?;
    hint.transpose().map(drop)
}
