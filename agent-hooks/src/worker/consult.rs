//! The job that sends unsent turns to the model, a stretch at a time.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{Answer, Kept, Session, Store, Unsent};
use crosslore_sources::Transcript;
use jiff::{SignedDuration, Timestamp};

use super::{Glance, Job, Shift};
use crate::config;
use crate::home::Home;
use crate::model::{self, Cause, Failure, Ledger, Model};
use crate::place;
use crate::terminal::{Reported, hint, local_time, plural, say};

pub const JOB: Job = Job { is_due, run };

/// Older turns are not sent, so that a long outage does not end in a large bill.
const OLDEST: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A longer wait is left to a later hook's worker.
const LONGEST_NAP: Duration = Duration::from_secs(5);
const EXHIBIT_BYTES: u64 = 1 << 20;

enum Next {
    Call(Box<Call>),
    /// Why no call is made.
    Rest(&'static str),
    /// After a failure.
    Wait(String),
}

struct Call {
    model: Model,
    unsent: Unsent,
    ledger: Ledger,
}

fn is_due(glance: &Glance) -> Result<bool> {
    Ok(matches!(next(glance, false)?, Next::Call(_)))
}

fn next(glance: &Glance, ignores_backoff: bool) -> Result<Next> {
    let Glance { home, config, .. } = glance;
    let Some(since) = model::opted_in_at(home, config)? else {
        return Ok(Next::Rest("No language model is on; `crosslore config` lists the providers."));
    };
    let cap = config.number(&config::MODEL_DAILY_TOKENS);
    let tokens = config.number(&config::MODEL_INPUT_TOKENS).min(cap);
    let since = since.max(Timestamp::now() - OLDEST);
    let unsent = glance.store()?.map(|store| store.unsent(since, tokens, place::of));
    let Some(unsent) = unsent.transpose()?.flatten() else {
        return Ok(Next::Rest("Nothing is left to send."));
    };
    let (model, ledger) = (Model::configured(config)?, Ledger::load(home));
    Ok(match ledger.setback(&model) {
        Some(setback) if setback.holds() && !ignores_backoff => Next::Wait(format!(
            "Waiting until {} (`--retry` does not wait): {}",
            local_time(setback.until),
            setback.problem
        )),
        _ if ledger.tokens.saturating_add(unsent.request.tokens()) > cap => {
            Next::Rest("Today's model_daily_tokens are spent; the rest waits for tomorrow.")
        }
        _ => Next::Call(Box::new(Call { model, unsent, ledger })),
    })
}

fn run(home: &Home, shift: &Shift) -> Result<()> {
    let mut ignores_backoff = shift.ignores_backoff;
    while Instant::now() < shift.deadline {
        // The settings are read anew for each call, so turning the model off stops a running worker.
        let glance = Glance { store: home.store()?.into(), ..Glance::at(home) };
        match next(&glance, std::mem::take(&mut ignores_backoff))? {
            Next::Call(call) => call.make(home)?,
            Next::Rest(reason) => {
                say!("{reason}");
                return Ok(());
            }
            Next::Wait(reason) => {
                hint!("{reason}");
                return Err(Reported.into());
            }
        }
    }
    say!("The time is up; the rest waits for the next run.");
    Ok(())
}

impl Call {
    fn make(self, home: &Home) -> Result<()> {
        let Self { model, unsent, mut ledger } = self;
        // Written down first, so that a call is counted even if we die in it.
        let (calls, tokens) = (ledger.calls, ledger.tokens);
        (ledger.calls, ledger.tokens) = (calls + 1, tokens + unsent.request.tokens());
        ledger.save(home)?;
        let answer = model.ask(&unsent.request).and_then(|completion| {
            ledger.tokens =
                completion.tokens.map_or(ledger.tokens, |used| tokens.saturating_add(used));
            Answer::parse(&completion.text).map_err(|error| Failure::bad_answer(error.to_string()))
        });
        let session =
            format!("{} session {} in {}", unsent.agent, unsent.session, unsent.project.name);
        let failure = match answer {
            Ok(answer) => {
                ledger.clear_setback();
                let store = home.store()?;
                let mut kept = store.keep_answer(&unsent, &answer)?;
                ledger.save(home)?;
                try_findings(&store, &unsent, &mut kept)?;
                say!(
                    "{session}: {}, {} tokens",
                    plural(kept.facts.len(), "fact"),
                    ledger.tokens - tokens
                );
                return print(&kept);
            }
            Err(failure) => failure,
        };

        let is_bad_answer = failure.cause == Cause::BadAnswer;
        if !is_bad_answer {
            (ledger.calls, ledger.tokens) = (calls, tokens);
            home.store()?.note_failed_call(&unsent)?;
        }
        let wait = ledger.note_failure(&model, &failure);
        ledger.save(home)?;
        let is_given_up = is_bad_answer && home.store()?.note_bad_answer(&unsent)?;
        say!("{session}: {}{}", failure.problem.what, if is_given_up { "; given up" } else { "" });
        if !is_bad_answer && wait <= LONGEST_NAP {
            thread::sleep(wait);
        }
        Ok(())
    }
}

/// Checks what rests on the agent's word against what the agent read, as a stop hook does with its
/// saves. The session may be over, so no hook can be counted on.
fn try_findings(store: &Store, unsent: &Unsent, kept: &mut Kept) -> Result<()> {
    let Unsent { project, agent, session, transcript: path, .. } = unsent;
    let trial = store.open_trial(project, Session { agent, id: session })?;
    let Some(mut trial) = trial.filter(|_| !kept.on_agents_word.is_empty()) else { return Ok(()) };
    trial.narrow_to(&kept.on_agents_word);
    let transcript =
        Transcript { agent: agent.clone(), session: session.clone(), path: path.clone() };
    loop {
        let more = transcript.exhibits(trial.cursor(), EXHIBIT_BYTES)?;
        trial.hear(&more.exhibits, more.cursor);
        if more.finished {
            break;
        }
    }
    for judged in store.close_trial(project, trial, true, true)?.facts {
        kept.facts.retain(|fact| fact.id != judged.id);
        kept.facts.push(judged);
    }
    Ok(())
}

fn print(kept: &Kept) -> Result<()> {
    for fact in &kept.facts {
        say!("  {} {} ({}): {}", fact.status, fact.id, fact.trust, fact.sentence());
    }
    for dropped in &kept.dropped {
        say!("  dropped ({}): {}", dropped.reason, dropped.text);
    }
    Ok(())
}
