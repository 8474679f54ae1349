mod editor;
mod own;
mod team;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crosslore_installer::Rules;

use crate::admin::{Target, joined_here};
use crate::home::{Home, expand_tilde};
use crate::terminal::{hint, read_input, read_text, say};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Replace the rules with a file's text; an empty one removes them
    Set {
        /// `-` reads standard input
        file: PathBuf,
        #[command(flatten)]
        whose: Whose,
    },
    /// Change the rules in $VISUAL or $EDITOR
    Edit(Whose),
    /// Print the rules
    Show(Whose),
    /// Have this team's rules in your agents' global files too, and so in every project
    Adopt {
        /// Take them out again
        #[arg(long)]
        undo: bool,
    },
}

#[derive(clap::Args)]
pub struct Whose {
    /// The team's rules, which its admins set, and not your own
    #[arg(long)]
    team: bool,
    /// Whose, on a host with several
    #[arg(long, requires = "team")]
    workspace: Option<String>,
    #[command(flatten)]
    target: Target,
}

pub fn run(home: &Home, action: Action) -> Result<()> {
    if let Action::Set { whose, .. } | Action::Edit(whose) | Action::Show(whose) = &action {
        ensure!(
            whose.team || whose.target == Target::default(),
            "your own rules are on no server; add --team for the team's"
        );
    }
    match action {
        Action::Set { file, whose } => {
            let text =
                if file == Path::new("-") { read_input()? } else { read(&expand_tilde(file))? };
            if whose.team {
                team::Workspace::open(home, whose)?.set(&text)
            } else {
                own::set(home, &text)
            }
        }
        Action::Edit(whose) if whose.team => {
            let workspace = team::Workspace::open(home, whose)?;
            editor::edit(home, || Ok(workspace.rules()? + "\n"), |text| workspace.set(text))
        }
        Action::Edit(_) => {
            let file = Rules::file(home.folder());
            let current = || if file.exists() { read(&file) } else { Ok(String::new()) };
            editor::edit(home, current, |text| own::set(home, text))
        }
        Action::Show(whose) if whose.team => team::show(home, whose),
        Action::Show(_) => {
            match Rules::load(home.folder())?.text() {
                "" => hint!("There are no rules yet. Write some with `crosslore rules edit`."),
                text => say!("{text}"),
            }
            if joined_here(home).ok().flatten().is_some_and(|it| !it.member.rules.is_empty()) {
                hint!("Your team has rules too: add --team.");
            }
            Ok(())
        }
        Action::Adopt { undo } => team::adopt(home, !undo),
    }
}

fn read(file: &Path) -> Result<String> {
    read_text(file).with_context(|| format!("could not read {}", file.display()))
}
