//! Who is calling, and whether hooks of theirs will brief them and check their saves.

use anyhow::Result;
use crosslore_installer::{Machine, Target};
use crosslore_memory::{Check, Place, Source, redact};

use crate::commands::agent_name;
use crate::home::Home;
use crate::hook::Dialect;
use crate::state::{Pending, State};

/// For agents without hooks: how the client's name begins, in lower case, and the agent.
const CLIENTS: &[(&str, &str)] = &[
    ("claude-ai", "claude-desktop"),
    ("cursor", "cursor"),
    ("grok", "grok"),
    ("kimi", "kimi"),
    ("kiro", "kiro"),
    ("visualstudiocode", "vscode"),
    ("windsurf", "windsurf"),
];

pub struct Client {
    pub agent: String,
    /// Never from the flag: an agent that borrows another's server entry is not briefed by its hooks.
    pub dialect: Option<&'static Dialect>,
}

impl Client {
    /// A known `name` beats the `flag`, since some agents also load the entries of others.
    pub fn new(name: &str, flag: Option<&str>) -> Self {
        let (dialect, lower_case) = (Dialect::of_client(name), name.to_lowercase());
        let known = CLIENTS.iter().find(|(start, _)| lower_case.starts_with(start));
        let known = dialect.map(|dialect| dialect.agent).or(known.map(|known| known.1));
        Self { agent: redact(known.or(flag.map(agent_name)).unwrap_or(name)).into(), dialect }
    }

    pub fn has_hooks(&self, home: &Home, place: &Place) -> bool {
        self.dialect.is_some() && (!self.sessions(home, place).is_empty() || self.is_wired(home))
    }

    /// Works out which hook, if any, will check what it saves.
    pub fn source(self, home: &Home, place: &Place, session: Option<String>) -> Source {
        if !self.has_hooks(home, place) {
            return Source::agent(self.agent, session, Check::IfHooksRun);
        }
        let mut busy = self.sessions(home, place);
        busy.retain(|session| session.is_busy);
        let check = if busy.is_empty() { Check::ByNextStop } else { Check::ByItsSession };
        let only = busy.pop().filter(|_| busy.is_empty()).map(|only| only.transcript.session);
        Source::agent(self.agent, session.or(only), check)
    }

    fn sessions(&self, home: &Home, place: &Place) -> Vec<Pending> {
        let mut live = State::of(home).pending();
        live.retain(|live| live.transcript.agent == self.agent && live.place.root == place.root);
        live
    }

    fn is_wired(&self, home: &Home) -> bool {
        let inspect = || -> Result<_> {
            Ok(crosslore_installer::agent(&self.agent)?
                .inspect(&Machine::current()?, &Target::current(home.folder())?))
        };
        inspect().is_ok_and(|wiring| !wiring.hooks.is_empty() && wiring.problems.is_empty())
    }
}
