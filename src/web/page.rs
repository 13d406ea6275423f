//! The page's HTML: the template, with the operator's text and a shared result filled in.

use askama::Template;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;

use super::assets::{Asset, Assets};
use super::headline::headline;
use super::{card, policy};
use crate::api::{PageData, TestResult};
use crate::config::Config;
use crate::config::results::AddressPrivacy;
use speedd_method::{LONG_LOAD_S, LONGEST_LOAD_S};

const DESCRIPTION: &str = "Measure your connection's speed and its latency under load, and learn what holds it back.";

/// All that main.js imports, so that a browser fetches them at once rather than level by level.
const MODULES: [&str; 11] = [
    "compare",
    "failure",
    "history",
    "live",
    "run",
    "share",
    "view/chart",
    "view/details",
    "view/dom",
    "view/format",
    "view/result",
];

pub enum Content {
    Test,
    Shared(Box<TestResult>),
    Missing,
    Unreadable,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    config: &'a Config,
    assets: &'a Assets,
    /// The server's public URL, which link previews and the curl line need in full.
    base: &'a str,
    data: PageData,
}

pub fn respond(config: &Config, assets: &Assets, content: Content, base: &str, request: &HeaderMap) -> Response {
    let status = match content {
        Content::Test | Content::Shared(_) => StatusCode::OK,
        Content::Missing => StatusCode::NOT_FOUND,
        Content::Unreadable => StatusCode::SERVICE_UNAVAILABLE,
    };
    let html = Page::new(config, assets, content, base).to_string();
    let mut response = Asset::new("page.html", html.into()).respond(request, "private, no-cache");
    if status != StatusCode::OK {
        *response.status_mut() = status;
    }
    assets.policy.apply(response.headers_mut());
    policy::isolate(response.headers_mut(), base, request);
    response
}

impl<'a> Page<'a> {
    fn new(config: &'a Config, assets: &'a Assets, content: Content, base: &'a str) -> Self {
        let (root, result, failure) = match content {
            Content::Test => ("./", None, None),
            Content::Shared(result) => ("../", Some(*result), None),
            Content::Missing => ("../", None, Some("missing")),
            Content::Unreadable => ("../", None, Some("unreadable")),
        };
        let data = PageData {
            root,
            public_url: (!config.server.public_url.is_empty()).then(|| base.to_owned()),
            family_hosts: config.page.family_hosts().map(|hosts| hosts.map(str::to_owned)),
            load_s: [LONGEST_LOAD_S, LONG_LOAD_S],
            result,
            failure,
        };
        Self { config, assets, base, data }
    }

    fn heading(&self) -> String {
        self.data.result.as_ref().map_or_else(|| self.config.page.title.clone(), headline)
    }

    fn description(&self) -> &str {
        self.data.result.as_ref().map_or(DESCRIPTION, |result| &result.summary)
    }

    fn asset(&self, name: &str) -> String {
        format!("{}assets/{}/{name}", self.data.root, self.assets.version)
    }

    fn retention_days(&self) -> Option<u64> {
        self.config.results.retention.0.map(|time| time.as_secs().div_ceil(86_400))
    }

    /// With no `<` in it, no text can end the script element.
    fn data_json(&self) -> String {
        serde_json::to_string(&self.data).unwrap_or_default().replace('<', "\\u003c")
    }

    fn contact_link(&self) -> Option<String> {
        let contact = self.config.page.contact.trim();
        if contact.contains(char::is_whitespace) {
            None
        } else if ["https://", "http://", "mailto:", "tel:"].iter().any(|scheme| contact.starts_with(scheme)) {
            Some(contact.to_owned())
        } else {
            contact.contains('@').then(|| format!("mailto:{contact}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(toml: &str) -> String {
        let config: Config = toml::from_str(toml).unwrap();
        Page::new(&config, &Assets::load(&config.page).unwrap(), Content::Test, "/").to_string()
    }

    #[test]
    fn only_addresses_become_links() {
        let contact = |text| page(&format!("page.contact = '{text}'"));
        assert!(contact("noc@example.net").contains(r#"href="mailto:noc@example.net""#));
        assert!(contact("https://example.net/?a&b").contains(r#"href="https://example.net/?a&#38;b""#));
        for text in ["javascript:alert(1)", "Ring 555 0100 or mail noc@example.net"] {
            assert!(contact(text).contains(&format!("Contact: {text}")), "{text}");
        }
        assert!(!contact(" ").contains("Contact"));
    }

    #[test]
    fn the_privacy_note_follows_the_config() {
        assert!(page("").contains("your result for 90 days, with your browser's name and the first part"));
        let note = page("[results]\naddress = 'full'\nretention = 'forever'");
        assert!(note.contains("deletes it, with your browser's name and your address."));
        assert!(page("results.store = false").contains("keeps no results"));
    }
}
