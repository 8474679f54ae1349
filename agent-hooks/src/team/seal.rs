//! Seals personal facts under a code that only their owner's machines know.

use anyhow::{Context, Result, ensure};
use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use crosslore_memory::Scope;
use crosslore_memory::team::wire::{Member, Numbered, Offer};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{hex, pasted, random_hex};

const PREFIX: &str = "clp_";
const CODE_BYTES: usize = 20;
/// The header of the event that makes a personal space known before it has a fact.
const GREETING: &str =
    r#"{"v":1,"kind":"greeting","fact":"0000000000","replaces":[],"at":0,"body_hash":null}"#;

/// It is random, so it needs no stretching. Like a key, it is not printed by accident.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Code(String);

impl Code {
    pub const VARIABLE: &str = "CROSSLORE_PERSONAL_CODE";

    pub fn new() -> Result<Self> {
        Ok(Self(format!("{PREFIX}{}", random_hex::<CODE_BYTES>()?)))
    }

    pub fn from_environment() -> Result<Option<Self>> {
        pasted::from_variable(Self::VARIABLE, Self::parse)
    }

    pub fn parse(typed: &str) -> Result<Self> {
        let code = pasted::bare(typed).to_lowercase();
        let digits = code.strip_prefix(PREFIX).unwrap_or_default();
        ensure!(
            digits.len() == 2 * CODE_BYTES && digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "that is not a personal code, which is {PREFIX} and {} hex digits",
            2 * CODE_BYTES
        );
        Ok(Self(code))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The name that the server knows one of its spaces by.
    pub fn tag(&self, member: &Member, scope: Scope) -> String {
        hex(&self.derive("tag", member, scope).as_ref()[..16])
    }

    pub(super) fn seal(&self, member: &Member, scope: Scope) -> Result<Seal> {
        let key = RandomizedNonceKey::new(&AES_256_GCM, self.derive("key", member, scope).as_ref());
        Ok(Seal { tag: self.tag(member, scope), key: key.ok().context("no cipher is at hand")? })
    }

    /// Each space has a key of its own, so that a server cannot move events between them.
    fn derive(&self, purpose: &str, member: &Member, scope: Scope) -> hmac::Tag {
        let label = format!("crosslore {purpose} {scope} {}", member.project_id);
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.0.as_bytes()), label.as_bytes())
    }
}

/// A sealed body is the nonce and the ciphertext, bound to the event's id. An event with no body
/// gets a seal over nothing, so that a server cannot make one up.
pub(super) struct Seal {
    pub tag: String,
    key: RandomizedNonceKey,
}

impl Seal {
    pub fn greeting() -> Offer {
        Offer {
            id: hex(&Sha256::digest(GREETING)),
            header: GREETING.into(),
            body: None,
            author: None,
        }
    }

    pub fn close(&self, offer: &Offer) -> Result<Offer> {
        let mut bytes = offer.body.clone().unwrap_or_default().into_bytes();
        let nonce = self.key.seal_in_place_append_tag(Aad::from(&offer.id), &mut bytes);
        let nonce = nonce.ok().context("a fact could not be sealed")?;
        let nonce: &[u8; NONCE_LEN] = nonce.as_ref();
        Ok(Offer { body: Some(STANDARD.encode([&nonce[..], &bytes].concat())), ..offer.clone() })
    }

    /// None for the greeting. A broken seal leaves a body that the store refuses as edited.
    pub fn open(&self, event: &Numbered) -> Option<Numbered> {
        let header = serde_json::from_str::<Value>(&event.header).unwrap_or_default();
        let body = match &event.body {
            None if header["body_hash"].is_string() => None,
            sealed => match sealed.as_ref().and_then(|sealed| self.unseal(&event.id, sealed)) {
                Some(body) => Some(body).filter(|body| !body.is_empty()),
                None => Some(String::new()),
            },
        };
        (event.header != GREETING).then(|| Numbered { body, ..event.clone() })
    }

    fn unseal(&self, id: &str, sealed: &str) -> Option<String> {
        let mut bytes = STANDARD.decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_at_mut_checked(NONCE_LEN)?;
        let nonce = Nonce::try_assume_unique_for_key(nonce).ok()?;
        String::from_utf8(self.key.open_in_place(nonce, Aad::from(id), rest).ok()?.into()).ok()
    }
}
