//! What the JSON API shows and does.

use kumpu_store::scratch;
use kumpu_sync::Ending;
use serde_json::{Value, json};

use crate::game::{COUNTER, Pack, counter, version};
use crate::player::{Device, eventually, join};
use crate::served::{Served, items, text};

#[test]
fn a_player_is_listed_muted_kicked_and_banned_until_the_ban_is_lifted() {
    let pack = Pack::new("", COUNTER);
    let served = Served::new(&pack, "");
    let (admin, device) = (&served.admin, Device::new("Eero"));
    let aino = join("Aino", served.address, "");
    let eero = device.join(served.address, "");
    let (path, listed) = served.lists(|it| it["name"] == "Eero");
    for (action, muted) in [("mute", true), ("unmute", false)] {
        admin.send(&format!("POST {path}/{action}"), ());
        served.lists(|it| it["name"] == "Eero" && it["muted"] == muted);
    }
    admin.is_refused(&format!("POST {path}00/kick"), (), 404, "no such player");
    admin.is_refused(&format!("POST {path}/tickle"), (), 400, "kick");
    admin.send(&format!("POST {path}/kick"), ());
    assert_ne!(eero.ending(), Ending::Banned.to_string());

    let eero = device.join(served.address, "");
    eero.is(|_| true);
    let ban = format!("/api/bans/{}", text(&listed["key"]).to_uppercase());
    admin.is_refused("PUT /api/bans/Eero", "{}", 400, "64 hexadecimal");
    admin.is_refused(&format!("PUT {ban}"), r#"{"reson":""}"#, 400, "reson");
    assert_eq!(admin.send(&format!("PUT {ban}"), r#"{"reason":"rude"}"#)[0]["reason"], "rude");
    eero.hears(Ending::Banned);
    device.join(served.address, "").hears(Ending::Banned);
    assert_eq!(admin.send(&format!("DELETE {ban}"), ()), json!([]));
    device.join(served.address, "").is(|_| true);
    aino.plays_on();
}

#[test]
fn a_deploy_and_a_roll_back_reach_the_rooms_of_another_server() {
    let (pack, store) = (Pack::new("", COUNTER), format!("--store {}", scratch::postgres()));
    let there = Served::new(&pack, &store);
    let aino = join("Aino", there.address, "");
    aino.sees(|state| state["state"]["step"] == 1);
    let here = Served::new(&pack, &store);
    let admin = &here.admin;
    eventually(|| (items(&admin.get("/api/servers")).len() == 2).then_some(()));

    let deploy = "POST /api/deployments";
    admin.is_refused("POST /api/roll-back", (), 422, "no earlier version");
    admin.is_refused(deploy, "not a pack", 422, "pack");
    admin.is_refused(deploy, pack.with("return {").to_archive(), 422, "scripts/rules.lua:1");
    admin.is_refused(deploy, version("name = 'Other'", COUNTER).to_archive(), 422, "Other");
    let second = pack.with(&counter(2));
    assert_eq!(admin.send(deploy, second.to_archive())["version"], second.hash().to_string());
    aino.sees(|state| state["state"]["step"] == 2);
    admin.send("POST /api/roll-back", ());
    aino.sees(|state| state["state"]["step"] == 1);
    let history = there.admin.get("/api/deployments");
    assert_eq!(
        items(&history).iter().map(|it| &it["rolled_back"]).collect::<Vec<_>>(),
        [true, false]
    );

    admin.send("PUT /api/words", r#"["turnip"]"#);
    assert_eq!(there.admin.get("/api/words"), json!(["turnip"]));
}

#[test]
fn an_edit_of_saved_data_reaches_the_game_and_never_overwrites_a_newer_value() {
    let pack = Pack::new("", COUNTER);
    let served = Served::new(&pack, "");
    let (admin, device) = (&served.admin, Device::new("Aino"));
    device.join(served.address, "").is(|aino| aino["fields"]["visits"] == 1);
    let record = admin.get("/api/saved?key=vis&player=Ai")["records"][0].clone();
    assert_eq!((&record["name"], &record["value"]), (&json!("Aino"), &json!(1)));

    let path = format!("/api/saved/record?key=visits&player={}", text(&record["player"]));
    let as_read = format!("{path}&revision={}", record["revision"]);
    admin.is_refused(&format!("PUT {path}"), "{oops", 422, "not JSON");
    admin.is_refused(&format!("PUT {path}"), "[".repeat(60_000), 422, "not JSON");
    admin.is_refused(&format!("PUT {path}&revison=1"), "1", 400, "revison");
    admin.send(&format!("PUT {as_read}"), "41");
    admin.is_refused(&format!("DELETE {as_read}"), (), 409, "changed since");
    let top = json!([{ "player": record["player"], "name": "Aino", "score": 41.0 }]);
    assert_eq!(admin.get("/api/saved/top?key=visits"), top);

    eventually(|| items(&admin.get("/api/saved?key=goodbyes")["records"]).first().map(drop));
    let aino = device.join(served.address, "");
    aino.is(|aino| aino["fields"]["visits"] == 42);
    admin.send(&format!("DELETE {path}"), ());
    assert_eq!(admin.get(&path)["value"], Value::Null);
}

#[test]
fn metrics_errors_and_health_follow_the_match() {
    let rules = COUNTER.replace("game.state.step = STEP", "assert(game.tick ~= 5, 'five')");
    let pack = Pack::new("", &rules);
    let mut served = Served::new(&pack, "--drain 600");
    let admin = served.admin.clone();
    let aino = join("Aino", served.address, "");
    let error = eventually(|| items(&admin.get("/api/errors")).first().cloned());
    assert_eq!(error["problem"]["file"], "scripts/rules.lua");

    let metric = |name: &str| {
        let scraped = admin.raw("GET /metrics", &[("authorization", &admin.bearer())], ()).unwrap();
        assert!(scraped.body().ends_with("# EOF\n"));
        let value = |line: &str| line.strip_prefix(&format!("kumpu_{name} "))?.parse::<f64>().ok();
        scraped.body().lines().find_map(value).unwrap_or_else(|| panic!("no {name}"))
    };
    for name in ["rooms", "players", "script_errors_total", "saves_total", "database_up"] {
        eventually(|| (metric(name) == 1.0).then_some(()));
    }
    for name in ["ticks_total", "sent_bytes_total", "received_bytes_total", "tick_p99_seconds"] {
        eventually(|| (metric(name) > 0.0).then_some(()));
    }

    admin.send("POST /api/drain", ());
    let draining = (503, json!({ "ok": true, "draining": true, "database": true }));
    eventually(|| (admin.ask("GET /health", ()) == draining).then_some(()));
    aino.plays_on();
    drop(aino);
    served.process.succeeds();
}
