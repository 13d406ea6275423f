//! Makes the link with which a customer's test gets a ticket's reference.

use askama::Template;
use axum::response::Response;
use http::StatusCode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::reply::respond;
use super::search::Search;
use crate::api::LONGEST_REFERENCE;
use crate::config::Config;

/// Also dots and the like are escaped: mail and chat programs drop them from the end of a link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');

#[derive(Template)]
#[template(path = "desk/link.html")]
struct LinkPage<'a> {
    site: &'a str,
    config: &'a Config,
    search: &'a Search,
    base: &'a str,
    is_too_long: bool,
    /// What follows the base in the customer's link, and in the link to the results.
    paths: Option<(String, String)>,
}

pub fn ticket_link(config: &Config, base: &str, search: &Search) -> Response {
    let is_too_long = search.value("ticket").chars().count() > LONGEST_REFERENCE;
    let paths = search.get("ticket").filter(|_| !is_too_long).map(|reference| {
        let reference = utf8_percent_encode(reference, ESCAPED);
        let token = config.access.token.for_link().map(|token| format!("token={token}&")).unwrap_or_default();
        (format!("?{token}ref={reference}"), format!("admin?ref={reference}"))
    });
    let status = if is_too_long { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    respond(status, &LinkPage { site: &config.page.title, config, search, base, is_too_long, paths })
}
