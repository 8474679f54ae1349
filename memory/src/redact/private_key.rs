//! Private key blocks: PEM, OpenSSH, PGP and PuTTY.

use super::Secret;
use super::scan::{is_base64, run};

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    const HEADER: &str = "PRIVATE KEY-----";
    for at in memchr::memmem::find_iter(text.as_bytes(), HEADER) {
        let start = at + HEADER.len();
        let body = run(&text[start..], |b| is_base64(b) || b.is_ascii_whitespace() || b == b'\\');
        if text[start..start + body].split_whitespace().next().is_some_and(|line| line.len() >= 20)
        {
            found.push(Secret { span: start..start + body, name: "a private key" });
        }
    }
}
