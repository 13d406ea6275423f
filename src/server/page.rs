//! The routes of the page, its assets, and shared results with their cards.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};

use super::{ApiError, App, card, public_base, results};
use crate::api::TestResult;
use crate::net::Connection;
use crate::web::card::{HEIGHT, WIDTH};
use crate::web::page::{self, Content};
use crate::web::{Asset, Assets, stylesheet};

/// The largest result that `POST /card.png` draws.
const LARGEST_RESULT: usize = 128 * 1024;

/// All that is fixed once the config is read.
struct PageState {
    app: Arc<App>,
    assets: Assets,
}

pub fn routes(app: &Arc<App>) -> anyhow::Result<Router<Arc<App>>> {
    let page = &app.config.page;
    let assets = Assets::load(page)?;
    let theme = Arc::new(Asset::new("theme.css", stylesheet(page.accent).into()));
    let site = PageState { app: app.clone(), assets };
    Ok(Router::new()
        .route("/", get(home))
        .route("/assets/{*path}", get(asset))
        .route("/theme.css", get(move |headers: HeaderMap| async move { theme.revalidated(&headers) }))
        .route("/r/{id}", get(shared))
        .route("/r/{id}/", get(without_last_slash))
        .route("/r/{id}/card.png", get(stored_card))
        .route("/card.png", post(posted_card))
        .with_state(Arc::new(site)))
}

async fn home(
    State(site): State<Arc<PageState>>,
    Extension(connection): Extension<Arc<Connection>>,
    headers: HeaderMap,
) -> Response {
    let base = public_base(&site.app, &headers, &connection);
    page::respond(&site.app.config, &site.assets, Content::Test, &base, &headers)
}

async fn asset(State(site): State<Arc<PageState>>, uri: Uri, headers: HeaderMap) -> Result<Response, ApiError> {
    site.assets
        .respond(uri.path().trim_start_matches("/assets/"), &headers)
        .ok_or_else(|| ApiError::not_found("There is no such file."))
}

/// Not decoded: no id needs escaping, so one that has escapes is simply not found.
fn id_in(uri: &Uri) -> &str {
    uri.path().split('/').nth(2).unwrap_or_default()
}

async fn shared(
    State(site): State<Arc<PageState>>,
    uri: Uri,
    Extension(connection): Extension<Arc<Connection>>,
    headers: HeaderMap,
) -> Response {
    let content = match site.app.store.find(id_in(&uri)).await {
        Ok(Some(result)) => Content::Shared(Box::new(result)),
        Ok(None) => Content::Missing,
        Err(_) => Content::Unreadable,
    };
    let base = public_base(&site.app, &headers, &connection);
    page::respond(&site.app.config, &site.assets, content, &base, &headers)
}

async fn without_last_slash(uri: Uri) -> Response {
    let id: String = form_urlencoded::byte_serialize(id_in(&uri).as_bytes()).collect();
    Redirect::permanent(&format!("../{id}")).into_response()
}

async fn stored_card(State(site): State<Arc<PageState>>, uri: Uri) -> Result<Response, ApiError> {
    let result = results::public(&site.app, id_in(&uri)).await?;
    card::respond(result, &site.app.config.page, WIDTH, HEIGHT).await
}

/// Draws a result that the page holds, so that saving an image needs nothing stored.
async fn posted_card(
    State(site): State<Arc<PageState>>,
    Extension(connection): Extension<Arc<Connection>>,
    body: Body,
) -> Result<Response, ApiError> {
    let body = super::body::read(body, &connection, LARGEST_RESULT).await?;
    let result: TestResult = serde_json::from_slice(&body)
        .map_err(|error| ApiError::bad_request(format!("The body is not a result: {error}.")))?;
    card::respond(result, &site.app.config.page, WIDTH, HEIGHT).await
}
