//! What the first release stored must open in every later one. The samples are never made anew.

use std::fs;

use kumpu_saved::Value;
use kumpu_store::Filter;
use serde_json::json;

use crate::support::{Place, Room, count, get, player, set};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/store/format-1");
const GAME: &str = "Kukkula 王";

on_both!(a_database_of_format_1_opens_and_takes_changes);

fn a_database_of_format_1_opens_and_takes_changes(place: &Place) {
    if place.folder.is_some() {
        fs::create_dir_all(place.path.parent().unwrap()).unwrap();
        fs::write(&place.path, fs::read(format!("{SAMPLES}.sqlite")).unwrap()).unwrap();
    } else {
        place.sql(&fs::read_to_string(format!("{SAMPLES}.postgres.sql")).unwrap());
    }
    let store = place.open();
    store.wait(async {
        let ban = store.bans().await.unwrap().remove(0);
        assert_eq!([ban.key, ban.name, ban.reason], ["key of Onni", "Onni", "Shoving"]);
        assert_eq!(store.words().await.unwrap(), ["pöhkö"]);
        let history = store.deployments(GAME).await.unwrap();
        let history = history.iter().map(|it| (&*it.version, it.from_file, it.rolled_back));
        assert_eq!(Vec::from_iter(history), [("second", false, true), ("first", true, false)]);
        assert_eq!(store.pack(GAME, "first").await.unwrap().unwrap(), b"\0\xffone");
    });

    let room = Room::new(&store, GAME);
    let hat = json!({ "sizes": [1, 0.1], "text": "a\0b", "worn": true });
    assert_eq!(room.value(get(player("Eero"), "hat")), hat);
    assert_eq!(room.value(count("matches")), 2);
    room.value(set(player("Aino"), "best", 2));
    let best = [("Eero", 10.5), ("Veera", 2.0), ("Äijä", 2.0), ("Aino", 2.0)];
    assert_eq!(room.top("best", 10, false), best.map(|(name, score)| (name.to_owned(), score)));

    // Each record gives back as much of the quota as it took.
    for record in store.wait(store.records(GAME, Filter::default())).unwrap().records {
        let of = player(&record.name).filter(|_| !record.player.is_empty());
        room.value(set(of, &record.key, Value::Null));
    }
    assert_eq!(store.wait(store.usage(GAME)).unwrap().used, 0);
}
