//! The page's files. They hold no data, and so need no token.

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use include_dir::{Dir, include_dir};

use crate::Server;

/// By name, so that Cargo notices an edit.
macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = files!(
    "index.html" "style.css" "main.js" "dom.js" "api.js" "format.js"
    "rooms.js" "errors.js" "moderation.js" "saved.js" "deploys.js"
);

/// A room's code is drawn as its players see it.
static ICONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../stage/shell/assets/shell/icons");

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/", get(|| file(Path("index.html".into()))))
        .route("/page/{name}", get(file))
}

async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let own = FILES.iter().find(|(own, _)| *own == name).map(|(_, bytes)| *bytes);
    let bytes = own.or_else(|| Some(ICONS.get_file(&name)?.contents()));
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    Ok(([(header::CONTENT_TYPE, kind)], bytes.ok_or(StatusCode::NOT_FOUND)?))
}
