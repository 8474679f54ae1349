//! The model as `status` and `doctor` show it. Neither calls it.

use serde::Serialize;

use super::{Ledger, Model, Problem, chosen};
use crate::config::{self, Config};
use crate::home::Home;
use crate::terminal::{local_time, plural};

/// In tokens: the instructions, and a short turn.
const SMALLEST_CALL: usize = 450;

#[derive(Serialize)]
pub struct Report {
    provider: String,
    title: Option<String>,
    calls_today: usize,
    tokens_today: usize,
    daily_tokens: usize,
    /// What the settings lack, or how the last call failed.
    pub problem: Option<Problem>,
}

impl Report {
    /// Nothing, if no model is on.
    pub fn of(home: &Home) -> Option<Self> {
        let config = Config::load(home);
        let provider = chosen(&config)?.into();
        let (model, ledger) = (Model::configured(&config), Ledger::load(home));
        let problem = match &model {
            Ok(model) => ledger.setback(model).map(|setback| {
                let Problem { what, fix } = setback.problem.clone();
                let (at, until) = (local_time(setback.at), local_time(setback.until));
                let wait =
                    if setback.holds() { format!(", waiting until {until}") } else { "".into() };
                Problem { what: format!("failed at {at}{wait}: {what}"), fix }
            }),
            Err(problem) => Some(problem.clone()),
        };
        Some(Self {
            provider,
            title: model.ok().as_ref().map(Model::title),
            calls_today: ledger.calls,
            tokens_today: ledger.tokens,
            daily_tokens: config.number(&config::MODEL_DAILY_TOKENS),
            problem,
        })
    }

    pub fn summary(&self) -> String {
        let Self { provider, title, tokens_today, daily_tokens, .. } = self;
        let title = title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
        let calls = plural(self.calls_today, "call");
        let is_spent = *tokens_today > 0 && tokens_today + SMALLEST_CALL > *daily_tokens;
        let rest = if is_spent { "; the rest waits for tomorrow" } else { "" };
        format!("{provider}{title}; today {calls}, {tokens_today} of {daily_tokens} tokens{rest}")
    }
}
