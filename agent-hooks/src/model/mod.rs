//! The language model that the user may opt in to: who it is, how it is called, and what it costs.
//!
//! Only the settings choose a model or a key. What happens to be in the environment never does.

mod anthropic;
mod child;
mod claude;
mod codex;
mod failure;
mod http;
mod ledger;
mod openai;
mod opt_in;
mod report;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use crosslore_memory::Request;
use serde_json::Value;

pub use failure::{Cause, Failure, Problem};
pub use ledger::Ledger;
pub use opt_in::{note_change, offer, opted_in_at};
pub use report::Report;

use crate::config::{self, Config};
use http::Endpoint;

/// Room for twenty facts, and for some reasoning before them.
const MAX_OUTPUT_TOKENS: usize = 4096;

pub struct Model {
    provider: Provider,
    timeout: Duration,
}

enum Provider {
    Claude { program: PathBuf, name: String },
    Codex { program: PathBuf, name: Option<String> },
    Anthropic { endpoint: Endpoint, name: String },
    OpenAi { endpoint: Endpoint, name: String },
}

/// What a model printed.
pub struct Completion {
    pub text: String,
    /// In and out, if the provider says.
    pub tokens: Option<usize>,
}

impl Completion {
    fn new(text: &str, usage: &Value, counts: &[&str]) -> Self {
        let tokens =
            counts.iter().filter_map(|count| usage[count].as_u64()).fold(0, u64::saturating_add);
        Self {
            text: text.into(),
            tokens: usize::try_from(tokens).ok().filter(|&tokens| tokens > 0),
        }
    }
}

impl Model {
    /// The model that the settings name, or what they lack. Call it only if the user has opted in.
    pub fn configured(config: &Config) -> Result<Self, Problem> {
        // A mistyped address must not send a conversation to the usual one.
        if !config.faults.is_empty() {
            let fix = "correct the line that `crosslore config` names; until then nothing is sent";
            return Err(Problem::new("a setting is not valid", fix));
        }
        let name = config.text(&config::MODEL_NAME).map(String::from);
        let needed_name = || {
            let fix = "run `crosslore config set model_name NAME`";
            name.clone().ok_or(Problem::new("no model is named", fix))
        };
        let url = config.text(&config::MODEL_URL);
        let endpoint = |usual, needs_key| {
            key(config, needs_key).map(|key| Endpoint::new(url.unwrap_or(usual), key))
        };
        let provider = match chosen(config).unwrap_or_default() {
            "claude" => Provider::Claude {
                program: program(config, "claude")?,
                name: name.unwrap_or(claude::USUAL_MODEL.into()),
            },
            "codex" => Provider::Codex { program: program(config, "codex")?, name },
            "anthropic" => Provider::Anthropic {
                endpoint: endpoint(anthropic::URL, true)?,
                name: name.unwrap_or(anthropic::USUAL_MODEL.into()),
            },
            "openai" => Provider::OpenAi {
                name: needed_name()?,
                endpoint: endpoint(openai::URL, url.is_none_or(openai::is_openai))?,
            },
            "ollama" => Provider::OpenAi {
                name: needed_name()?,
                endpoint: endpoint(openai::OLLAMA_URL, false)?,
            },
            _ => return Err(Problem::new("no model is set", "run `crosslore config set model`")),
        };
        let timeout = Duration::from_secs(config.number(&config::MODEL_TIMEOUT) as u64);
        Ok(Self { provider, timeout })
    }

    pub fn ask(&self, request: &Request) -> Result<Completion, Failure> {
        let timeout = self.timeout;
        match &self.provider {
            Provider::Claude { program, name } => claude::ask(program, name, request, timeout),
            Provider::Codex { program, name } => {
                codex::ask(program, name.as_deref(), request, timeout)
            }
            Provider::Anthropic { endpoint, name } => {
                anthropic::ask(endpoint, name, request, timeout)
            }
            Provider::OpenAi { endpoint, name } => openai::ask(endpoint, name, request, timeout),
        }
    }

    /// Which model, and where.
    pub fn title(&self) -> String {
        match &self.provider {
            Provider::Claude { program, name } | Provider::Codex { program, name: Some(name) } => {
                format!("{name} through {}", program.display())
            }
            Provider::Codex { program, .. } => format!("the usual one of {}", program.display()),
            Provider::Anthropic { endpoint, name } | Provider::OpenAi { endpoint, name } => {
                let key = if endpoint.key.is_some() { "a key" } else { "no key" };
                format!("{name} at {}, with {key}", endpoint.base)
            }
        }
    }

    /// Changes with any setting that could mend a failure. It leaves out the program's path, which
    /// can differ from one agent's `PATH` to the next.
    fn fingerprint(&self) -> String {
        let settings = match &self.provider {
            Provider::Claude { name, .. } => format!("claude {name}"),
            Provider::Codex { name, .. } => format!("codex {name:?}"),
            Provider::Anthropic { endpoint, name } | Provider::OpenAi { endpoint, name } => {
                format!("{} {name} {:?}", endpoint.base, endpoint.key)
            }
        };
        crate::state::file_name(&format!("{settings} {:?}", self.timeout))
    }
}

/// The provider that the user has opted in to.
fn chosen(config: &Config) -> Option<&str> {
    config.text(&config::MODEL).filter(|&provider| provider != "off")
}

/// The stored key, or else that of the variable which the settings name.
fn key(config: &Config, is_needed: bool) -> Result<Option<String>, Problem> {
    let problem = |what: &str| Problem::new(what, "run `crosslore config set model_key -`");
    let stored =
        config.secret(&config::MODEL_KEY).map_err(|error| problem(&format!("{error:#}")))?;
    let (key, holder) = match (stored, config.text(&config::MODEL_KEY_VARIABLE)) {
        (Some(key), _) => (key, "the file model_key".into()),
        (None, Some(variable)) => (env::var(variable).unwrap_or_default(), format!("${variable}")),
        (None, None) if is_needed => return Err(problem("no key is set")),
        (None, None) => return Ok(None),
    };
    let key = Some(key.trim().to_owned()).filter(|key| config::is_key(key));
    key.map(Some).ok_or_else(|| problem(&format!("{holder} holds no key")))
}

fn program(config: &Config, name: &str) -> Result<PathBuf, Problem> {
    let path = config.file(&config::MODEL_PROGRAM).unwrap_or(name.into());
    // Never from the current folder, which may be a stranger's repository.
    let folders = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(env::split_paths(&folders).filter(|it| it.is_absolute())).ok();
    which::which_in(&path, folders, "/").map_err(|_| {
        let fix = "install it, or run `crosslore config set model_program PATH`";
        Problem::new(format!("{} was not found", path.display()), fix)
    })
}
