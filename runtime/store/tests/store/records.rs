//! Values, atomic changes and leaderboards.

use kumpu_saved::{Answer, Ask, Change, Memory, Op, Owner, Value};
use kumpu_store::Filter;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::json;

use crate::support::{Place, Room, change, count, get, player, set};

on_both!(
    values_last_and_belong_to_one_player_of_one_game,
    any_text_and_any_number_come_back_exactly,
    a_swap_fails_if_the_record_was_changed_and_changed_back,
    a_leaderboard_puts_the_first_of_equals_ahead,
    batches_do_what_one_ask_at_a_time_would,
    rooms_on_two_connections_lose_no_update,
    flushing_saves_what_a_closed_room_asked_for,
    an_operator_pages_through_records_by_key_or_player,
);

fn values_last_and_belong_to_one_player_of_one_game(place: &Place) {
    Room::new(&place.open(), "hill").all([
        set(player("Aino"), "hat", "red"),
        set(player("Eero"), "hat", json!({ "sizes": [1, 2.5], "worn": true })),
        set(None, "hat", "the game's"),
        set(player("Eero"), "gone", 1),
        set(player("Eero"), "gone", Value::Null),
    ]);
    let store = place.open();
    let room = Room::new(&store, "hill");
    assert_eq!(room.value(get(player("Aino"), "hat")), "red");
    assert_eq!(room.value(get(player("Eero"), "hat")), json!({ "sizes": [1, 2.5], "worn": true }));
    assert_eq!(room.value(get(None, "hat")), "the game's");
    assert_eq!(room.record(get(player("Eero"), "gone")), (Value::Null, 0));
    assert_eq!(Room::new(&store, "Hill").value(get(player("Aino"), "hat")), Value::Null);
}

fn any_text_and_any_number_come_back_exactly(place: &Place) {
    let texts = ["'; DROP TABLE kumpu_records; --", "a\0b", "a\0c", "\\x41", "$1 %_", "Äijä 王 🙂"];
    let texts = texts.into_iter().chain(["1", "01", "1.0", "é", "e\u{301}", "A", "a", "a "]);
    let mut random = Pcg64::seed_from_u64(1);
    let numbers = (0..1000).map(|_| f64::from_bits(random.random())).filter(|n| n.is_finite());
    let numbers =
        json!(["1\"2\\", numbers.collect::<Vec<_>>(), u64::MAX, i64::MIN, f64::MAX, 5e-324]);
    // serde_json gives this name a meaning of its own.
    let value = |text: &str| json!({ text: text, "n": { "$serde_json::private::RawValue": "1" } });

    let room = Room::new(&place.open(), "it's\0");
    room.all(texts.clone().map(|text| set(player(text), text, value(text))));
    room.all(texts.clone().map(|text| set(player(text), "score", 0.1 + 0.2)));
    room.value(set(None, "numbers", numbers.clone()));

    let room = Room::new(&place.open(), "it's\0");
    for text in texts.clone() {
        assert_eq!(room.value(get(player(text), text)), value(text));
    }
    let scores: Vec<_> = texts.map(|text| (text.into(), 0.1 + 0.2)).collect();
    assert_eq!(room.top("score", 100, false), scores);
    assert_eq!(room.value(get(None, "numbers")), numbers);
}

fn a_swap_fails_if_the_record_was_changed_and_changed_back(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    let swap = |revision| change(None, "door", Change::Swap { revision, value: "open".into() });
    let (_, first) = room.record(swap(0));
    room.value(set(None, "door", Value::Null));
    let (value, revision) = room.record(set(None, "door", "open"));
    assert_eq!(room.one(swap(first)), Ok(Answer::Stale { value, revision }));
    assert_eq!(room.value(swap(revision)), "open");
}

fn a_leaderboard_puts_the_first_of_equals_ahead(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    let scores = [("Veera", 2), ("Aino", 2), ("Eero", 10), ("Onni", -1)];
    room.all(scores.map(|(name, score)| set(player(name), "best", score)));
    room.all([set(player("Text"), "best", "99"), set(None, "best", 99)]);
    // Neither a worse try nor a new name costs a place.
    let renamed = player("Veera").map(|owner| Owner { name: "Vee".into(), ..owner });
    assert_eq!(room.value(change(renamed, "best", Change::Max(1.0))), 2);

    let names = |top: Vec<(String, f64)>| top.into_iter().map(|it| it.0).collect::<Vec<_>>();
    assert_eq!(names(room.top("best", 10, false)), ["Eero", "Vee", "Aino", "Onni"]);
    assert_eq!(names(room.top("best", 2, false)), ["Eero", "Vee"]);
    assert_eq!(names(room.top("best", 2, true)), ["Onni", "Vee"]);
    assert_eq!([room.top("best", 0, false), room.top("unknown", 5, false)], [[], []]);
}

fn batches_do_what_one_ask_at_a_time_would(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    let (mut model, mut random) = (Memory::default(), Pcg64::seed_from_u64(2));
    for size in [1, 2, 3, 7, 64, 65, 200, 1500] {
        let ops: Vec<_> = (0..size).map(|_| any_op(&mut random)).collect();
        for (op, result) in ops.iter().zip(room.all(ops.clone())) {
            assert_eq!(result, model.answer(Ask { id: 0, op: op.clone() }).result, "{op:?}");
        }
    }
}

fn any_op(random: &mut Pcg64) -> Op<Owner> {
    let of = player(&random.random_range(0..40).to_string()).filter(|_| random.random_bool(0.9));
    let key = ["a", "b", "c"][random.random_range(0..3)];
    let number = f64::from(random.random_range(-4..8)) / 2.0;
    match random.random_range(0..10) {
        0 => get(of, key),
        1 => Op::Top { key: key.into(), count: 5, lowest_first: random.random() },
        2 => set(of, key, Value::Null),
        3 => set(of, key, json!([number])),
        4 => change(of, key, Change::Max(number)),
        5 => change(of, key, Change::Min(number)),
        6 => change(of, key, Change::Swap { revision: 0, value: 7.into() }),
        _ => change(of, key, Change::Add(number)),
    }
}

fn rooms_on_two_connections_lose_no_update(place: &Place) {
    let stores = [place.open(), place.open()];
    std::thread::scope(|scope| {
        for (number, store) in stores.iter().chain(&stores).enumerate() {
            scope.spawn(move || {
                let room = Room::new(store, "hill");
                for _ in 0..10 {
                    room.all((0..25).map(|_| count("added")));
                    let (mut list, mut revision) = room.record(get(None, "list"));
                    loop {
                        let value = format!("{}{number}", list.as_str().unwrap_or("")).into();
                        match room.one(change(None, "list", Change::Swap { revision, value })) {
                            Ok(Answer::Stale { value, revision: now }) => {
                                (list, revision) = (value, now);
                            }
                            result => break assert!(result.is_ok()),
                        }
                    }
                }
            });
        }
    });
    let room = Room::new(&stores[0], "hill");
    assert_eq!(room.value(get(None, "added")), 1000);
    let list = room.value(get(None, "list"));
    assert_eq!(['0', '1', '2', '3'].map(|it| list.as_str().unwrap().matches(it).count()), [10; 4]);
}

fn flushing_saves_what_a_closed_room_asked_for(place: &Place) {
    let store = place.open();
    Room::new(&store, "hill").send((0..5000).map(|_| count("wins")));
    store.flush().unwrap();
    assert_eq!((store.health().waiting, store.health().saved), (0, 5000));
    assert_eq!(Room::new(&place.open(), "hill").value(get(None, "wins")), 5000);
}

fn an_operator_pages_through_records_by_key_or_player(place: &Place) {
    let store = place.open();
    let room = Room::new(&store, "hill");
    room.all((0..120).map(|number| set(player(&format!("P{number:03}")), "wins", number)));
    room.all([set(None, "motto", "hi"), set(player("%"), "hat", 1), set(player("P007"), "x", 2)]);
    let list = |key: &str, player: &str| {
        let mut filter = Filter { key: key.into(), player: player.into(), ..Filter::default() };
        let mut values = Vec::new();
        loop {
            let page = store.wait(store.records("hill", filter.clone())).unwrap();
            values.extend(page.records.iter().map(|record| record.value.clone()));
            let Some(last) = page.records.last().filter(|_| page.more) else { return values };
            (filter.after_key, filter.after_player) = (last.key.clone(), last.player.clone());
        }
    };
    assert_eq!(list("", "").len(), 123);
    assert_eq!(list("wi", ""), (0..120).map(Value::from).collect::<Vec<_>>());
    assert_eq!(list("", "P007"), [7, 2]);
    assert_eq!(list("", "key of P007"), [7, 2]);
    assert_eq!(list("", "%"), [1]);
}
