use anyhow::{Result, ensure};
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Erasure, NotFound, Selection, Store};

use crate::home::Home;
use crate::place::real_path;
use crate::state::State;
use crate::team::Membership;
use crate::terminal::{ask, hint, is_attended, plural, say};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required_unless_present_any = ["source", "session"], value_name = "ID")]
    ids: Vec<String>,
    /// Undo the imports from this product or agent, such as chatgpt, or from this path
    #[arg(long, value_name = "NAME|PATH", conflicts_with_all = ["ids", "session"])]
    source: Option<String>,
    /// Remove one session, chat or document, with the facts that only it said
    #[arg(long, value_name = "ID", conflicts_with = "ids")]
    session: Option<String>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    // A reply that repeats the fact may still be waiting to be read.
    let (store, project) = super::caught_up(home)?;
    State::of(home).drop_held();
    if let Some(source) = &arguments.source {
        let path = real_path(&std::path::absolute(source)?);
        ensure!(
            !crosslore_sources::is_own_export(&path),
            "a restore cannot be undone as a whole: its facts are the same ones as where they came \
             from, so erasing them here would erase them there with the next export. Use `crosslore \
             forget ID` or `--session ID`, or `crosslore backup --restore FILE`"
        );
        let by_name = Selection::Source(super::agent_name(source));
        let selection =
            if store.count_sessions(by_name)? > 0 { by_name } else { Selection::Path(&path) };
        let known = store.sources()?.join(", ");
        let unknown = format!(
            "nothing came from {source:?}; give the path that you imported, or one of: {known}"
        );
        return forget_sessions(&store, selection, &unknown, arguments.yes);
    }
    if let Some(id) = &arguments.session {
        let unknown = format!(
            "no session has the id {id:?}; `crosslore show` gives that of a fact or a turn"
        );
        return forget_sessions(&store, Selection::Session(id), &unknown, arguments.yes);
    }
    let role = Membership::of(home, &store, &project)?.map_or(Role::Admin, |it| it.member.role);
    for id in &arguments.ids {
        let fact = match store.fact_anywhere(&project, id) {
            Err(error) if error.is::<NotFound>() && store.forget_again(id)? => {
                say!("{id} is forgotten already.");
                continue;
            }
            found => found?,
        };
        if is_attended()
            && !arguments.yes
            && !ask(&format!("{}\nErase this for good?", fact.sentence()), false)?
        {
            continue;
        }
        tell(&store.forget_as(role, &project, &fact)?, role)?;
    }
    Ok(())
}

fn tell(erasure: &Erasure, role: Role) -> Result<()> {
    let scrubbed = [(erasure.scrubbed_turns, "turn"), (erasure.scrubbed_files, "file")];
    let scrubbed = scrubbed.iter().filter(|(count, _)| *count > 0);
    let places: Vec<_> = scrubbed.map(|&(count, noun)| plural(count, noun)).collect();
    match (erasure.erased.first(), &places[..]) {
        (None, _) => {}
        (Some(id), []) => say!("Forgot {id}."),
        (Some(id), _) => say!("Forgot {id}, and scrubbed it from {}.", places.join(" and ")),
    }
    let reach = if role == Role::Reader { " on this machine only" } else { "" };
    for (id, author) in &erasure.spared {
        say!(
            "Retired {id}{reach}, and did not erase it: it is from {author}, and only its author \
             or an admin can do that (undo: crosslore retire --undo {id})."
        );
    }
    Ok(())
}

fn forget_sessions(
    store: &Store,
    selection: Selection,
    unknown: &str,
    is_sure: bool,
) -> Result<()> {
    let count = store.count_sessions(selection)?;
    let question =
        format!("Erase {}, and the facts that only they said?", plural(count, "session"));
    if count > 0 && is_attended() && !is_sure && !ask(&question, false)? {
        return Ok(());
    }
    // With none left, this still finishes an erasure that was cut short.
    let undone = store.forget_sessions(selection)?;
    ensure!(undone.sessions > 0, "{unknown}");
    let (turns, facts) = (plural(undone.turns, "turn"), plural(undone.facts, "fact"));
    say!("Forgot {}, with {turns} and {facts}.", plural(undone.sessions, "session"));
    if undone.restored > 0 {
        say!("Brought back {} that they had replaced.", plural(undone.restored, "fact"));
    }
    if matches!(selection, Selection::Source(source) if crosslore_memory::Parcel::is_an_agents_own(source))
    {
        hint!(
            "Those files are no longer followed, until you import their path. New files still arrive, \
             unless you run `crosslore config set agent_memories off`."
        );
    }
    Ok(())
}
