//! The worker: a short-lived process for what a hook has no time for.
//!
//! Its work is a query, so nothing is lost if it dies. One runs at a time, under a file lock. A
//! hook that finds the lock taken starts none, because the holder looks for work again after
//! letting go.

mod consult;
mod detach;
pub mod embed;
mod errands;
mod index;
pub mod judge;
pub mod prune;
pub mod symbols;
mod sync;
pub mod vet;

use std::cell::OnceCell;
use std::time::{Duration, Instant};
use std::{env, process, thread};

use anyhow::{Context, Result, anyhow, ensure};
use crosslore_memory::{Pace, Store};
use jiff::Timestamp;

#[cfg(windows)]
pub use detach::NO_WINDOW;

use crate::config::Config;
use crate::home::Home;
use crate::state::State;
use crate::terminal::{Reported, describe, hint};

const LOCK: &str = "worker";
/// The judge comes before sync, since it may take back what a hook has just saved.
const JOBS: &[Job] = &[
    index::JOB,
    vet::JOB,
    judge::JOB,
    sync::JOB,
    symbols::JOB,
    consult::JOB,
    prune::JOB,
    embed::JOB,
];
/// No new piece of work is begun after this.
const WORKING_TIME: Duration = Duration::from_secs(5 * 60);
/// After this a long job gives the others a turn.
const SLICE: Duration = Duration::from_secs(20);
/// Past the working time and the slowest call that can follow it.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

struct Job {
    /// Whether `run` would do anything now. Hooks ask, so it is quick.
    is_due: fn(&Glance) -> Result<bool>,
    /// Works until nothing is due or the time is up, and prints what it does.
    run: fn(&Home, &Shift) -> Result<()>,
}

/// The terms of one run.
struct Shift {
    deadline: Instant,
    ignores_backoff: bool,
}

impl Shift {
    fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    fn end_of_slice(&self) -> Instant {
        self.deadline.min(Instant::now() + SLICE)
    }
}

/// What the jobs look at to tell whether they are due.
struct Glance<'a> {
    home: &'a Home,
    config: Config,
    store: OnceCell<Store>,
}

impl<'a> Glance<'a> {
    fn at(home: &'a Home) -> Self {
        Self { home, config: Config::load(home), store: OnceCell::new() }
    }

    /// The store, if there is one yet. A hook may be asking, so it hardly waits for a lock.
    fn store(&self) -> Result<Option<&Store>> {
        if self.store.get().is_none() && Store::file(self.home.folder()).exists() {
            let pace = Pace::Hook(Duration::from_millis(50));
            let _ = self.store.set(Store::open(self.home.folder(), pace, Timestamp::now)?);
        }
        Ok(self.store.get())
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Do not wait out an earlier failure
    #[arg(long)]
    retry: bool,
    #[arg(long, hide = true)]
    background: bool,
}

/// Starts a worker, if there is work and none is running.
pub fn wake(home: &Home) -> Result<()> {
    wake_with(home, None)
}

/// For a caller that has the store open, and is done with it.
pub fn wake_with(home: &Home, store: Option<Store>) -> Result<()> {
    let glance =
        Glance { store: store.map(OnceCell::from).unwrap_or_default(), ..Glance::at(home) };
    // The jobs are asked in any case: that is how they learn that a setting was turned off.
    if !has_work(glance)? || is_turned_off() || State::try_lock(home, LOCK)?.is_none() {
        return Ok(());
    }
    detach::start(home).context("could not start the worker")
}

/// For a change that no hook follows. If no worker starts, the next hook starts one.
pub fn wake_for_sync(home: &Home) {
    if (sync::JOB.is_due)(&Glance::at(home)).unwrap_or(false) {
        let _ = wake(home);
    }
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let state = State::of(home);
    if arguments.background {
        detach::lower_priority();
    }
    let mut lock = State::try_lock(home, LOCK)?;
    if lock.is_none() && !arguments.background {
        hint!("Waiting for the worker that is running.");
        lock = Some(State::lock(home, LOCK)?);
    }
    end_in_time(state.clone());
    let mut shift =
        Shift { deadline: Instant::now() + WORKING_TIME, ignores_backoff: arguments.retry };
    while let Some(held) = lock.take() {
        // A job that fails does not hold up the others.
        let errors: Vec<_> = JOBS.iter().filter_map(|job| (job.run)(home, &shift).err()).collect();
        drop(held);
        for error in errors.iter().filter(|error| !error.is::<Reported>()) {
            hint!("crosslore: {}", describe(error));
            state.note_failure("worker", false, error);
        }
        ensure!(errors.is_empty(), Reported);
        shift.ignores_backoff = false;
        if shift.has_time() && has_work(Glance::at(home))? {
            lock = State::try_lock(home, LOCK)?;
        }
    }
    Ok(())
}

fn is_turned_off() -> bool {
    env::var("CROSSLORE_WORKER")
        .is_ok_and(|value| ["off", "0", "false"].contains(&value.to_lowercase().as_str()))
}

/// Every job is asked. One that cannot tell is an error only if no other has work.
fn has_work(glance: Glance) -> Result<bool> {
    let answers: Vec<_> = JOBS.iter().map(|job| (job.is_due)(&glance)).collect();
    if answers.iter().any(|answer| matches!(answer, Ok(true))) {
        return Ok(true);
    }
    answers.into_iter().find(Result::is_err).unwrap_or(Ok(false))
}

fn end_in_time(state: State) {
    thread::spawn(move || {
        thread::sleep(LIFETIME);
        state.note_failure("worker", false, &anyhow!("the worker was stuck, and ended itself"));
        process::exit(1)
    });
}
