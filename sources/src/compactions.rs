//! Tells when a model lost its context, for agents that do not start their session anew then.

/// The result of one call to [`Transcript::compactions`](crate::Transcript::compactions).
#[derive(Debug, Default)]
pub struct Compactions {
    pub count: usize,
    /// Where the next call starts. It holds offsets, hashes and flags, never text.
    pub cursor: String,
}
