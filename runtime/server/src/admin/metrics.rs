//! Metrics for Prometheus. None has a label for a room or a player, whose numbers have no bound.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use crate::{RoomView, Server};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn scrape(State(server): State<Server>) -> impl IntoResponse {
    let (health, totals, rooms) = (server.health(), server.totals(), server.rooms());
    let saving = server.store().health();
    let mut registry = Registry::with_prefix("kumpu");
    let labels = [("game", server.game().to_owned()), ("version", health.version)];
    registry.register("server", "What this server runs", Info::new(labels));

    let worst = |ms: fn(&RoomView) -> f64| rooms.iter().map(ms).fold(0.0, f64::max) / 1e3;
    for (name, help, value) in [
        ("uptime_seconds", "Time since the server started", health.seconds as f64),
        ("draining", "1 once it takes no new players", health.draining.into()),
        ("database_up", "1 unless the database last failed", health.database.is_none().into()),
        ("rooms", "Open rooms", health.rooms.into()),
        ("players", "Seats that are taken, bots' included", health.players.into()),
        ("tick_p50_seconds", "The median tick of the slowest room", worst(|it| it.tick_ms.p50)),
        ("tick_p99_seconds", "The 99th percentile of the slowest room", worst(|it| it.tick_ms.p99)),
        ("saves_waiting", "Reads and changes that wait for the database", saving.waiting as f64),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    for (name, help, value) in [
        ("ticks", "Ticks of all rooms", totals.summary.ticks),
        ("snapshots", "Snapshots sent", totals.summary.snapshots),
        ("sent_bytes", "UDP payload sent", totals.summary.bytes_sent),
        ("received_bytes", "UDP payload received", totals.summary.bytes_received),
        ("script_errors", "Errors in the game's scripts", totals.script_errors),
        ("rooms_opened", "Rooms opened", totals.rooms_opened),
        ("rooms_failed", "Rooms that ended in a fault", totals.rooms_failed),
        ("players_refused", "Newcomers who were turned away", totals.refused),
        ("datagrams_dropped", "Datagrams for which a room had no space", totals.dropped),
        ("saves", "Changes committed to saved data", saving.saved),
        ("saves_refused", "Reads and changes of saved data that were refused", saving.refused),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("a string takes any text");
    ([(header::CONTENT_TYPE, OPEN_METRICS)], text)
}
