//! Each limit, just under, just over and at ten times.

use kumpu_saved::{Change, MAX_DEPTH, MAX_KEY_BYTES, MAX_TOP, MAX_VALUE_BYTES, Op, Owner, Value};
use kumpu_store::MAX_WAITING;
use serde_json::json;

use crate::support::{Place, Room, change, count, get, player, set};

on_both!(
    what_is_too_large_is_refused_and_the_old_value_stays,
    counting_refuses_what_is_not_a_finite_number,
    a_full_game_can_count_and_delete_and_harms_no_other,
);

fn what_is_too_large_is_refused_and_the_old_value_stays(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
    let top = |count| Op::Top { key: "k".into(), count: count as u32, lowest_first: false };
    type OfSize<'a> = &'a dyn Fn(usize) -> Op<Owner>;
    let limits: [(usize, OfSize); 4] = [
        (MAX_KEY_BYTES, &|length| set(None, &"k".repeat(length), 1)),
        (MAX_TOP as usize, &top),
        (MAX_VALUE_BYTES, &|length| set(None, "k", "v".repeat(length - 2))),
        (MAX_DEPTH, &|depth| set(None, "k", nested(depth))),
    ];
    for (limit, op) in limits {
        room.one(op(limit)).unwrap();
        for size in [limit + 1, limit * 10] {
            let why = room.one(op(size)).unwrap_err();
            assert!(why.contains(&limit.to_string()), "{why}");
        }
    }
    assert_eq!(room.value(get(None, "k")), nested(MAX_DEPTH));
    room.one(set(None, "", 1)).unwrap_err();
}

fn counting_refuses_what_is_not_a_finite_number(place: &Place) {
    let room = Room::new(&place.open(), "hill");
    let add = |key, number| change(None, key, Change::Add(number));
    let results = room.all([
        set(None, "text", "five"),
        add("text", 1.0),
        add("huge", f64::MAX),
        add("huge", f64::MAX),
        add("huge", f64::NAN),
        count("fine"),
    ]);
    let done: Vec<_> = results.iter().map(Result::is_ok).collect();
    assert_eq!(done, [true, false, true, false, false, true]);
    assert_eq!(room.value(get(None, "text")), "five");
    assert_eq!(room.value(get(None, "huge")), f64::MAX);
}

fn a_full_game_can_count_and_delete_and_harms_no_other(place: &Place) {
    let store = place.open().with_quota(100_000);
    let room = Room::new(&store, "greedy");
    room.value(set(None, "count", 9));
    let filler = |number: usize| set(None, &format!("{number:04}"), "x".repeat(850));
    let results = room.all((0..1000).map(filler));
    let fitted = results.iter().take_while(|result| result.is_ok()).count();
    assert!((90..=100).contains(&fitted), "{fitted}");
    assert!(results[fitted..].iter().all(|it| it.as_ref().unwrap_err().contains("0.1 MB")));

    let tighter = store.clone().with_quota(store.wait(store.usage("greedy")).unwrap().used);
    assert_eq!(Room::new(&tighter, "greedy").value(count("count")), 10);
    Room::new(&store, "modest").value(filler(0));
    room.value(set(None, "0000", Value::Null));
    room.value(filler(fitted));

    room.all((0..1000).map(|number| set(None, &format!("{number:04}"), Value::Null)));
    room.value(set(None, "count", Value::Null));
    assert_eq!(store.wait(store.usage("greedy")).unwrap().used, 0);
}

#[test]
fn the_quota_bounds_the_file_whatever_the_shape_of_the_records() {
    const QUOTA: u64 = 1_000_000;
    for (key, value) in [(1, json!(1)), (128, json!(1)), (8, json!("v".repeat(2100)))] {
        let place = Place::sqlite();
        let room = Room::new(&place.open().with_quota(QUOTA), "greedy");
        let record = |n: u32| set(player(&format!("{n:x}")), &"k".repeat(key), value.clone());
        assert!(room.all((0..10_000).map(record)).last().unwrap().is_err());
        place.sql("PRAGMA wal_checkpoint(TRUNCATE)");
        let size = place.path.metadata().unwrap().len();
        assert!(size < 2 * QUOTA, "{size}");
    }
}

#[test]
fn a_desk_refuses_a_flood_until_its_replies_are_taken() {
    let place = Place::sqlite();
    let store = place.open();
    let room = Room::new(&store, "hill");
    let asked = room.send((0..MAX_WAITING * 10).map(|_| get(None, "k")));
    assert_eq!(Room::new(&store, "hill").value(count("k")), 1);
    let results = room.receive(asked);
    assert_eq!(results.iter().filter(|result| result.is_ok()).count(), MAX_WAITING);
    assert!(results[MAX_WAITING].as_ref().unwrap_err().contains("too much is waiting"));
    assert_eq!(room.value(count("k")), 2);
}
