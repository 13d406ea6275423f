//! Makes the link with which a customer's test gets a ticket's reference, a subscriber and a plan.

use askama::Template;
use axum::response::Response;
use http::StatusCode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::reply::respond;
use super::search::Search;
use crate::api::{LONGEST_REFERENCE, SUBSCRIBER_PARAMETER};
use crate::config::{Config, plans};
use crate::plans::{Claim, LONGEST_ID, LinkKey};

/// Also dots and the like are escaped: mail and chat programs drop them from the end of a link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');

#[derive(Template)]
#[template(path = "desk/link.html")]
struct LinkPage<'a> {
    site: &'a str,
    config: &'a Config,
    search: &'a Search,
    base: &'a str,
    complaint: Option<String>,
    /// What follows the base in the customer's link, and in the link to the results.
    paths: Option<(String, String)>,
}

pub fn ticket_link(config: &Config, base: &str, search: &Search) -> Response {
    let made = paths(config, search);
    let status = if made.is_ok() { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    let (complaint, paths) = (made.clone().err(), made.unwrap_or_default());
    respond(status, &LinkPage { site: &config.page.title, config, search, base, complaint, paths })
}

/// `None` until the form is filled in.
fn paths(config: &Config, search: &Search) -> Result<Option<(String, String)>, String> {
    let [reference, subscriber, plan] = ["ticket", "subscriber", "plan"].map(|name| search.value(name));
    if reference.chars().count() > LONGEST_REFERENCE {
        return Err(format!("A reference may have at most {LONGEST_REFERENCE} characters."));
    }
    if subscriber.chars().count() > LONGEST_ID {
        return Err(format!("A subscriber’s id may have at most {LONGEST_ID} characters."));
    }
    if !plan.is_empty() && plans::position(&config.plans, plan).is_none() {
        return Err(format!("“{plan}” is not one of this server’s plans."));
    }
    let claim = Claim { subscriber: subscriber.to_owned(), plan: plan.to_owned() };
    let is_claimed = config.has_plans() && !(subscriber.is_empty() && plan.is_empty());
    let sealed = LinkKey::of(config).filter(|_| is_claimed).and_then(|key| key.seal(&claim)).unwrap_or_default();
    let pair = |(name, value): &(&str, &str)| {
        (!value.is_empty()).then(|| format!("{name}={}", utf8_percent_encode(value, ESCAPED)))
    };
    let carried: Vec<_> =
        [(SUBSCRIBER_PARAMETER, sealed.as_str()), ("ref", reference)].iter().filter_map(pair).collect();
    let token = config.access.token.for_link().map(|token| format!("token={token}&")).unwrap_or_default();
    let results = [("ref", reference), ("subscriber", subscriber), ("plan", plan)].iter().find_map(pair);
    let results = results.filter(|_| !carried.is_empty());
    Ok(results.map(|results| (format!("?{token}{}", carried.join("&")), format!("admin?{results}"))))
}
