use anyhow::Result;
use crosslore_memory::{Kind, Note, Saved, Scope, Source};

use super::one_of;
use crate::home::Home;
use crate::terminal::{Lines, hint, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// The fact, or `-` for one a line from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Its reason
    #[arg(long, allow_hyphen_values = true)]
    why: Option<String>,
    /// [default: told from the text]
    #[arg(long, ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// The team's, mine in this project, or mine everywhere [default: told from the text]
    #[arg(long, ignore_case = true, value_parser = one_of::<Scope>(Scope::WORDS))]
    scope: Option<Scope>,
    /// Brief it before all others
    #[arg(long)]
    pin: bool,
    /// Print the whole fact as JSON, not just its id
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, Arguments { text, why, kind, scope, pin, json }: Arguments) -> Result<()> {
    let note = |text: &str| {
        Note { text: text.into(), why: why.clone(), kind, scope, pinned: pin }.checked()
    };
    let result = |saved: &Saved| {
        Ok(if json { serde_json::to_string(&saved.fact)? } else { saved.fact.id.clone() })
    };
    let (store, project) = home.here()?;
    if project.is_paused() {
        hint!("This project is paused: no agent is told until `crosslore resume`.");
    }
    if text == "-" {
        return Lines::answer(if json { "null" } else { "" }, |lines| {
            let notes: Vec<_> = lines.iter().map(|line| note(line)).collect();
            let mut saved = store
                .load(&project, &notes.iter().flatten().cloned().collect::<Vec<_>>())?
                .into_iter();
            let mut next = || result(&saved.next().expect("each valid note was saved"));
            Ok(notes.into_iter().map(|note| note.and_then(|_| next())).collect())
        });
    }
    for saved in store.save(&project, &[note(&text)?], &Source::by_hand())? {
        if !saved.is_new {
            hint!("That was known already.");
        }
        for loser in store.succession(&saved.fact)?.0.iter().filter(|_| saved.is_new) {
            hint!(
                "It retires {0} (undo: crosslore retire --undo {0}): {1}",
                loser.id,
                loser.sentence()
            );
        }
        say!("{}", result(&saved)?);
    }
    Ok(())
}
