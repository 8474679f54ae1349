//! Tokens that are known by their parts and what joins them, such as JWTs.

use super::Secret;
use super::scan::{head, is_base64url, is_dotted, is_hex, offset, run, run_back, tail};
use super::shape::is_random;

/// No token here is shorter, and few words are as long.
const SHORTEST: usize = 30;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    // Any word of that length covers one of these places, so most bytes are never looked at.
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        if is_part(byte) {
            let start = at - run_back(tail(&text[..at], SHORTEST), is_part);
            at += run(&text[at..], is_part);
            if at - start >= SHORTEST {
                found.extend(token_in(&text[start..at]).map(|(token, name)| {
                    let start = offset(text, token);
                    Secret { span: start..start + token.len(), name }
                }));
            }
        }
        at += SHORTEST;
    }
}

fn is_part(byte: u8) -> bool {
    is_dotted(byte) || matches!(byte, b':' | b'~')
}

fn token_in(word: &str) -> Option<(&str, &'static str)> {
    let word = word.trim_end_matches(['.', ':']);
    let last = word.rsplit(':').next()?;
    let named = |token: Option<_>, name| Some((token?, name));
    let whole = |is_token: fn(&str) -> bool, name| is_token(last).then_some((last, name));
    named(jwt(word), "a JSON Web Token")
        .or_else(|| named(telegram(word), "a Telegram bot token"))
        .or_else(|| whole(is_discord, "a Discord bot token"))
        .or_else(|| whole(is_azure, "an Azure client secret"))
        .or_else(|| whole(is_mailchimp, "a Mailchimp key"))
        .or_else(|| whole(is_airtable, "an Airtable token"))
        .or_else(|| whole(is_terraform, "a Terraform token"))
}

/// Encoded JSON, a dot and more. The signature may be cut off.
fn jwt(word: &str) -> Option<&str> {
    let token = &word[word.find("eyJ")?..];
    let (header, rest) = token.split_once('.')?;
    (header.len() >= 12 && rest.len() >= 12 && is_random(header)).then_some(token)
}

/// The bot's number, a colon and some 35 characters.
fn telegram(word: &str) -> Option<&str> {
    let (bot, key) = word.rsplit_once(':')?;
    let digits = run_back(bot, |byte| byte.is_ascii_digit());
    let is_key = (34..=37).contains(&key.len())
        && key.bytes().all(is_base64url)
        && key.contains(|c: char| c.is_ascii_uppercase())
        && is_random(key);
    ((8..=12).contains(&digits) && is_key).then(|| &word[bot.len() - digits..])
}

fn is_discord(word: &str) -> bool {
    let mut lengths = word.split('.').map(str::len);
    let lengths: [_; 4] = std::array::from_fn(|_| lengths.next());
    matches!(lengths, [Some(23..=28), Some(6..=7), Some(27..=40), None]) && is_random(word)
}

fn is_azure(word: &str) -> bool {
    matches!(head(word, 6).as_bytes(), [_, _, _, b'0'..=b'9', b'Q', b'~'])
}

fn is_mailchimp(word: &str) -> bool {
    run(word, is_hex) == 32
        && word[32..].strip_prefix("-us").is_some_and(|n| n.parse::<u8>().is_ok())
}

fn is_airtable(word: &str) -> bool {
    word.starts_with("pat")
        && word.split_once('.').is_some_and(|(id, key)| id.len() == 17 && run(key, is_hex) == 64)
}

fn is_terraform(word: &str) -> bool {
    word.split_once(".atlasv1.").is_some_and(|(_, key)| key.len() >= SHORTEST)
}
