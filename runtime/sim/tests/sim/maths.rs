//! The functions that stand in for Luau's own.

use crate::game::rules;

fn printed(values: &str) -> String {
    rules(&format!("function rules.start() print({values}) end")).start().run(1).said()
}

#[test]
fn maths_gives_the_results_of_libm_on_every_platform() {
    type Own = fn(f64) -> f64;
    let functions: [(&str, Own); 15] = [
        ("sin(x)", libm::sin),
        ("cos(x)", libm::cos),
        ("tan(x)", libm::tan),
        ("asin(x)", libm::asin),
        ("acos(x)", libm::acos),
        ("atan(x)", libm::atan),
        ("atan2(x, -0.3)", |x| libm::atan2(x, -0.3)),
        ("sinh(x)", libm::sinh),
        ("cosh(x)", libm::cosh),
        ("tanh(x)", libm::tanh),
        ("exp(x)", libm::exp),
        ("pow(x, 1.7)", |x| libm::pow(x, 1.7)),
        ("log(x)", libm::log),
        ("log(x, 2)", libm::log2),
        ("log10(x)", libm::log10),
    ];
    for (call, own) in functions {
        let source = format!(
            "function rules.start() for i = 1, 500 do local x = i / 501 print(math.{call}) end end"
        );
        let mut game = rules(&source).start();
        let results = game.run(1).prints.iter().map(|text| text.parse::<f64>().unwrap());
        assert!(results.eq((1..=500).map(|i| own(f64::from(i) / 501.0))), "{call}");
    }
}

#[test]
fn the_stand_ins_do_what_luaus_own_do() {
    for (values, expected) in [
        ("math.log(1000, 10), math.log(81, 3) > 3.999, math.exp('0')", "3 true 1"),
        ("vector.angle(vec(1, 0, 0), vec(0, 0, 2), vec(0, 1, 0)) / math.pi", "-0.5"),
        ("('a,b'):split(',')[2], ('a.b'):gsub('%.', '-'), ('ab'):find('b', 1, true)", "b a-b 2 2"),
        ("table.find({ 5, 6, 5 }, 5, 2), table.find({ {} }, {})", "3 nil"),
        ("select(2, pcall(math.atan2, 1))", "missing argument #2 to 'atan2' (number expected)"),
    ] {
        assert_eq!(printed(values), expected);
    }
    let ranked = "(function()
        local m = { __lt = function(a, b) return a.n < b.n end, __eq = function(a, b) return a.n == b.n end }
        local function card(n) return setmetatable({ n = n }, m) end
        local cards = { card(3), card(1), card(2) }
        table.sort(cards)
        return cards[1].n, table.find(cards, card(3)), table.find(cards, card(1), 2)
    end)()";
    assert_eq!(printed(ranked), "1 3 nil");
}
