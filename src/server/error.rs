use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{StatusCode, header};

use crate::api::ErrorBody;
use crate::net::SinkError;

/// On a public route its message is a sentence. On the control socket it is a clause, which
/// speedctl prints after its own name.
#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    body: ErrorBody,
    retry_after: Option<u64>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { status, body: ErrorBody { error: code.into(), message: message.into() }, retry_after: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, [(header::CACHE_CONTROL, "no-store")], Json(self.body)).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        response
    }
}

impl From<SinkError> for ApiError {
    fn from(error: SinkError) -> Self {
        match error {
            SinkError::Cut(_) => Self::new(
                StatusCode::TOO_MANY_REQUESTS,
                "transfer_cut",
                "The upload was cut, as its test is over or a data budget is spent.",
            )
            .retry_after(60),
            SinkError::Broken => {
                Self::new(StatusCode::BAD_REQUEST, "upload_broken", "The upload ended before its last byte.")
            }
        }
    }
}
