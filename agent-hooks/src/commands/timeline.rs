use std::cmp::max_by_key;
use std::num::NonZeroUsize;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;
use console::{Term, style, truncate_str};
use crosslore_memory::{Happening, Moment, Project, Span, Status, Store, Timeline, Trust};
use crosslore_server::parse_since;
use jiff::Timestamp;

use crate::home::{Home, expand_tilde};
use crate::place;
use crate::terminal::{hint, local_time, say, say_json};

const PAGE: usize = 50;
/// Of a prompt, where no terminal gives a width.
const PROMPT_WIDTH: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the sessions, touches and facts of this file or folder, which may be deleted
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Only what came from this agent
    #[arg(long)]
    agent: Option<String>,
    /// Only from this time on: 2026-03-01, an RFC 3339 time, or an age such as 3d or 2w
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Only the latest few [default: 50, or no limit with --json]
    #[arg(long)]
    limit: Option<NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, Arguments { file, agent, since, limit, json }: Arguments) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    let limit = limit.map(NonZeroUsize::get).or((!json).then_some(PAGE));
    let span = Span { path: None, agent: agent.as_deref(), since, limit };
    let Timeline { moments, earlier, .. } = look_up(&store, &project, file.as_deref(), span)?;
    if json {
        return say_json(&moments);
    }
    if earlier > 0 {
        hint!("{earlier} earlier ones are left out; a higher --limit shows more.");
    }
    print(&moments)?;
    match agent.as_deref().map(crosslore_installer::agent) {
        _ if !moments.is_empty() => {}
        Some(Err(unknown)) => hint!("Nothing found: {unknown}"),
        _ if file.is_some() || agent.is_some() || since.is_some() => hint!("Nothing found."),
        _ => hint!("Nothing yet. Work with an agent here, or run `crosslore import`."),
    }
    Ok(())
}

/// The timeline for a file and an agent as people write them.
pub fn look_up(
    store: &Store,
    project: &Project,
    file: Option<&Path>,
    span: Span,
) -> Result<Timeline> {
    let agent = span.agent.map(super::agent_name);
    let from = |folder: &Path| {
        let path =
            file.map(|file| stored_path(store, project, &folder.join(expand_tilde(file.into()))));
        let path = path.transpose()?.filter(|path| !path.is_empty());
        store.timeline(project, &Span { path: path.as_deref(), agent, ..span })
    };
    let here = project.place.folder();
    let found = from(&here)?;
    let is_touch = |moment: &Moment| matches!(moment.what, Happening::Touch { .. });
    if file.is_none_or(|file| here.join(file).exists()) || found.moments.iter().any(is_touch) {
        return Ok(found);
    }
    // The timeline prints paths from the top, and they get pasted back in a subfolder.
    let other = from(&project.place.checkout)?;
    Ok(max_by_key(other, found, |timeline| timeline.moments.len() + timeline.earlier))
}

/// `file` as touches name it: from the top of any checkout of the project, or else in full.
fn stored_path(store: &Store, project: &Project, file: &Path) -> Result<String> {
    let mut plain = PathBuf::new();
    for part in file.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    // A link to a file is a file of its own.
    let name = plain.file_name().filter(|_| !plain.is_dir());
    let folder = name.and(plain.parent()).unwrap_or(&plain);
    let place = place::of_past_session(folder, None, store)?;
    let own = &project.place;
    let whole: PathBuf = place.folder().iter().chain(name).collect();
    let is_sibling = place.root == own.root
        || place.origin.is_some() && place.origin == own.origin
        || !place.checkout.exists() && store.seen_at(&place.checkout)? == Some(true);
    let top = if is_sibling { &place.checkout } else { &own.checkout };
    Ok(whole.strip_prefix(top).unwrap_or(&whole).to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

fn print(moments: &[Moment]) -> Result<()> {
    fn agent(moment: &Moment) -> &str {
        moment.agent.as_deref().unwrap_or("by hand")
    }
    let agents = moments.iter().map(|moment| agent(moment).len()).max().unwrap_or(0);
    let columns = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let room = columns.map_or(PROMPT_WIDTH, |columns| columns.saturating_sub(agents + 24).max(40));
    let mut last_day = String::new();
    for moment in moments {
        let time = local_time(moment.at);
        let (day, time) = time.split_once(' ').unwrap_or_default();
        if day != last_day {
            say!("{}{}", if last_day.is_empty() { "" } else { "\n" }, style(day).bold());
            last_day = day.into();
        }
        let (what, text) = describe(&moment.what, room);
        say!(
            "  {}  {:<agents$}  {what:<11}  {text}",
            style(time).dim(),
            style(agent(moment)).cyan()
        );
    }
    Ok(())
}

/// A word for what happened, and the rest of its line. Only prompts are cut to fit `room`.
fn describe(what: &Happening, room: usize) -> (&'static str, String) {
    let line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let fitted = |prompt: &str, beside: &str| {
        truncate_str(&line(prompt), room.saturating_sub(beside.len()).max(20), "…").into_owned()
    };
    match what {
        Happening::Session { goal, branch, .. } => {
            let branch = branch.as_ref().map(|name| format!("  [{name}]")).unwrap_or_default();
            let goal = fitted(goal.as_deref().unwrap_or("(no prompt)"), &branch);
            ("session", format!("{}{}", style(goal).bold(), style(branch).dim()))
        }
        Happening::Fact { id, text, why, kind, status, trust } => {
            let why = why.as_ref().map(|why| format!(" (why: {why})")).unwrap_or_default();
            let marks = [
                Some(id.as_str()),
                (*status != Status::Active).then_some(status.as_str()),
                (*trust != Trust::Stated).then_some(trust.as_str()),
            ];
            let marks = format!("[{}]", marks.into_iter().flatten().collect::<Vec<_>>().join(", "));
            (kind.as_str(), format!("{}  {}", line(&format!("{text}{why}")), style(marks).dim()))
        }
        Happening::Touch { path, count, prompt, .. } => {
            let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
            let touch = line(path) + &times;
            let prompt =
                prompt.as_ref().map(|text| fitted(&format!("for: {text}"), &format!("{touch}  ")));
            let prompt = prompt.map(|text| format!("  {}", style(text).dim())).unwrap_or_default();
            ("edit", touch + &prompt)
        }
    }
}
