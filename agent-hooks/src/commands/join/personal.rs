//! Finds the code that a person's machines share, or makes the first.

use anyhow::{Result, ensure};
use crosslore_memory::Scope;
use crosslore_memory::team::wire::Tags;

use crate::home::Home;
use crate::team::{Client, Code, Membership};
use crate::terminal::{hint, is_attended, say};

const WHERE_FROM: &str = "`crosslore join URL --personal` shows yours on a machine that has it. If \
                          it is lost, pass --new-code";

/// A code that opens none of the person's spaces is refused, or their machines would never meet.
pub fn code(home: &Home, client: &Client, membership: &Membership, is_new: bool) -> Result<Code> {
    if is_new {
        return Code::new();
    }
    let Tags { tags } = client.get("/v1/personal")?;
    let fits = |code: &Code| {
        tags.is_empty() || tags.contains(&code.tag(&membership.member, Scope::Personal))
    };
    let others = Membership::all(home)?.into_iter().filter_map(|other| other.code);
    let mut known = membership.code.clone().into_iter().chain(others);
    let code = match Code::from_environment()?.or_else(|| known.find(fits)) {
        Some(code) => code,
        None if tags.is_empty() => Code::new()?,
        None => ask()?,
    };
    ensure!(fits(&code), "that is not the code of your other machines. {WHERE_FROM}");
    Ok(code)
}

pub fn show(code: &Code) -> Result<()> {
    say!("Your personal code: {}", code.reveal());
    hint!("Your other machines ask for it. The server never sees it, so keep it as a password.");
    Ok(())
}

fn ask() -> Result<Code> {
    ensure!(
        is_attended(),
        "your personal facts on this server need their code in {}. {WHERE_FROM}",
        Code::VARIABLE
    );
    let terminal = console::Term::stderr();
    terminal.write_str("Personal code, from your other machine: ")?;
    Code::parse(&terminal.read_secure_line()?)
}
