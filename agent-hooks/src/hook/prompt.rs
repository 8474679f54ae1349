//! A prompt: asks the running agent about what the extractor is unsure of.

use std::time::Duration;

use anyhow::Result;
use crosslore_memory::{Reception, Status, drafts_in};
use crosslore_sources::typed_in;

use super::call::Call;
use super::voice;
use crate::config::{self, Config};

/// The person is waiting.
const PATIENCE: Duration = Duration::from_millis(50);
const HINT: &str = "<crosslore-hint>If this prompt states a fact that will still matter in later sessions, call \
                    memory_save with it, in the user's words. Otherwise ignore this line.</crosslore-hint>";

pub fn run(call: &Call) -> Result<()> {
    let mut candidates = drafts_in(
        &typed_in(call.payload.prompt.as_deref().unwrap_or_default()),
        Reception::WorkedOn,
    );
    candidates.retain(|draft| draft.status == Status::Candidate);
    let Some(session) = call.session().filter(|_| !candidates.is_empty()) else { return Ok(()) };
    if Config::load(call.home).is_on(&config::INJECT) {
        let (store, project) = call.open(PATIENCE)?;
        if store.take_hint(&project, session, &candidates)? {
            voice::print(call.dialect.output(Some(("UserPromptSubmit", HINT)), None));
        }
    }
    Ok(())
}
