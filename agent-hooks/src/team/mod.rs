//! This machine's side of a team: its memberships, the calls to their servers, and sync.

mod attempt;
mod client;
mod hold;
mod line;
mod membership;
mod pasted;
mod report;
mod seal;
mod server;
mod sync;

pub use attempt::Attempt;
pub use client::{Client, Error};
pub use hold::Hold;
pub use line::Tally;
pub use membership::{Membership, origin_hash};
pub use report::{Report, past_faults, withheld};
pub use seal::Code;
pub use server::{Key, Server};
pub use sync::{pull_if_old, sync};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn random_hex<const BYTES: usize>() -> anyhow::Result<String> {
    let mut bytes = [0; BYTES];
    let filled = aws_lc_rs::rand::fill(&mut bytes);
    filled.map(|()| hex(&bytes)).map_err(|_| anyhow::anyhow!("the system gave no random numbers"))
}
