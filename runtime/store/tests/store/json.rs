//! The exact reader of JSON, beside serde_json's own.

use kumpu_saved::Value;
use kumpu_store::parse_json;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const LETTERS: [char; 16] =
    ['"', '\\', '-', '+', '.', 'e', '0', '7', '[', ']', '{', '}', ',', ':', '\0', '王'];

fn letter(random: &mut Pcg64) -> char {
    LETTERS[random.random_range(0..LETTERS.len())]
}

fn any_text(random: &mut Pcg64) -> String {
    (0..random.random_range(0..6)).map(|_| letter(random)).collect()
}

fn any_value(random: &mut Pcg64, depth: u32) -> Value {
    let items = 0..random.random_range(0..5);
    match random.random_range(0..if depth == 0 { 5 } else { 9 }) {
        0 => random.random::<bool>().into(),
        1 => random.random::<i64>().into(),
        2 | 3 => f64::from_bits(random.random()).into(),
        4 => any_text(random).into(),
        5 | 6 => items.map(|_| any_value(random, depth - 1)).collect(),
        _ => items.map(|_| (any_text(random), any_value(random, depth - 1))).collect(),
    }
}

#[test]
fn a_value_reads_back_exactly_and_damage_is_refused_where_serde_json_refuses_it() {
    let mut random = Pcg64::seed_from_u64(4);
    for _ in 0..5000 {
        let value = any_value(&mut random, 3);
        assert_eq!(parse_json(&format!("{value:#}")).as_ref(), Ok(&value));

        let mut letters: Vec<_> = value.to_string().chars().collect();
        let at = random.random_range(0..letters.len());
        letters[at] = letter(&mut random);
        let text = String::from_iter(letters);
        assert_eq!(
            parse_json(&text).is_ok(),
            serde_json::from_str::<Value>(&text).is_ok(),
            "{text}"
        );
    }
}
