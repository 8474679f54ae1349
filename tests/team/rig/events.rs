//! Events, made as another program would make them.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub fn hash(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn event(kind: &str, fact: &str, body: Option<String>) -> Value {
    let body_hash = body.as_deref().map(hash);
    let header = json!({"v": 1, "kind": kind, "fact": fact, "replaces": [], "at": 1_790_000_000_000_i64, "body_hash": body_hash});
    json!({"id": hash(&header.to_string()), "header": header.to_string(), "body": body})
}

pub fn put(fact: &str, text: &str) -> Value {
    let body = json!({"salt": "0", "text": text, "kind": "convention", "status": "active", "trust": "stated"});
    event("put", fact, Some(body.to_string()))
}
