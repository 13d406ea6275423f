//! What a browser may do with the pages: load from this server, and nothing else.

use axum::http::{HeaderMap, HeaderValue, header};

use crate::config::page::Page;

/// `scripts` and `hosts` are further sources, each after a space.
fn directives(scripts: &str, hosts: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self'{scripts}; connect-src 'self'{hosts}; \
         style-src 'self'; img-src 'self'; font-src 'self'; worker-src 'self'; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
}

/// A Content-Security-Policy with the headers that go with it.
pub struct Policy(HeaderValue);

impl Policy {
    /// Also allows the one inline script, and tests against the operator's two other names.
    pub fn for_page(page: &Page, script_hash: &str) -> anyhow::Result<Self> {
        let hosts: String = page.family_hosts().into_iter().flatten().flat_map(|host| [" ", host, ":*"]).collect();
        Ok(Self(directives(&format!(" 'sha256-{script_hash}'"), &hosts).try_into()?))
    }

    pub fn strictest() -> Self {
        Self(directives("", "").try_into().expect("the policy is ASCII"))
    }

    pub fn apply(&self, headers: &mut HeaderMap) {
        headers.insert(header::CONTENT_SECURITY_POLICY, self.0.clone());
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        // A result's address is its only secret.
        headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    }
}
