//! Properties of declared values, over random declarations.

use kumpu_sim::{Type, Value, Vec3, Viewer};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::game::{Game, rules};

/// A declaration, and Lua for a random value that fits it.
type Declared = (String, String);

fn declared() -> impl Strategy<Value = Declared> {
    let leaf = prop::sample::select(vec![
        ("0", "math.random() * 1e9"),
        ("kumpu.number({ min = -5, max = 5 })", "math.random(-9, 9)"),
        ("'a'", "string.rep('ä', math.random(0, 3))"),
        ("false", "math.random(2) == 1"),
        ("kumpu.vector({ max = 2 })", "vec(math.random() * 3, 1, 0)"),
        ("kumpu.enum({ 'a', 'b' })", "({ 'a', 'b' })[math.random(2)]"),
        ("kumpu.player()", "game.players[math.random(2)]"),
        ("kumpu.entity()", "game:spawn({})"),
    ]);
    leaf.prop_map(|(ty, value)| (ty.to_owned(), value.to_owned())).prop_recursive(
        3,
        12,
        3,
        |part| {
            prop_oneof![
                part.clone().prop_map(|(ty, v)| (
                    format!("kumpu.list({ty})"),
                    format!("some(0, function() return {v} end)")
                )),
                part.clone().prop_map(|(ty, v)| (
                    format!("kumpu.map(0, {ty})"),
                    format!("some(5, function() return {v} end)")
                )),
                vec(part, 1..4).prop_map(|parts| {
                    let named = |(name, part): (char, String)| format!("{name} = {part}, ");
                    let table = |parts: Vec<_>| {
                        format!("{{ {} }}", ('a'..).zip(parts).map(named).collect::<String>())
                    };
                    let (types, values) = parts.into_iter().unzip();
                    (table(types), table(values))
                }),
            ]
        },
    )
}

/// Each tick, `x` gets a new value or has a part of it changed in place, and `copy` a fresh copy of it.
fn churning((ty, value): &Declared) -> Game {
    rules(&format!(
        "rules.state = {{ x = {ty}, copy = {ty} }}
        local function some(gaps, make)
            local t, at = {{}}, 0
            for _ = 1, math.random(0, 3) do at += 1 + math.random(0, gaps) t[at] = make() end
            return t
        end
        local function is_table(v) return type(v) == 'table' and not (getmetatable(v) or {{}})[1] end
        local function copy(v)
            if not is_table(v) then return v end
            local t = {{}} for k, part in pairs(v) do t[k] = copy(part) end return t
        end
        local function merge(old, new)
            if not is_table(old) or math.random(4) == 1 then return new end
            for k in pairs(table.clone(old)) do if new[k] == nil then old[k] = nil end end
            for k, part in pairs(new) do old[k] = merge(rawget(old, k), part) end
            return old
        end
        function rules.tick(game)
            game.state.x = merge(game.state.x, {value})
            game.state.copy = copy(game.state.x)
            if #game.entities > 0 then game.entities[math.random(#game.entities)]:destroy() end
        end"
    ))
    .start()
}

fn x_of(game: &Game) -> (Type, Value) {
    let state = game.sim.state().borrow();
    (state.schema.state.fields()[1].ty.clone(), state.fields.items()[1].clone())
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Nil),
        any::<bool>().prop_map(Value::Boolean),
        prop::num::f64::ANY.prop_map(Value::Number),
        prop::num::f32::ANY.prop_map(|part| Value::Vector(Vec3::splat(part))),
        "[abc]".prop_map(|text| text.as_str().into()),
    ];
    leaf.prop_recursive(3, 12, 3, |part| {
        prop_oneof![
            vec(part.clone(), 0..4).prop_map(|items| Value::List(items.into())),
            vec(part.clone(), 0..4).prop_map(|items| Value::Record(items.into())),
            vec((part.clone(), part), 0..4).prop_map(|entries| Value::Map(entries.into())),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn changes_in_place_read_back_as_a_fresh_copy_does_and_travel_exactly(declared in declared()) {
        let mut game = churning(&declared);
        for _ in 0..12 {
            let state = game.run(1).state();
            prop_assert_eq!(&state["x"], &state["copy"]);
            let (ty, value) = x_of(&game);
            prop_assert_eq!(ty.unpack(&ty.pack(&value, Viewer::Other)), value);
        }
    }

    #[test]
    fn a_reload_keeps_a_value_or_gives_one_that_fits(old in declared(), new in declared()) {
        let mut game = churning(&old);
        let ((was, value), (is, _)) = (x_of(game.run(3)), x_of(&churning(&new)));
        prop_assert_eq!(&was.adopt(&was, &value), &value);
        let adopted = is.adopt(&was, &value);
        prop_assert_eq!(is.unpack(&adopted), adopted);
        game.reload(churning(&new).folder).unwrap().run(2);
    }

    #[test]
    fn whatever_a_host_sends_unpacks_to_a_value_of_the_declared_type(
        declared in declared(),
        sent in vec(any_value(), 20),
    ) {
        let (ty, _) = x_of(&churning(&declared));
        for value in sent.iter().map(|value| ty.unpack(value)) {
            // Adopting checks each part against the declaration, and replaces one that is wrong.
            prop_assert_eq!(ty.adopt(&ty, &value), value);
        }
    }
}

#[test]
fn a_stepped_number_arrives_as_the_round_number_that_it_is_near() {
    for (step, number, arrives) in [
        (0.1, 0.31, 0.3),
        (0.01, -1.149, -1.15),
        (0.25, 0.6, 0.5),
        (49.0, 50.0, 49.0),
        (0.3, 0.31, 0.3),
    ] {
        let (ty, _) = x_of(&churning(&(format!("kumpu.number({{ step = {step} }})"), "0".into())));
        assert_eq!(
            ty.unpack(&ty.pack(&Value::Number(number), Viewer::Other)),
            Value::Number(arrives)
        );
    }
}

#[test]
fn a_large_map_that_changes_in_every_tick_is_read_back_exactly() {
    let mut game = rules(
        "rules.state = { by_name = kumpu.map('', 0), by_number = kumpu.map(0, { n = 0 }) }
        function rules.tick(game)
            local names, numbers, sums = game.state.by_name, game.state.by_number, { 0, 0 }
            for _ = 1, math.random(0, 1) * math.random(40) do
                local key, n = math.random(300), math.random(0, 2)
                names['k' .. key] = n > 0 and n or nil
                if n == 2 and numbers[key] then numbers[key].n += 1 else numbers[key] = n > 0 and { n = n } or nil end
            end
            for key, n in names do sums[1] += key:sub(2) * n end
            for key, record in numbers do sums[2] += key * record.n end
            print(sums[1], sums[2])
        end",
    )
    .start();
    for _ in 0..300 {
        let state = game.run(1).state();
        let sum = |map: &str| -> u64 {
            let term = |(key, value): (&String, &serde_json::Value)| {
                let key: u64 = key.trim_start_matches('k').parse().unwrap();
                key * value.get("n").unwrap_or(value).as_u64().unwrap()
            };
            state[map].as_object().unwrap().iter().map(term).sum()
        };
        assert_eq!(game.said(), format!("{} {}", sum("by_name"), sum("by_number")));
    }
}
