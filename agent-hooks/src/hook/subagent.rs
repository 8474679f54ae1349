//! A subagent's start: gives it the best few facts, since it inherits no briefing.

use std::time::Duration;

use anyhow::Result;
use crosslore_memory::{BriefingRequest, Occasion};

use super::call::Call;
use super::reply::Reply;
use super::voice;
use crate::config::{self, Config};
use crate::{instructions, rules};

const PATIENCE: Duration = Duration::from_millis(200);
const MAX_TOKENS: usize = 350;

pub fn run(call: &Call) -> Result<()> {
    let config = Config::load(call.home);
    if !config.is_on(&config::INJECT) {
        return Ok(());
    }
    let (store, project) = call.open(PATIENCE)?;
    let rules = rules::for_briefing(call.home, &store, &project, Some(call.dialect.agent));
    let request = BriefingRequest {
        tokens: config.number(&config::BRIEFING_TOKENS).min(MAX_TOKENS),
        instructions: &instructions::text(&call.place, call.dialect.instructions),
        rules: &rules.own,
        team_rules: &rules.team,
        agent: Some(call.dialect.agent),
        occasion: Occasion::Subagent,
        ..Default::default()
    };
    voice::say(Reply::to_model(store.briefing(&project, &request)?.text));
    Ok(())
}
