//! The headers of every help desk page, and the page that asks for the password.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use http::{StatusCode, header};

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

pub fn respond(status: StatusCode, page: &impl Template) -> Response {
    let mut response = (status, [(header::CACHE_CONTROL, "no-store")], Html(page.to_string())).into_response();
    Policy::strictest().apply(response.headers_mut());
    response
}
