//! Errors, which all go out as `{ "error": "…" }`.

use axum::Json;
use axum::body::to_bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::Error;

pub(super) type Answer<T> = Result<Json<T>, Refusal>;

pub(super) struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

impl From<kumpu_store::Error> for Refusal {
    fn from(error: kumpu_store::Error) -> Self {
        Error::Store(error).into()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NoSuchRoom | Error::NoSuchPlayer => StatusCode::NOT_FOUND,
            Error::BadPack(_)
            | Error::OtherGame { .. }
            | Error::Store(kumpu_store::Error::Refused(_)) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Store(kumpu_store::Error::Unavailable(_)) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

/// Wraps our refusals and axum's own alike.
pub(super) async fn as_json(response: Response) -> Response {
    let is_json =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if response.status().is_success() || is_json {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let error = match &*String::from_utf8_lossy(&text) {
        "" => head.status.to_string(),
        text => text.to_owned(),
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    (head, Json(json!({ "error": error }))).into_response()
}
