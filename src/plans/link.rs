//! The token in a link that tells the server who follows it. It is encrypted as well as authenticated, so that a link
//! that is passed on gives no subscriber's id away.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::config::Config;
use crate::config::admin::HASH_SEPARATOR;

/// Either may be empty.
#[derive(Debug, PartialEq)]
pub struct Claim {
    pub subscriber: String,
    pub plan: String,
}

pub struct LinkKey(LessSafeKey);

impl LinkKey {
    /// From `link_secret`, or else from the hash of the help desk's password, which has a random salt.
    pub fn of(config: &Config) -> Option<Self> {
        let hash = config.admin.password_hash.trim().replace(HASH_SEPARATOR, "$");
        let secret = config.subscribers.link_secret.for_link().or(Some(&hash)).filter(|secret| !secret.is_empty())?;
        let key = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), b"speedd subscriber link");
        Some(Self(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key.as_ref()).ok()?)))
    }

    pub fn seal(&self, claim: &Claim) -> Option<String> {
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut sealed = serde_json::to_vec(&[&claim.subscriber, &claim.plan]).ok()?;
        self.0.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut sealed).ok()?;
        Some(BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn open(&self, token: &str) -> Option<Claim> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(token.trim()).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut()?;
        let json = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
        let (subscriber, plan) = serde_json::from_slice(json).ok()?;
        Some(Claim { subscriber, plan })
    }
}
