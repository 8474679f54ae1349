//! Session start: catches up other sessions, and briefs.

use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{Briefing, BriefingRequest, Fault, Occasion, Pace, Project, Store};
use jiff::Timestamp;

use super::call::Call;
use super::reply::Reply;
use super::{notice, voice};
use crate::config::{self, Config};
use crate::importing::Look;
use crate::reading::{self, Reading};
use crate::team::Membership;
use crate::{briefing, instructions, rules, team, worker};

/// How long to wait for a lock. A start may wait twice, and still has its briefing to print.
const PATIENCE: Duration = Duration::from_millis(200);
/// How far a pull may run past the time for reading.
const PULL_OVERTIME: Duration = Duration::from_millis(200);

/// `source` says why the session starts.
pub fn run(call: &Call, source: Option<&str>) -> Result<()> {
    let config = Config::load(call.home);
    // It is said if nothing better is.
    voice::prepare(reply(call, &config, &Briefing::default(), &Reading::default(), None));
    let whole = call.open(PATIENCE).and_then(|(store, project)| {
        Ok((tell(call, &config, source, (&store, &project), true)?, store, project))
    });
    let error = match whole {
        Ok((briefing, store, project)) => {
            note_told(call, &config, source, (&store, &project), &briefing)?;
            call.spare_store.set(Some(store));
            return Ok(());
        }
        Err(error) => error,
    };
    if Fault::of(&error) == Some(Fault::Damaged) && config.is_on(&config::NOTICES) {
        let notice = notice::line([Some(notice::DAMAGED.into())]);
        voice::say(Reply { notice, ..Reply::SILENCE });
    }
    // The index is behind, and there is no time or no room to bring it level.
    let Some(Fault::Indexing | Fault::Full | Fault::Locked) = Fault::of(&error) else {
        return Err(error);
    };
    call.state.note_failure(call.dialect.agent, false, &error);
    let (store, project) =
        Store::stand_in(call.home.folder(), Pace::Hook(PATIENCE), Timestamp::now, &call.place)?;
    let briefing = tell(call, &config, source, (&store, &project), false)?;
    note_told(call, &config, source, (&store, &project), &briefing)
}

fn note_told(
    call: &Call,
    config: &Config,
    source: Option<&str>,
    (store, project): (&Store, &Project),
    briefing: &Briefing,
) -> Result<()> {
    if briefing.handoff.as_ref().is_some_and(|handoff| handoff.vetting.is_some()) {
        worker::vet::request(call.home, &call.place);
    }
    let Some(session) = call.session().filter(|_| config.is_on(&config::INJECT)) else {
        return Ok(());
    };
    if let Some(parent) = earlier_session(call, source).filter(|parent| parent != session.id) {
        store.mark_forked(project, session, call.session_called(&parent))?;
    }
    store.mark_briefed(project, session, briefing)
}

/// A store that is not whole only stands in for one, and must take in nothing.
fn tell(
    call: &Call,
    config: &Config,
    source: Option<&str>,
    (store, project): (&Store, &Project),
    is_whole: bool,
) -> Result<Briefing> {
    let membership = Membership::of(call.home, store, project).unwrap_or_default();
    let word = |briefing: &Briefing, news: &Reading| {
        reply(call, config, briefing, news, membership.as_ref())
    };
    let earlier = earlier_session(call, source);
    let is_compacted = source == Some("compact");
    let rules = rules::for_briefing(call.home, store, project, Some(call.dialect.agent));
    let request = BriefingRequest {
        occasion: if is_compacted { Occasion::Compaction } else { Occasion::Start },
        agent: Some(call.dialect.agent),
        session: call.session(),
        rules: &rules.own,
        team_rules: &rules.team,
        tokens: config.number(&config::BRIEFING_TOKENS),
        instructions: &instructions::text(&call.place, call.dialect.instructions),
        continues: earlier.as_deref().map(|id| call.session_called(id)),
        drops_repeats: call.dialect.drops_repeats,
    };
    let is_wanted = config.is_on(&config::INJECT);
    let brief =
        || if is_wanted { store.briefing(project, &request) } else { Ok(Briefing::default()) };

    // Briefed first, so that no backlog can cost the session what is known already.
    let mut briefing = brief()?;
    let mut said = word(&briefing, &Reading::default());
    voice::begin_capture(said.clone());
    let mut news = Reading::default();
    if is_whole {
        news = reading::catch_up(call.state, store, project, Some(call.deadline));
        news.has_changes |= call.arrivals(store, project, Look::Glance).take(config);
    }
    let (before, latest) = (Instant::now(), call.deadline + PULL_OVERTIME);
    let has_pulled =
        is_whole && !project.is_paused() && team::pull_if_old(call.home, store, project, latest);
    // A slow server does not cost the briefing its check.
    let deadline = latest.min(call.deadline + before.elapsed());
    if news.has_changes || has_pulled {
        briefing = brief()?;
        said = word(&briefing, &news);
    }
    if let Ok(Some(fuller)) = briefing::check(store, project, &request, &briefing, Some(deadline)) {
        briefing = fuller;
        said = word(&briefing, &news);
    }
    voice::say(if project.is_paused() { Reply::SILENCE } else { said });
    Ok(briefing)
}

fn reply(
    call: &Call,
    config: &Config,
    briefing: &Briefing,
    news: &Reading,
    membership: Option<&Membership>,
) -> Reply {
    let notice = notice::line([
        notice::briefed(briefing, call.payload.session.as_deref()),
        notice::news(news),
        notice::failing(&call.state.health()),
        membership.and_then(|membership| notice::shut_out(call.home, membership)),
    ]);
    let notice = notice.filter(|_| config.is_on(&config::NOTICES));
    Reply { context: briefing.text.clone(), notice }
}

/// The session whose briefing this one still has in its context.
fn earlier_session(call: &Call, source: Option<&str>) -> Option<String> {
    match source? {
        "resume" => call.payload.session.clone(),
        "fork" => {
            crosslore_sources::discover(&call.transcript.as_ref()?.path)
                .ok()?
                .found
                .pop()?
                .forked_from
        }
        _ => None,
    }
}
