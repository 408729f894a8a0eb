//! The JSON API for saved data.

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use kumpu_sim::saved::{self, Change, Op, Owner};
use kumpu_store::{Filter, parse_json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{MAX_BODY_BYTES, read};
use super::refusal::{Answer, Refusal};
use crate::Server;

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/saved", get(list))
        .route("/saved/record", get(show).put(set).delete(delete))
        .route("/saved/top", get(top))
}

async fn list(State(server): State<Server>, Query(filter): Query<Filter>) -> Answer<Value> {
    let page = server.store().records(server.game(), filter).await?;
    let usage = server.store().usage(server.game()).await?;
    Ok(Json(json!({ "records": page.records, "more": page.more, "usage": usage })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Which {
    key: String,
    /// Empty for the game's own.
    #[serde(default)]
    player: String,
    /// Changes it only if it is still as it was read.
    revision: Option<i64>,
}

impl Which {
    fn of(&self) -> Option<Owner> {
        (!self.player.is_empty()).then(|| Owner { key: self.player.clone(), name: String::new() })
    }

    fn set(self, value: Value) -> Op<Owner> {
        let change = match self.revision {
            Some(revision) => Change::Swap { revision, value },
            None => Change::Set(value),
        };
        Op::Change { of: self.of(), key: self.key, change }
    }
}

async fn show(State(server): State<Server>, Query(which): Query<Which>) -> Answer<Value> {
    ask(&server, Op::Get { of: which.of(), key: which.key }).await
}

async fn set(
    State(server): State<Server>,
    Query(which): Query<Which>,
    body: Body,
) -> Answer<Value> {
    let text = String::from_utf8(read(body, MAX_BODY_BYTES).await?)
        .map_err(|_| Refusal(StatusCode::BAD_REQUEST, "The body is not UTF-8.".into()))?;
    ask(&server, which.set(parse_json(&text)?)).await
}

async fn delete(State(server): State<Server>, Query(which): Query<Which>) -> Answer<Value> {
    ask(&server, which.set(Value::Null)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Board {
    key: String,
    #[serde(default)]
    lowest_first: bool,
}

async fn top(State(server): State<Server>, Query(board): Query<Board>) -> Answer<Value> {
    ask(
        &server,
        Op::Top { key: board.key, count: kumpu_sim::limits::TOP, lowest_first: board.lowest_first },
    )
    .await
}

async fn ask(server: &Server, op: Op<Owner>) -> Answer<Value> {
    match server.store().ask(server.game(), op).await? {
        saved::Answer::Value { value, revision } => {
            Ok(Json(json!({ "value": value, "revision": revision })))
        }
        saved::Answer::Stale { .. } => {
            let why = "It has changed since you read it, so it was left alone. Read it again.";
            Err(Refusal(StatusCode::CONFLICT, why.into()))
        }
        saved::Answer::Top(players) => {
            let row = |(Owner { key, name }, score)| json!({ "player": key, "name": name, "score": score });
            Ok(Json(players.into_iter().map(row).collect()))
        }
    }
}
