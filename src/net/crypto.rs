//! The cryptography beneath TLS and QUIC, for daemon and client.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

#[expect(deprecated, reason = "ring has no post-quantum key exchange")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}
