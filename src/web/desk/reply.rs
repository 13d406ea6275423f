//! The headers of every help desk page, and the pages that only ask for the password or say one thing.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use http::{StatusCode, header};

use super::search::Search;
use crate::web::policy::Policy;

#[derive(Template)]
#[template(path = "desk/sign_in.html")]
struct SignIn<'a> {
    site: &'a str,
    complaint: Option<&'a str>,
}

pub fn sign_in(site: &str, status: StatusCode, complaint: Option<&str>) -> Response {
    respond(status, &SignIn { site, complaint })
}

#[derive(Template)]
#[template(path = "desk/message.html")]
struct Message<'a> {
    site: &'a str,
    text: &'a str,
    search: &'a Search,
}

/// One sentence, and the way back to the search.
pub fn message(site: &str, status: StatusCode, text: &str, search: &Search) -> Response {
    respond(status, &Message { site, text, search })
}

pub fn respond(status: StatusCode, page: &impl Template) -> Response {
    let mut response = (status, [(header::CACHE_CONTROL, "no-store")], Html(page.to_string())).into_response();
    Policy::strictest().apply(response.headers_mut());
    response
}
