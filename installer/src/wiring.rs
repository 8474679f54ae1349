//! How an agent is wired today, and what keeps that from working.

use std::path::Path;

use jsonc_parser::{ParseOptions, parse_to_value};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::agent::Agent;
use crate::draft::Draft;
use crate::hook::Hook;
use crate::machine::{Machine, is_executable};
use crate::parts::Setting;
use crate::receipt::Receipt;
use crate::remote::{self, Remote};
use crate::target::Target;
use crate::{disk, trust};

/// What an agent's files say of crosslore.
#[derive(Debug, Default)]
pub struct Wiring {
    /// Whether any entry of ours was found.
    pub installed: bool,
    /// The distinct hook commands.
    pub hooks: Vec<Hook>,
    /// The team server that serves its tools, if one does.
    pub remote: Option<Remote>,
    /// For an agent with nothing installed, only the files that cannot be read.
    pub problems: Vec<Problem>,
}

/// Both fields are clauses without a final stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub what: String,
    pub fix: String,
}

/// Something of the user's that keeps our entries from working. We report it and never change it.
pub(crate) enum Obstacle {
    /// A dotted path, the JSON that it must not be or list, and what that would turn off.
    Switch(&'static str, &'static str, &'static str),
    /// A dotted path to a list of the only MCP servers that may run.
    AllowList(&'static str),
    /// The agent reads comments, but no trailing commas.
    TrailingComma,
    /// The agent cannot read the file if it has comments or trailing commas.
    LooseJson,
    /// The agent cannot read the file if it opens with a byte order mark.
    Bom,
    /// The agent ignores the file if it has other top-level keys than these.
    KeysBeyond(&'static [&'static str]),
}

impl Obstacle {
    pub(crate) fn check(&self, draft: &Draft, agent: &Agent) -> Option<Problem> {
        let (file, title) = (draft.path.display(), agent.title);
        match self {
            Self::Switch(path, off, subject) => {
                let off: Value = serde_json::from_str(off).ok()?;
                let value = draft.get(&path.split('.').collect::<Vec<_>>())?;
                (*value == off || value.as_array()?.contains(&off)).then(|| Problem {
                    what: format!("`{path}` in {file} turns off {subject}"),
                    fix: format!("remove {off} from that setting"),
                })
            }
            Self::AllowList(path) => {
                let allowed = draft.get(&path.split('.').collect::<Vec<_>>())?.as_array()?;
                (!allowed.is_empty() && !allowed.contains(&"crosslore".into())).then(|| Problem {
                    what: format!("`{path}` in {file} leaves out the memory tools"),
                    fix: "add \"crosslore\" to that setting".into(),
                })
            }
            Self::TrailingComma => {
                let options = ParseOptions { allow_trailing_commas: false, ..Default::default() };
                let text = draft.text.trim_start_matches('\u{feff}');
                parse_to_value(text, &options).err().map(|error| Problem {
                    what: format!(
                        "{title} cannot read {file}, which has a trailing comma (line {})",
                        error.line_display()
                    ),
                    fix: "remove that comma".into(),
                })
            }
            Self::LooseJson => serde_json::from_str::<IgnoredAny>(&draft.text)
                .err()
                .filter(|error| !error.is_eof())
                .map(|error| Problem {
                    what: format!(
                        "{title} cannot read {file}, which is not plain JSON (line {})",
                        error.line()
                    ),
                    fix: "remove its comments and trailing commas".into(),
                }),
            Self::Bom => draft.has_bom().then(|| Problem {
                what: format!("{title} cannot read {file}, which opens with a byte order mark"),
                fix: "save it as UTF-8 without one".into(),
            }),
            Self::KeysBeyond(known) => {
                let key = draft
                    .get(&[])?
                    .as_object()?
                    .keys()
                    .find(|key| !known.contains(&key.as_str()))?;
                Some(Problem {
                    what: format!("{title} ignores {file} because of its key `{key}`"),
                    fix: "remove that key".into(),
                })
            }
        }
    }
}

pub(crate) fn inspect(agent: &Agent, machine: &Machine, target: &Target) -> Wiring {
    let mut wiring = Wiring::default();
    let (mut files, mut drafts, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for file in agent.files(machine) {
        match file.open_main(machine, &Receipt::default(), agent.name) {
            Ok(draft) => {
                for found in file.find(&draft, agent.name) {
                    add_new(&mut targets, [found.target]);
                    add_new(&mut wiring.hooks, found.hook);
                }
                if let Some(remote) = file.find_remote(&draft) {
                    wiring.remote = Some(remote);
                    wiring.problems.extend(exposures(&draft.path, machine));
                }
                files.push(file);
                drafts.push(draft);
            }
            Err(error) => wiring.problems.push(unusable(&error)),
        }
    }
    wiring.installed = !targets.is_empty() || wiring.remote.is_some();
    if !wiring.installed {
        return wiring;
    }

    let (name, remote) = (agent.name, wiring.remote.clone());
    let fix = match remote {
        None => format!("run `crosslore install {name}`"),
        Some(_) if targets.is_empty() => format!("run `crosslore install {name} --remote`"),
        Some(_) => format!("run `crosslore install {name}`, and then again with --remote"),
    };
    let reinstall = |what| Problem { what, fix: fix.clone() };
    let mismatches = targets.iter().flat_map(|installed| mismatches(agent, installed, target));
    add_new(&mut wiring.problems, mismatches.map(reinstall));
    wiring.problems.extend(trust::problems(agent, &drafts));

    // Other paths have been reported, so entries are compared with what those paths would give.
    let target = targets.first().unwrap_or(target);
    let setting = Setting { agent: name, os: machine.os, target, remote: remote.as_ref() };
    for (file, mut draft) in files.into_iter().zip(drafts) {
        wiring
            .problems
            .extend(file.obstacles.iter().filter_map(|obstacle| obstacle.check(&draft, agent)));
        for part in file.parts(targets.is_empty()) {
            draft.edits.clear();
            if let Err(error) = part.install(&mut draft, &setting) {
                wiring.problems.push(unusable(&error));
            } else if !draft.edits.is_empty() {
                let is_missing = draft.edits.iter().all(|edit| edit.starts_with('+'));
                let state =
                    if is_missing { "lacks all or part of" } else { "has an outdated form of" };
                wiring.problems.push(reinstall(format!(
                    "{} {state} crosslore's {}",
                    draft.path.display(),
                    part.title()
                )));
            }
        }
    }
    wiring
}

/// The ways in which others could come by the key in `file`.
fn exposures(file: &Path, machine: &Machine) -> impl Iterator<Item = Problem> {
    let shared = disk::is_shared(file).then(|| Problem {
        what: format!("{} holds a key, and other users can read it", file.display()),
        fix: "run `chmod 600` on it".into(),
    });
    shared.into_iter().chain(remote::risk_of_commit(file, machine))
}

fn mismatches(agent: &Agent, installed: &Target, wanted: &Target) -> Vec<String> {
    let (title, binary) = (agent.title, installed.binary.display());
    let mut found = Vec::new();
    if !is_executable(&installed.binary) {
        found.push(format!("{title} runs {binary}, which is gone or not executable"));
    } else if !is_same(&installed.binary, &wanted.binary) {
        found.push(format!("{title} runs {binary}, not {}", wanted.binary.display()));
    }
    if !is_same(&installed.store, &wanted.store) {
        found.push(format!(
            "{title} uses the store {}, not {}",
            installed.store.display(),
            wanted.store.display()
        ));
    }
    found
}

pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    one == other
        || matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

fn unusable(error: &anyhow::Error) -> Problem {
    Problem { what: format!("{error:#}"), fix: "correct that file".into() }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
