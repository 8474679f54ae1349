//! Tokens that their provider marks with a prefix.

use super::Secret;
use super::cues::Cues;
use super::scan::{
    head, is_alphanumeric, is_base64, is_base64url, is_dotted, is_hex, is_word_start, offset, run,
};
use super::shape::{is_masked, is_random, parts};

/// The name of a token, the alphabet of what follows its prefix, and the least length of that.
/// Lengths are below the real ones where the prefix is distinctive, to catch a cut-off token.
struct Token(&'static str, fn(u8) -> bool, usize);

const fn plain(name: &'static str, length: usize) -> Token {
    Token(name, is_alphanumeric, length)
}

const fn hex(name: &'static str, length: usize) -> Token {
    Token(name, is_hex, length)
}

const fn dashed(name: &'static str, length: usize) -> Token {
    Token(name, is_base64url, length)
}

const fn dotted(name: &'static str, length: usize) -> Token {
    Token(name, is_dotted, length)
}

const fn slashed(name: &'static str, length: usize) -> Token {
    Token(name, |byte| is_base64(byte) || is_base64url(byte), length)
}

const AWS_KEY_ID: Token = Token("an AWS key", |b| b.is_ascii_uppercase() || b.is_ascii_digit(), 16);
const GITHUB: Token = dotted("a GitHub token", 20);
const GITLAB: Token = dotted("a GitLab token", 20);
const SLACK: Token = dashed("a Slack token", 16);
const STRIPE: Token = plain("a Stripe key", 16);

static PREFIXES: Cues<Token> = Cues::new(TOKENS);

const TOKENS: &[(&str, Token)] = &[
    // Code hosts and registries
    ("ghp_", GITHUB),
    ("gho_", GITHUB),
    ("ghu_", GITHUB),
    ("ghs_", GITHUB),
    ("ghr_", GITHUB),
    ("github_pat_", GITHUB),
    ("glpat-", GITLAB),
    ("gldt-", GITLAB),
    ("glrt-", GITLAB),
    ("glptt-", GITLAB),
    ("glcbt-", GITLAB),
    ("gloas-", GITLAB),
    ("glagent-", GITLAB),
    ("glsoat-", GITLAB),
    ("GR1348941", GITLAB),
    ("ATATT3", slashed("an Atlassian token", 40)),
    ("ATCTT3", slashed("an Atlassian token", 40)),
    ("npm_", plain("an npm token", 30)),
    ("pypi-", dashed("a PyPI token", 40)),
    ("cio", plain("a crates.io token", 32)),
    ("rubygems_", hex("a RubyGems key", 40)),
    ("dckr_pat_", dashed("a Docker token", 20)),
    ("dckr_oat_", dashed("a Docker token", 20)),
    ("AKCp", plain("an Artifactory key", 60)),
    // Models
    ("sk-ant-", dashed("an Anthropic key", 20)),
    ("sk-or-", dashed("an OpenRouter key", 32)),
    ("sk-proj-", dashed("an OpenAI key", 20)),
    ("sk-svcacct-", dashed("an OpenAI key", 20)),
    ("sk-admin-", dashed("an OpenAI key", 20)),
    ("sk-", dashed("an API key", 20)),
    ("hf_", plain("a Hugging Face token", 30)),
    ("api_org_", plain("a Hugging Face token", 30)),
    ("gsk_", plain("a Groq key", 32)),
    ("xai-", plain("an xAI key", 40)),
    ("pplx-", plain("a Perplexity key", 40)),
    ("r8_", plain("a Replicate token", 32)),
    // Clouds and infrastructure
    ("AKIA", AWS_KEY_ID),
    ("ASIA", AWS_KEY_ID),
    ("ABSK", slashed("an AWS key", 100)),
    ("AIza", dashed("a Google API key", 30)),
    ("GOCSPX-", dashed("a Google client secret", 20)),
    ("ya29.", dotted("a Google token", 20)),
    ("1//0", dashed("a Google token", 40)),
    ("LTAI", plain("an Alibaba Cloud key", 20)),
    ("dop_v1_", plain("a DigitalOcean token", 32)),
    ("doo_v1_", plain("a DigitalOcean token", 32)),
    ("dor_v1_", plain("a DigitalOcean token", 32)),
    ("hvs.", dashed("a Vault token", 20)),
    ("hvb.", dashed("a Vault token", 20)),
    ("hvr.", dashed("a Vault token", 20)),
    ("HRKU-", dashed("a Heroku key", 30)),
    ("fo1_", slashed("a Fly.io token", 40)),
    ("fm2_", slashed("a Fly.io token", 40)),
    ("nfp_", plain("a Netlify token", 32)),
    ("sbp_", dashed("a Supabase key", 24)),
    ("sb_secret_", dashed("a Supabase key", 24)),
    ("pscale_", dotted("a PlanetScale token", 32)),
    ("dapi", hex("a Databricks token", 32)),
    ("dp.", dotted("a Doppler token", 43)),
    ("pul-", hex("a Pulumi token", 40)),
    ("tskey-", dashed("a Tailscale key", 24)),
    ("sha256~", dashed("an OpenShift token", 40)),
    ("ops_eyJ", slashed("a 1Password token", 40)),
    ("AGE-SECRET-KEY-", plain("an age key", 40)),
    // Chat and mail
    ("xoxb-", SLACK),
    ("xoxp-", SLACK),
    ("xoxa-", SLACK),
    ("xoxc-", SLACK),
    ("xoxe-", SLACK),
    ("xoxr-", SLACK),
    ("xoxs-", SLACK),
    ("xapp-", SLACK),
    ("hooks.slack.com/", slashed("a Slack webhook", 32)),
    ("discord.com/api/webhooks/", slashed("a Discord webhook", 32)),
    ("discordapp.com/api/webhooks/", slashed("a Discord webhook", 32)),
    ("re_", dashed("a Resend key", 32)),
    ("SG.", dotted("a SendGrid key", 40)),
    ("key-", hex("a Mailgun key", 32)),
    ("xkeysib-", dashed("a Brevo key", 60)),
    // Payments and shops
    ("sk_live_", STRIPE),
    ("sk_test_", STRIPE),
    ("rk_live_", STRIPE),
    ("rk_test_", STRIPE),
    ("whsec_", slashed("a webhook secret", 24)),
    ("sk_", plain("an API key", 32)),
    ("sq0atp-", dashed("a Square token", 22)),
    ("sq0csp-", dashed("a Square token", 22)),
    ("shpat_", plain("a Shopify token", 32)),
    ("shpca_", plain("a Shopify token", 32)),
    ("shppa_", plain("a Shopify token", 32)),
    ("shpss_", plain("a Shopify token", 32)),
    // Other services
    ("lin_api_", plain("a Linear key", 32)),
    ("lin_oauth_", plain("a Linear key", 32)),
    ("ntn_", plain("a Notion token", 40)),
    ("secret_", plain("a Notion token", 40)),
    ("sntrys_", slashed("a Sentry token", 40)),
    ("sntryu_", slashed("a Sentry token", 40)),
    ("glsa_", slashed("a Grafana token", 32)),
    ("glc_", slashed("a Grafana token", 32)),
    ("NRAK-", plain("a New Relic key", 27)),
    ("PMAK-", dashed("a Postman key", 40)),
    ("figd_", dashed("a Figma token", 32)),
    ("squ_", hex("a SonarQube token", 40)),
    ("sqp_", hex("a SonarQube token", 40)),
    ("sqa_", hex("a SonarQube token", 40)),
    ("clk_", plain("a crosslore key", 32)),
    ("clp_", hex("a personal code", 40)),
    // Last, or it would hide every prefix that starts with `sk`.
    ("SK", hex("a Twilio key", 32)),
];

/// How much of a token is looked at to judge it: above every least length in the table.
const SAMPLE: usize = 128;

/// No word is this long, so such a stretch marks a token even if it happens to be pronounceable.
const UNBROKEN: usize = 16;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    PREFIXES.scan(text, |start, prefix, &Token(name, alphabet, length)| {
        let rest = text[start..].strip_prefix(prefix)?;
        // `cache-key-` and a hash is not a Mailgun key.
        let is_in_name = prefix == "key-" && text[..start].ends_with(['-', '_', '/']);
        if !is_word_start(&text[..start]) || is_in_name {
            return None;
        }
        let sample = &rest[..run(head(rest, SAMPLE), alphabet)];
        if sample.len() < length {
            return None;
        }
        if is_written(sample) {
            return Some(start + sample.len() / 2);
        }
        let body = rest[..run(rest, |b| alphabet(b) || is_alphanumeric(b))].trim_end_matches('.');
        let end = start + prefix.len() + body.len();
        found.push(Secret { span: start..end, name });
        if name == AWS_KEY_ID.0 {
            found.extend(aws_secret_after(text, end));
        }
        Some(end)
    });
}

/// A placeholder or a name that shares the prefix, such as `sk-learn-compatible-estimators`.
fn is_written(body: &str) -> bool {
    let is_short = |stretch: &str| stretch.len() < UNBROKEN;
    let is_one_case = !body.contains(char::is_uppercase) || !body.contains(char::is_lowercase);
    let is_words = is_one_case || parts(body).all(|part| part.len() > 2);
    is_masked(body)
        || is_words
            && !is_random(body)
            && body.split(|c: char| !c.is_ascii_alphanumeric()).all(is_short)
}

/// The secret half of an AWS key has no prefix, but it is usually pasted right after the id.
fn aws_secret_after(text: &str, id_end: usize) -> Option<Secret> {
    let near = head(&text[id_end..], SAMPLE);
    let mut words = near.split(|c: char| !c.is_ascii() || !is_base64(c as u8) || c == '=');
    let word =
        words.find(|word| word.len() == 40 && !word.bytes().all(is_hex) && is_random(word))?;
    let start = offset(text, word);
    Some(Secret { span: start..start + word.len(), name: AWS_KEY_ID.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_is_found_under_its_own_name() {
        for (prefix, Token(name, _, length)) in TOKENS {
            let text = format!("try {prefix}{} now", "A7".repeat(length.div_ceil(2)));
            assert_eq!(crate::find_secret(&text), Some(*name), "{prefix}");
            assert_eq!(crate::redact(&text), "try [redacted] now");
        }
    }
}
