//! The one way in which a public route reads a body into memory. axum's own extractors are given a
//! limit of zero, and `clippy.toml` forbids `to_bytes`, so a new route cannot do without this.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use futures_util::TryStreamExt;
use http::StatusCode;

use super::error::ApiError;
use crate::net::{Charge, Connection, Evicted};

const DEADLINE: Duration = Duration::from_secs(15);

/// Reads at most `most_bytes`, within the deadline and the daemon's memory budget.
pub async fn read(body: Body, connection: &Arc<Connection>, most_bytes: usize) -> Result<Bytes, ApiError> {
    let reading = async {
        let (mut chunks, mut whole, mut charge) = (body.into_data_stream(), Vec::new(), Charge::new(connection));
        while let Some(chunk) = chunks.try_next().await.map_err(|_| ApiError::bad_request("The body is cut off."))? {
            if whole.len() + chunk.len() > most_bytes {
                let message = format!("The body is over {} KiB.", most_bytes >> 10);
                return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message));
            }
            whole.extend_from_slice(&chunk);
            charge.set(whole.capacity()).map_err(|Evicted| {
                let message = "The server is receiving too many large requests.";
                ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "server_busy", message).retry_after(DEADLINE.as_secs())
            })?;
        }
        Ok(whole.into())
    };
    tokio::time::timeout(DEADLINE, reading).await.unwrap_or_else(|_| {
        let message = format!("The body did not arrive within {} s.", DEADLINE.as_secs());
        Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "too_slow", message))
    })
}
