//! Readers for the transcripts of coding agents.
