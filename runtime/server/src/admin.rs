//! The operator's web page, JSON API, metrics and health check, on a thread of their own.

mod api;
mod guard;
mod metrics;
mod page;
mod refusal;
mod saved;
mod token;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
pub use guard::Access;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde_json::json;
pub use token::Token;
use tokio::sync::{Semaphore, oneshot};

use crate::Server;

/// More wait their turn, so that strangers cannot take the files that rooms need.
const MAX_CONNECTIONS: usize = 256;
/// For a request's head to arrive, on a new connection or an idle one.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 64 << 10;

/// Dropping it closes the port.
pub struct Admin {
    address: SocketAddr,
    _open: oneshot::Sender<()>,
}

impl Admin {
    pub fn start(server: Server, listener: TcpListener, access: Access) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (_open, closed) = oneshot::channel();
        runtime.spawn(accept(listener, routes(server, Arc::new(access))));
        thread::Builder::new()
            .name("kumpu-admin".into())
            .spawn(move || runtime.block_on(closed))?;
        Ok(Self { address, _open })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

fn routes(server: Server, access: Arc<Access>) -> Router {
    Router::new()
        .nest("/api", api::routes().merge(saved::routes()))
        .route("/metrics", get(metrics::scrape))
        .route_layer(from_fn_with_state(access.clone(), guard::need_token))
        .route("/health", get(health))
        .merge(page::routes())
        .layer(from_fn_with_state(access, guard::need_own_site))
        .layer(map_response(refusal::as_json))
        .layer(map_response(guard::confine))
        .with_state(server)
}

async fn accept(mut listener: tokio::net::TcpListener, routes: Router) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES);
    while let Ok(place) = places.clone().acquire_owned().await {
        // This one outlasts errors, such as having no file to spare.
        let (stream, _) = axum::serve::Listener::accept(&mut listener).await;
        let service = TowerToHyperService::new(routes.clone());
        let connection = http.serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}

/// It needs no token, so it tells no more than a load balancer needs. Matches go on without the
/// database, so its absence is no reason to replace a server.
async fn health(State(server): State<Server>) -> impl IntoResponse {
    let health = server.health();
    let is_ready = health.ok && !health.draining;
    let status = if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let database = health.database.is_none();
    (status, Json(json!({ "ok": health.ok, "draining": health.draining, "database": database })))
}
