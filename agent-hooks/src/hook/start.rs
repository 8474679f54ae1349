//! Session start: catches up other sessions, and briefs.

use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{Briefing, BriefingRequest, Occasion};

use super::call::Call;
use super::reply::Reply;
use super::{notice, voice};
use crate::config::{self, Config};
use crate::importing::Look;
use crate::reading::{self, Reading};
use crate::team::Membership;
use crate::{briefing, instructions, rules, team};

/// How long to wait for a lock. A start may wait twice, and still has its briefing to print.
const PATIENCE: Duration = Duration::from_millis(200);
/// How far a pull may run past the time for reading.
const PULL_OVERTIME: Duration = Duration::from_millis(200);

/// `source` says why the session starts.
pub fn run(call: &Call, source: Option<&str>) -> Result<()> {
    let config = Config::load(call.home);
    let apologise = |_: &anyhow::Error| {
        voice::say(reply(call, &config, &Briefing::default(), &Reading::default(), None));
    };
    let (store, project) = call.open(PATIENCE).inspect_err(apologise)?;
    let membership = Membership::of(call.home, &store, &project).unwrap_or_default();
    let tell = |briefing: &Briefing, news: &Reading| {
        reply(call, &config, briefing, news, membership.as_ref())
    };
    let earlier = earlier_session(call, source);
    let is_compacted = source == Some("compact");
    let rules = rules::for_briefing(call.home, &store, &project, Some(call.dialect.agent));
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
    let brief = || {
        if is_wanted {
            store.briefing(&project, &request).inspect_err(apologise)
        } else {
            Ok(Briefing::default())
        }
    };

    // Briefed first, so that no backlog can cost the session what is known already.
    let mut briefing = brief()?;
    let mut said = tell(&briefing, &Reading::default());
    voice::begin_capture(said.clone());
    let news = reading::catch_up(call.state, &store, &project, Some(call.deadline));
    let arrivals = call.arrivals(&store, &project, Look::Glance);
    let has_changes = arrivals.take(&config) || news.has_changes;
    let (before, latest) = (Instant::now(), call.deadline + PULL_OVERTIME);
    let has_pulled = !project.is_paused() && team::pull_if_old(call.home, &store, &project, latest);
    // A slow server does not cost the briefing its check.
    let deadline = latest.min(call.deadline + before.elapsed());
    if has_changes || has_pulled {
        briefing = brief()?;
        said = tell(&briefing, &news);
    }
    if let Ok(Some(fuller)) = briefing::check(&store, &project, &request, &briefing, Some(deadline))
    {
        briefing = fuller;
        said = tell(&briefing, &news);
    }
    voice::say(if project.is_paused() { Reply::SILENCE } else { said });
    let Some(session) = call.session().filter(|_| is_wanted) else { return Ok(()) };
    if let Some(parent) = request.continues.filter(|parent| parent.id != session.id) {
        store.mark_forked(&project, session, parent)?;
    }
    store.mark_briefed(&project, session, &briefing)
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
