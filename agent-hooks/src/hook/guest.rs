//! Guests: agents that run the hooks that were installed for another.
//!
//! They get no answer. One would go under the wrong name, and a guest has hooks or tools of its own.

use std::env;

use super::Dialect;
use super::fields::Fields;

struct Guest {
    /// Whose hooks it runs.
    hosts: &'static [&'static str],
    /// Any one gives it away.
    marks: &'static [Mark],
}

enum Mark {
    /// A field that its hosts do not send.
    Field(&'static str),
    /// A folder on its transcripts' path.
    Folder(&'static str),
    /// One that only its hooks get. What its terminal or shell gets, a host started there has too.
    Variable(&'static str),
}

const GROK: Guest = Guest {
    hosts: &["claude"],
    marks: &[Mark::Field("workspaceRoot"), Mark::Variable("GROK_HOOK_EVENT")],
};
const CURSOR: Guest = Guest {
    hosts: &["claude"],
    marks: &[Mark::Field("cursor_version"), Mark::Field("workspace_roots")],
};
const COPILOT: Guest = Guest { hosts: &["claude"], marks: &[Mark::Field("timestamp")] };
const VS_CODE: Guest = Guest {
    hosts: &["claude", "copilot"],
    marks: &[Mark::Field("hookEventName"), Mark::Folder("GitHub.copilot-chat")],
};
const GUESTS: [Guest; 4] = [GROK, CURSOR, COPILOT, VS_CODE];

pub fn is_calling(host: &Dialect, fields: &Fields) -> bool {
    // Proof of the host outweighs a mark, which it may inherit, or adopt in a later version.
    let own_session = host.session_variable.and_then(|name| env::var(name).ok());
    let is_host = own_session.is_some() && own_session == fields.text("session_id");
    let guests = GUESTS.iter().filter(|guest| guest.hosts.contains(&host.agent));
    !is_host && guests.flat_map(|guest| guest.marks).any(|mark| mark.is_on(fields))
}

impl Mark {
    fn is_on(&self, fields: &Fields) -> bool {
        match *self {
            Self::Field(name) => fields.json(name).is_some(),
            Self::Folder(name) => fields.text("transcript_path").is_some_and(|path| {
                path.split(['/', '\\']).any(|folder| folder.eq_ignore_ascii_case(name))
            }),
            Self::Variable(name) => env::var_os(name).is_some_and(|value| !value.is_empty()),
        }
    }
}
