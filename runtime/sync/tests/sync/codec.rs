use std::sync::Arc;

use kumpu_sim::{EntityId, PlayerId, Value, Vec3};
use kumpu_sync::wire::{Reader, Writer, read_value, write_value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn key() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<bool>().prop_map(Value::Boolean),
        (-3..4i32).prop_map(|n| Value::Number(n.into())),
        "[abä]{0,2}".prop_map(|text| text.as_str().into()),
        any::<u32>().prop_map(|id| Value::Entity(EntityId(id))),
        (0..3u32).prop_map(|id| Value::Player(PlayerId(id))),
    ]
}

/// Few enough leaves that two values often have parts in common.
fn value() -> impl Strategy<Value = Value> {
    let part = || prop_oneof![Just(0.0), Just(2.0), prop::num::f32::NORMAL];
    let leaf = prop_oneof![
        1 => Just(Value::Nil),
        6 => key(),
        1 => any::<i64>().prop_map(|n| Value::Number((n >> (n & 63)) as f64)),
        1 => prop::num::f64::NORMAL.prop_map(Value::Number),
        1 => (part(), part(), part()).prop_map(|(x, y, z)| Value::Vector(Vec3::new(x, y, z))),
    ];
    leaf.prop_recursive(3, 40, 6, |inner| {
        let items = || prop::collection::vec(inner.clone(), 0..6).prop_map(Arc::new);
        let entries = prop::collection::vec((key(), inner.clone()), 0..6);
        prop_oneof![
            items().prop_map(Value::List),
            items().prop_map(Value::Record),
            entries.prop_map(Value::map)
        ]
    })
}

fn coded(value: &Value, base: &Value) -> Vec<u8> {
    let mut out = Writer::default();
    write_value(&mut out, value, base);
    out.finish()
}

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_value_comes_back_exactly_from_any_baseline(value in value(), base in value()) {
        prop_assert_eq!(read_value(&mut Reader::new(&coded(&value, &base)), &base), Ok(value));
    }

    #[test]
    fn numbers_of_any_size_come_back(numbers in prop::collection::vec((0..1u64 << 62, 0..62u32, 0..20u32), 0..20)) {
        let mut out = Writer::default();
        numbers.iter().for_each(|&(number, shift, order)| out.number(number >> shift, order));
        let bytes = out.finish();
        let mut input = Reader::new(&bytes);
        for (number, shift, order) in numbers {
            prop_assert_eq!(input.number(order), Ok(number >> shift));
        }
    }

    #[test]
    fn a_damaged_value_is_refused_or_is_a_sound_one(value in value(), base in value(), flip in any::<usize>()) {
        let mut bytes = coded(&value, &base);
        let bit = flip % (bytes.len() * 8);
        bytes[bit / 8] ^= 1 << (bit % 8);
        if let Ok(read) = read_value(&mut Reader::new(&bytes), &base) {
            prop_assert_eq!(read_value(&mut Reader::new(&coded(&read, &Value::Nil)), &Value::Nil), Ok(read));
        }
    }
}

#[test]
fn a_change_anywhere_in_a_long_list_costs_a_few_bytes() {
    let list = |items: Vec<i32>| {
        Value::List(Arc::new(items.into_iter().map(|n| Value::Number(n.into())).collect()))
    };
    let base: Vec<i32> = (0..10_000).collect();
    for edit in [
        |items: &mut Vec<i32>| items.insert(5_000, -1),
        |items: &mut Vec<i32>| items[77] = 0,
        |items: &mut Vec<i32>| items.retain(|&n| n != 0),
    ] {
        let mut items = base.clone();
        edit(&mut items);
        assert!(coded(&list(items), &list(base.clone())).len() < 20);
    }
}
