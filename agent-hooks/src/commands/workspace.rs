use anyhow::Result;

use crate::admin::Target;
use crate::home::Home;
use crate::terminal::{hint, say, say_json, say_table};

#[derive(clap::Subcommand)]
pub enum Action {
    /// List workspaces with their projects
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Move a project, with its keys, to another workspace (on the server's host)
    Move {
        project: String,
        /// It is made if it is new
        #[arg(long, value_name = "WORKSPACE")]
        to: String,
        /// Where the project is now, if its name does not say
        #[arg(long)]
        workspace: Option<String>,
        #[command(flatten)]
        target: Target,
    },
}

pub fn run(home: &Home, action: Action) -> Result<()> {
    match action {
        Action::List { json: true, target } => say_json(&target.open(home)?.projects()?),
        Action::List { target, .. } => {
            let projects = target.open(home)?.projects()?;
            if projects.is_empty() {
                hint!("No projects yet. `crosslore key create` makes one.");
            }
            say_table(
                ["workspace", "project"],
                projects.into_iter().map(|it| [it.workspace, it.name]),
            )
        }
        Action::Move { project, to, workspace, target } => {
            let moved = target.open(home)?.move_project(&project, workspace.as_deref(), &to)?;
            let (project, workspace) = (moved.name, moved.workspace);
            say!("{project} is in the workspace {workspace}.");
            hint!(
                "It has that workspace's rules and admins, and its own admins manage every project \
                 there."
            );
            Ok(())
        }
    }
}
