//! Tokens that their provider marks with a prefix.

use super::Secret;
use super::scan::{is_base64url, run};

const PREFIXES: &[(&str, &str)] = &[
    ("ghp_", "a GitHub token"),
    ("github_pat_", "a GitHub token"),
    ("sk-ant-", "an Anthropic key"),
    ("sk-proj-", "an OpenAI key"),
    ("sk_live_", "a Stripe key"),
    ("xoxb-", "a Slack token"),
    ("AKIA", "an AWS key"),
];

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let mut at = 0;
    while at < text.len() {
        at += run(&text[at..], |byte| !is_base64url(byte));
        let end = at + run(&text[at..], is_base64url);
        let word = &text[at..end];
        if let Some((_, name)) = PREFIXES
            .iter()
            .find(|(prefix, _)| word.len() >= prefix.len() + 16 && word.starts_with(prefix))
        {
            found.push(Secret { span: at..end, name });
        }
        at = end;
    }
}
