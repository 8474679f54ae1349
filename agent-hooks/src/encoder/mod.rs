//! Finds, checks and opens the encoder that the settings name. Only [`download`] uses the network.

mod absent;
mod checksums;
mod choice;
mod download;
mod hub;
mod local;

use crosslore_encoder::{Bert, Encoder, Side};
use crosslore_memory::Store;

pub use absent::{Absent, Cause};
pub use choice::Choice;
pub use download::download;

use crate::config::Config;
use crate::home::Home;
use local::Local;

pub fn open(home: &Home, config: &Config) -> Result<Box<dyn Encoder>, Absent> {
    Local::find(home, Choice::of(config))?.open(config)
}

/// Lets `store` go by meaning, and returns the encoder's id.
pub fn equip(store: &mut Store, home: &Home, config: &Config) -> Result<String, Absent> {
    let encoder = open(home, config)?;
    let id = encoder.id().to_owned();
    store.set_encoder(encoder);
    Ok(id)
}

/// The id of the encoder that [`open`] would give, without loading it.
pub fn id(home: &Home, config: &Config) -> Option<String> {
    Local::find(home, Choice::of(config)).ok()?.id().ok()
}

/// The default encoder, whatever the settings say.
pub fn default_bert(home: &Home) -> Result<Bert, Absent> {
    let fix = || format!("run `crosslore model get {}`", Choice::default());
    let local = Local::find(home, Choice::default())?;
    local.load(Bert::open).map_err(|absent| Absent { fix: fix(), ..absent })
}

/// Whether [`default_bert`] is there to load, and the encoder is not turned off.
pub fn has_default(home: &Home, config: &Config) -> bool {
    Choice::of(config) != Choice::Off
        && Local::find(home, Choice::default()).is_ok_and(|local| local.id().is_ok())
}

/// The encoder's name, once it has given a vector.
pub fn working(home: &Home, config: &Config) -> Result<String, Absent> {
    let local = Local::find(home, Choice::of(config))?;
    try_out(&local, config).map(|()| local.choice.to_string())
}

/// As [`working`], but with every checksum worked out anew.
pub fn verified(home: &Home, config: &Config) -> Result<String, Absent> {
    Local::find(home, Choice::of(config))?.verify()?;
    working(home, config)
}

fn try_out(local: &Local, config: &Config) -> Result<(), Absent> {
    let vectors = local.open(config)?.encode(&["test"], Side::Query, 8);
    vectors.map(drop).map_err(|error| local.broken(&error))
}
