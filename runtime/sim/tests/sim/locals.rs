use std::sync::Arc;

use kumpu_pack::{NoScenes, Problem, Version};
use kumpu_sim::{Options, check};

fn problems(rules: &str) -> Vec<Problem> {
    let files = [
        ("game.toml", "name = 'Test'".into()),
        ("scripts/rules.lua", format!("{rules}\nreturn {{ f = f }}")),
    ];
    let files = files.map(|(path, text): (&str, String)| (path.to_owned(), text.into_bytes()));
    check(&Arc::new(Version::from_sources(files, &mut NoScenes).unwrap()), &Options::default())
}

#[test]
fn a_value_that_would_not_survive_a_reload_is_found_with_its_line() {
    for (rules, words) in [
        ("local n = 0\nlocal function f() n = n + 1 end", "file-level local 'n'"),
        ("local n = 0\nlocal function f() n += 1 end", "file-level local 'n'"),
        ("local n\nlocal t = { f = function(a) a, n = 1, 2 end }", "file-level local 'n'"),
        ("local f do local n = 0\nf = function() n = 1 end end", "file-level local 'n'"),
        ("local n\nlocal function f() do local n end n = 1 end", "file-level local 'n'"),
        ("local n\nlocal function f() for n = 1, 2 do end n = 1 end", "file-level local 'n'"),
        ("local n\nlocal function f() local n = function() n = 1 end end", "file-level local 'n'"),
        ("local n\nlocal function f() for n in function() n = 1 end do end end", "local 'n'"),
        ("local g\nlocal function f() function g() end end", "file-level local 'g'"),
        ("--[[ é ]]\nlocal function f() scroe = `{1}` end", "global 'scroe'"),
        (
            "local t = {}\nlocal function f(p) t[p.id].n += 1 end",
            "writes into the file-level table 't'",
        ),
        ("local t = {}\nlocal function f() table.insert(t.list, 1) end", "file-level table 't'"),
        ("local t = {}\nlocal function f() t.n = 1 end f()", "file-level table 't'"),
    ] {
        let [problem] = &problems(rules)[..] else { panic!("{rules}: {:?}", problems(rules)) };
        assert_eq!(
            (problem.file.as_str(), problem.line),
            ("scripts/rules.lua", Some(2)),
            "{rules}"
        );
        assert!(problem.message.contains(words), "{rules}: {problem}");
    }
}

#[test]
fn a_functions_own_locals_and_what_is_set_while_loading_are_fine() {
    for rules in [
        "local n = 0 n = 1 for i = 1, 3 do n += i end",
        "local n local function f(n) n = 1 end",
        "local t = {} local function define(name) t[name] = 1 table.insert(t, name) end define('a')",
        "local t = {} local function f(game) t.of(game).n = 1 table.insert(game.state.list, t) end",
        "local n local function f() local n: number = 0 return function() n = 1 end end",
        "local k, v local function f() for k, v in pairs({}) do k, v = 1, 2 end end",
        "local n local function f() repeat local n until (function() n = 1 end)() end",
        "local t = {} function t:f() self = nil end function t.g(game) game.state.n = 1 end",
        "local function f() local function g() g = nil end end",
        "local n local function f() return { n = 1, 'n = 1' } end -- n = 1",
    ] {
        assert_eq!(problems(rules), [], "{rules}");
    }
}

#[test]
fn deep_nesting_is_searched_or_refused_but_never_a_crash() {
    let nested = |depth| {
        format!("local n\nlocal function f() n = {}1{} end", "(".repeat(depth), ")".repeat(depth))
    };
    assert!(problems(&nested(400))[0].message.contains("file-level local 'n'"));
    assert_eq!(problems(&nested(100_000)).len(), 1);
}
