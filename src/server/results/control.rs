//! What `speedctl results` asks of the daemon. Long replies are read as the caller takes them.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{Stream, StreamExt, TryStreamExt};
use http::{StatusCode, header};
use serde::{Deserialize, Serialize};

use crate::api::{ResultCount, ResultFilter, ResultQuery, StoredResult, Tally};
use crate::server::{ApiError, App};
use crate::store::StoreError;

pub fn control_routes(_: &Arc<App>) -> anyhow::Result<Router<Arc<App>>> {
    Ok(Router::new()
        .route("/results/list", post(list))
        .route("/results/export", post(export))
        .route("/results/count", post(count))
        .route("/results/delete", post(delete_matching))
        .route("/results/backup", get(backup))
        .route("/results/id/{id}", get(show).delete(delete)))
}

#[derive(Deserialize)]
struct Depth {
    #[serde(default)]
    samples: bool,
}

async fn list(State(app): State<Arc<App>>, Json(filter): Json<ResultFilter>) -> Result<Body, ApiError> {
    let pages = app.store.summaries(filter, None);
    json_lines(pages.map_ok(|page| page.into_iter().map(|(_, summary)| summary).collect())).await
}

async fn export(
    State(app): State<Arc<App>>,
    Query(depth): Query<Depth>,
    Json(filter): Json<ResultFilter>,
) -> Result<Body, ApiError> {
    json_lines(app.store.export(filter, depth.samples)).await
}

async fn count(State(app): State<Arc<App>>, Json(filter): Json<ResultFilter>) -> Result<Json<Tally>, ApiError> {
    Ok(Json(app.store.tally(filter).await?))
}

async fn delete_matching(
    State(app): State<Arc<App>>,
    Json(filter): Json<ResultFilter>,
) -> Result<Json<ResultCount>, ApiError> {
    let results = app.store.delete_matching(filter).await?;
    tracing::info!(results, "deleted results on request");
    Ok(Json(ResultCount { results }))
}

async fn show(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Query(depth): Query<Depth>,
    Query(query): Query<ResultQuery>,
) -> Result<Json<StoredResult>, ApiError> {
    let stored = app.store.find_in_full(&id, depth.samples).await?.ok_or_else(no_such_result)?;
    Ok(Json(StoredResult { result: stored.result.for_client_that_understands(query.understands.as_slice()), ..stored }))
}

async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Json<ResultCount>, ApiError> {
    if !app.store.delete(&id).await? {
        return Err(no_such_result());
    }
    tracing::info!(results = 1, "deleted results on request");
    Ok(Json(ResultCount { results: 1 }))
}

async fn backup(State(app): State<Arc<App>>) -> Result<impl IntoResponse, ApiError> {
    let (bytes, chunks) = app.store.backup().await?;
    Ok(([(header::CONTENT_LENGTH, bytes)], Body::from_stream(chunks)))
}

/// One JSON value on each line. A failure after the first page breaks the connection off.
async fn json_lines<T: Serialize + Send + 'static>(
    pages: impl Stream<Item = Result<Vec<T>, StoreError>> + Send + 'static,
) -> Result<Body, ApiError> {
    let mut chunks = pages
        .map(|page| {
            let mut lines = Vec::new();
            for item in page? {
                serde_json::to_writer(&mut lines, &item)?;
                lines.push(b'\n');
            }
            Ok::<_, StoreError>(lines)
        })
        .fuse()
        .boxed();
    let first = chunks.try_next().await?;
    Ok(Body::from_stream(futures_util::stream::iter(first.map(Ok)).chain(chunks)))
}

fn no_such_result() -> ApiError {
    ApiError::not_found("there is no result with this id; it may have expired")
}

/// For the operator, with the cause.
impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        let message = error.to_string();
        match error {
            StoreError::Off => Self::new(StatusCode::CONFLICT, "storing_off", message),
            StoreError::Rejected(_) => Self::new(StatusCode::CONFLICT, "storage_refused", message),
            _ => Self::new(StatusCode::SERVICE_UNAVAILABLE, "storage_failed", message).retry_after(30),
        }
    }
}
