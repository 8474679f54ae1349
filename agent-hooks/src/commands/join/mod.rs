mod personal;
mod preview;

use anyhow::{Context, Result, ensure};
use crosslore_memory::team::wire::{Member, Origin, Role};

use crate::home::Home;
use crate::team::{self, Client, Key, Membership, Server, origin_hash};
use crate::terminal::{ask, hint, is_attended, say};

#[derive(clap::Args)]
#[command(after_help = "It asks for your key, or reads CROSSLORE_KEY.")]
pub struct Arguments {
    /// The server's address
    url: String,
    /// Show what would be shared, and join nothing
    #[arg(long)]
    dry_run: bool,
    /// Also sync your personal and global facts between your own machines, encrypted
    #[arg(long)]
    personal: bool,
    /// Start those afresh, if your personal code is lost
    #[arg(long, requires = "personal")]
    new_code: bool,
    /// Allow plain HTTP to another machine
    #[arg(long)]
    allow_http: bool,
    /// Join though the team works from another git remote, as you do from a fork
    #[arg(long)]
    fork: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let server = Server::parse(&arguments.url, arguments.allow_http)?;
    let (store, project) = super::caught_up(home)?;
    let mut earlier = Membership::all_of(home, &store, &project)?;
    ensure!(
        earlier.len() <= 1,
        "this project is made of {} that had each joined a team; run `crosslore leave`, and then \
         join the one that it belongs to",
        earlier.len()
    );
    let earlier = earlier.pop();
    let keeps_key = |earlier: &Membership| arguments.personal || earlier.hold(&project).is_some();
    let key = match (Key::from_environment()?, &earlier) {
        (None, Some(earlier)) if keeps_key(earlier) && earlier.server == server => {
            earlier.key.clone()
        }
        _ => Key::ask()?,
    };
    let client = Client::new(&server, &key);
    let member = client.member().context("nothing was joined")?;
    let mut membership = Membership::new(server, key, member, &project)?;
    if let Some(earlier) = &earlier {
        take_over(&mut membership, earlier)?;
    }
    membership.is_fork |= arguments.fork;
    let Member { project: name, user, role, .. } = membership.member.clone();
    ensure!(
        !membership.is_mismatched(&project.place),
        "this key is for the project {name}, whose members work from another git remote than this \
         folder's. Check the key and the folder; if this is a fork or a mirror, pass --fork"
    );
    if arguments.personal {
        membership.code = Some(personal::code(home, &client, &membership, arguments.new_code)?);
    }
    if let Some(earlier) = earlier.as_ref().filter(|it| has_same_spaces(&membership, it)) {
        membership.id = earlier.id.clone();
    }

    let server = &membership.server;
    say!("This key is {user}'s, as {role} of {name} on {server}.");
    preview::show(&membership.channels(home, &store, &project)?, arguments.dry_run)?;
    if arguments.dry_run || is_attended() && !arguments.yes && !ask("Join?", true)? {
        hint!("Nothing was joined or sent.");
        return Ok(());
    }

    let origin = origin_hash(&project.place, &membership.member);
    if let Some(origin) = origin.filter(|_| role >= Role::Writer && !membership.is_fork) {
        client.post::<Origin>("/v1/origin", Origin { origin })?;
    }
    if let Some(earlier) = earlier.filter(|earlier| earlier.id != membership.id) {
        earlier.end(home, &store)?;
    }
    membership.save(home)?;
    crate::rules::spread_adopted(home)?;
    say!("Joined. Every agent in this project now shares the team's memory.");
    if let Some(code) = membership.code.as_ref().filter(|_| arguments.personal) {
        personal::show(code)?;
    }
    let tally = team::sync(home, &store, &project, &membership)
        .context("the first sync failed; run `crosslore sync`")?;
    super::sync::tell(home, &store, &project, tally, false)?;
    crate::worker::wake_for_sync(home);
    Ok(())
}

/// A new key or address for the same project keeps the person's choices. A server that was set up
/// anew knows the project only by its name.
fn take_over(membership: &mut Membership, earlier: &Membership) -> Result<()> {
    let (now, then) = (&membership.member, &earlier.member);
    ensure!(
        now.project_id == then.project_id
            || (&membership.server, &now.project) == (&earlier.server, &then.project),
        "this key is for the project {}, and this folder has joined {} on {}; to change teams, run \
         `crosslore leave` first",
        now.project,
        then.project,
        earlier.server
    );
    membership.code = earlier.code.clone().filter(|_| now.user == then.user);
    membership.is_fork = earlier.is_fork && earlier.origin == membership.origin;
    membership.adopts_rules = earlier.adopts_rules;
    Ok(())
}

/// Then it can go on from where the earlier one was.
fn has_same_spaces(membership: &Membership, earlier: &Membership) -> bool {
    let (now, then) = (&membership.member, &earlier.member);
    (&now.project_id, &now.user) == (&then.project_id, &then.user)
        && (earlier.code.is_none() || earlier.code == membership.code)
}
