//! The one line that the person sees.

use crosslore_memory::{Briefing, Fact, Recall, Status, Warning};

use crate::home::Home;
use crate::reading::Reading;
use crate::state::Health;
use crate::team::{Attempt, Membership};
use crate::terminal::plural;

/// One failure is usually a lock that passes.
const FAILURES_WORTH_TELLING: usize = 3;
const MAX_QUOTED_CHARS: usize = 70;
const MAX_IDS: usize = 5;

pub const DAMAGED: &str = "the store is damaged, so nothing was briefed; run `crosslore doctor`";

pub fn line(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("crosslore: {}", parts.join("; ")))
}

pub fn briefed(briefing: &Briefing, own: Option<&str>) -> Option<String> {
    let facts = (!briefing.facts.is_empty()).then(|| plural(briefing.facts.len(), "fact"));
    let handoff = briefing.handoff.as_ref().filter(|handoff| Some(&*handoff.session) != own);
    both(facts, handoff.map(|handoff| format!("where {} left off", handoff.agent)))
}

pub fn overlap(warning: &Warning) -> Option<String> {
    let (path, agent) = warning.first.as_ref()?;
    Some(format!("another session, of {agent}, is changing {} too", path.escape_debug()))
}

pub fn recalled(recall: &Recall) -> Option<String> {
    let facts = (!recall.facts.is_empty()).then(|| plural(recall.facts.len(), "fact"));
    let error = recall.knows_error.then(|| "an earlier session with this error".to_owned());
    both(facts, error).map(|things| format!("recalled {things}"))
}

fn both(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first} and {second}"))
}

/// Candidates go unmentioned, since no agent is told of them.
pub fn news(reading: &Reading) -> Option<String> {
    let with_status =
        |status| reading.facts.iter().filter(|fact| fact.status == status).collect::<Vec<_>>();
    let (saved, replaced): (_, Vec<_>) =
        (with_status(Status::Active), reading.replaced.iter().collect());
    let parts = [
        mention("saved", &saved, "forget"),
        mention(
            "undid the agent's deletion of",
            &reading.restored.iter().collect::<Vec<_>>(),
            "retire",
        ),
        mention("retired", &replaced, "retire --undo"),
        Some(with_status(Status::Quarantined).len()).filter(|&count| count > 0).map(|count| {
            format!(
                "quarantined {} that came from a file, page or tool (see: crosslore review)",
                plural(count, "save")
            )
        }),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|news| !news.is_empty())
}

fn mention(verb: &str, facts: &[&Fact], undo: &str) -> Option<String> {
    let ids: Vec<_> = facts.iter().map(|fact| fact.id.as_str()).collect();
    Some(match facts {
        [] => return None,
        [fact] => {
            let words = fact.text.split_whitespace().collect::<Vec<_>>().join(" ");
            let quoted: String = words.chars().take(MAX_QUOTED_CHARS).collect();
            let cut = if quoted.len() < words.len() { "…" } else { "" };
            format!("{verb} \"{quoted}{cut}\" (undo: crosslore {undo} {})", fact.id)
        }
        _ if ids.len() <= MAX_IDS => {
            format!("{verb} {} facts (undo: crosslore {undo} {})", ids.len(), ids.join(" "))
        }
        _ => format!(
            "{verb} {} facts (see: crosslore list --status all; undo: crosslore {undo} ID)",
            ids.len()
        ),
    })
}

pub fn failing(health: &Health) -> Option<String> {
    let count = health.failed_captures().len();
    (count >= FAILURES_WORTH_TELLING)
        .then(|| format!("capture has failed {count} times in a row; run `crosslore doctor`"))
}

/// To be offline passes by itself, but a key that is refused stays so, as does a hold.
pub fn shut_out(home: &Home, membership: &Membership) -> Option<String> {
    let (server, attempt) = (&membership.server, Attempt::last(home, membership));
    if attempt.is_held {
        return Some("nothing is sent to the team; `crosslore sync` says why".into());
    }
    attempt.is_shut_out.then(|| {
        format!("the team's server refuses your key; run `crosslore join {server}` with a new one")
    })
}
