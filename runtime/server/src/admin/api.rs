//! The JSON API for rooms, moderation and deploys.

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use kumpu_pack::MAX_GAME_BYTES;
use kumpu_store::{Ban, Deployment};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::refusal::{Answer, Refusal};
use crate::{ErrorView, RoomView, Server};

/// Enough for the longest list of words.
pub(super) const MAX_BODY_BYTES: u64 = 2 << 20;
/// The largest game, and the archive's own tables.
const MAX_PACK_BYTES: u64 = MAX_GAME_BYTES + (16 << 20);
const KEY_DIGITS: usize = 64;

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/server", get(status))
        .route("/servers", get(servers))
        .route("/drain", post(drain))
        .route("/rooms", get(rooms))
        .route("/rooms/{room}/players/{player}/{action}", post(moderate))
        .route("/errors", get(errors))
        .route("/bans", get(bans))
        .route("/bans/{key}", put(ban).delete(unban))
        .route("/words", get(words).put(set_words))
        .route("/deployments", get(deployments).post(deploy))
        .route("/roll-back", post(roll_back))
}

/// A body that says that it is too long is refused unread.
pub(super) async fn read(body: Body, most: u64) -> Result<Vec<u8>, Refusal> {
    let refusal = || {
        let why = format!("The body must arrive whole, and be at most {most} bytes.");
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, why)
    };
    if body.size_hint().lower() > most {
        return Err(refusal());
    }
    Ok(to_bytes(body, most as usize).await.map_err(|_| refusal())?.into())
}

/// Whatever its content type, so that `curl -d` will do.
async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    serde_json::from_slice(&read(body, MAX_BODY_BYTES).await?)
        .map_err(|error| Refusal(StatusCode::BAD_REQUEST, format!("In the body: {error}.")))
}

async fn status(State(server): State<Server>) -> Json<Value> {
    Json(json!({
        "game": server.game(),
        "id": server.id(),
        "health": server.health(),
        "totals": server.totals(),
        "saving": server.store().health(),
    }))
}

async fn servers(State(server): State<Server>) -> Answer<Vec<Value>> {
    let listed = server.store().directory(server.game()).await?.into_iter().map(|it| {
        json!({
            "id": it.id,
            "address": it.address,
            "rooms": it.rooms.len(),
            "players": it.players,
            "capacity": it.capacity,
            "draining": it.draining,
        })
    });
    Ok(Json(listed.collect()))
}

async fn drain(State(server): State<Server>) -> StatusCode {
    server.drain();
    StatusCode::NO_CONTENT
}

async fn rooms(State(server): State<Server>) -> Json<Vec<RoomView>> {
    let mut rooms = server.rooms();
    rooms.sort_by(|a, b| a.code.cmp(&b.code));
    Json(rooms)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Kick,
    Mute,
    Unmute,
}

async fn moderate(
    State(server): State<Server>,
    Path((room, player, action)): Path<(String, u32, Action)>,
) -> Result<StatusCode, Refusal> {
    match action {
        Action::Kick => server.kick(&room, player)?,
        Action::Mute => server.mute(&room, player, true)?,
        Action::Unmute => server.mute(&room, player, false)?,
    }
    Ok(StatusCode::NO_CONTENT)
}

async fn errors(State(server): State<Server>) -> Json<Vec<ErrorView>> {
    Json(server.errors())
}

async fn bans(State(server): State<Server>) -> Answer<Vec<Ban>> {
    Ok(Json(server.store().bans().await?))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Grounds {
    name: String,
    reason: String,
}

async fn ban(
    State(server): State<Server>,
    Path(key): Path<String>,
    body: Body,
) -> Answer<Vec<Ban>> {
    let Grounds { name, reason } = read_json(body).await?;
    server.store().ban(&device_key(&key)?, &name, &reason).await?;
    server.refresh().await?;
    bans(State(server)).await
}

async fn unban(State(server): State<Server>, Path(key): Path<String>) -> Answer<Vec<Ban>> {
    server.store().unban(&device_key(&key)?).await?;
    server.refresh().await?;
    bans(State(server)).await
}

/// A ban on anything else would stop nobody.
fn device_key(text: &str) -> Result<String, Refusal> {
    if text.len() != KEY_DIGITS || !text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        let why = format!("A device's key is {KEY_DIGITS} hexadecimal digits.");
        return Err(Refusal(StatusCode::BAD_REQUEST, why));
    }
    Ok(text.to_ascii_lowercase())
}

async fn words(State(server): State<Server>) -> Answer<Vec<String>> {
    Ok(Json(server.store().words().await?))
}

async fn set_words(State(server): State<Server>, body: Body) -> Answer<Vec<String>> {
    server.store().set_words(read_json(body).await?).await?;
    server.refresh().await?;
    words(State(server)).await
}

async fn deployments(State(server): State<Server>) -> Answer<Vec<Deployment>> {
    Ok(Json(server.store().deployments(server.game()).await?))
}

async fn deploy(State(server): State<Server>, body: Body) -> Answer<Value> {
    let version = server.deploy(read(body, MAX_PACK_BYTES).await?).await?;
    Ok(Json(json!({ "version": version.to_string() })))
}

async fn roll_back(State(server): State<Server>) -> Answer<Value> {
    let current = server.store().roll_back(server.game()).await?;
    server.refresh().await?;
    Ok(Json(json!({ "version": current.version })))
}
