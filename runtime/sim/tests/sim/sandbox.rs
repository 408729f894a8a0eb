//! A game may come from a stranger.

use std::sync::Arc;

use kumpu_sim::mlua::{self, Lua};
use kumpu_sim::{EntityId, Module, Options, Sim};

use crate::game::{Game, rules};

/// Runs `body`, on line 2, as one player's `control`, beside a `tick` that counts.
fn hostile(body: &str) -> Game {
    rules(&format!(
        "rules.state = {{ ticks = 0 }} function rules.control(game, player) if player.seat == 2 then return end
        {body}
        end function rules.tick(game) game.state.ticks += 1 end"
    ))
    .with("scripts/twin.lua", "return { spawn = function(game) game:spawn({ behaviour = 'twin' }) end }")
    .with("scripts/sly.lua", "GAME:spawn({}) return {}")
.with("scripts/ring.lua", "return require('ring')")
    .with("scripts/lib/maths.lua", "print('loaded') return {}")
    .start()
}

#[test]
fn nothing_reaches_outside_or_changes_the_libraries() {
    let body = "print(io, package, loadstring, load, dofile, getfenv, setfenv, os.execute, os.getenv, debug.sethook, debug.info)";
    assert_eq!(hostile(body).run(1).said(), ["nil"; 11].join(" "));
    for (body, words) in [
        ("string.rep = nil", "read-only"),
        ("getmetatable('').__index = nil", "read-only"),
        ("kumpu.number = nil", "read-only"),
        ("setmetatable(game, nil)", "protected metatable"),
        ("require('../game.toml')", "there is no file"),
        ("require('/etc/passwd')", "there is no file"),
    ] {
        hostile(body).endure(2).expect_error("rules.lua:2", words);
    }
}

#[test]
fn a_module_loads_once_by_any_of_its_names() {
    let body = "print(require('lib.maths') == require('scripts/lib/maths.lua'), require('lib/maths') == require('./lib.maths'))";
    assert_eq!(hostile(body).run(1).said(), "loaded, true true");
    hostile("require('ring')").endure(1).expect_error("ring.lua:1", "needs itself");
}

#[test]
fn bytecode_is_not_run() {
    let bytecode = kumpu_sim::mlua::chunk::Compiler::new().compile("return {}").unwrap();
    let text: Vec<u8> = bytecode.into_iter().map(|byte| byte.clamp(1, 127)).collect();
    assert!(rules("").with("scripts/rules.lua", text).load().is_err());
}

#[test]
fn an_endless_loop_is_stopped_with_its_line_and_stays_off() {
    for body in [
        "while true do pcall(function() while true do end end) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local function f() while true do xpcall(f, f) end end f()",
        "string.find(string.rep('a', 5000), string.rep('a-', 20) .. 'b')",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        "local s = string.rep('x', 2e6) local t = table.create(1e6, s .. 'a') table.move(table.create(5e5, s .. 'b'), 1, 5e5, 1, t) table.sort(t)",
        "table.sort(table.create(1e6, table.create(1e6, 1)), table.find)",
        "local m = { __eq = table.find } local a = setmetatable(table.create(1e6, 1), m) table.find(table.create(1e6, setmetatable({}, m)), a)",
        "local s = string.rep('x', 3e6) while true do s:gsub('.', 'yy') end",
        "local b = buffer.create(3e7) while true do buffer.fill(b, 0, 1) end",
        "local t = table.create(2e6, 1) while true do table.move(t, 1, 2e6 - 1, 2) end",
    ] {
        let mut game = hostile(&format!("print('in') {body}"));
        game.endure(5).expect_error("rules.lua:2", "This handler is off until the next save.");
        assert_eq!((game.said(), &game.state()["ticks"]), ("in".into(), &5.into()), "{body}");
    }
}

#[test]
fn a_handler_that_is_off_runs_again_in_the_next_version() {
    let mut game = hostile("while true do end");
    game.endure(2).errors.clear();
    assert_eq!(game.edit("while true do end", "print('fixed')").unwrap().run(1).said(), "fixed");
}

#[test]
fn a_loop_at_load_is_stopped_too() {
    let problem = rules("\nwhile true do end").load().err().unwrap();
    assert_eq!(problem.line, Some(2));
}

#[test]
fn a_handler_that_runs_out_of_memory_stays_off() {
    let mut game =
        hostile("print('in') local t = {} while true do t[#t + 1] = buffer.create(1e7) end");
    game.endure(5).expect_error("rules.lua:1", "128 MiB");
    assert_eq!((game.said(), &game.state()["ticks"]), ("in".into(), &5.into()));
}

#[test]
fn endless_recursion_is_an_error() {
    for body in [
        "local function f() return 1 + f() end f()",
        "game:spawn({ behaviour = 'twin' })",
        "print(setmetatable({}, { __tostring = print }))",
        "local function f() coroutine.wrap(f)() end f()",
    ] {
        let mut game = hostile(body);
        assert!(
            game.endure(2).errors.iter().any(|error| error.message.contains("overflow")),
            "{body}: {:?}",
            game.errors
        );
        assert_eq!(game.state()["ticks"], 2);
    }
}

#[test]
fn thousands_of_arguments_arrive() {
    let source =
        "function rules.start(game) game:after(0, 'count', table.unpack(table.create(5000, 1))) end
        function rules.count(game, ...) print(select('#', ...)) end";
    assert_eq!(rules(source).start().run(1).said(), "5000");
}

#[test]
fn scripts_that_meddle_with_what_they_are_given_cannot_end_the_match() {
    let meddler = "setmetatable({}, { __tostring = function() game:spawn({}).position = vec(1, 1, 1) return 'x' end })";
    for body in [
        &format!("game:raycast(vec(0, 0, 0), vec(1, 0, 0), 1, {{ [{meddler}] = 1 }})"),
        &format!("game:spawn({{}})[{meddler}] = 1"),
        &format!("error({meddler})"),
        "setmetatable(player, nil) player.x = 1 table.freeze(player)",
        "game:spawn({ owner = setmetatable({}, getmetatable(player)) })",
        "getmetatable(game.state).__newindex(5, 'ticks', 1)",
        "getmetatable(game.state).__index()",
        "table.clear(player) rawset(game.state, 1, game.state)",
        "GAME = game game:spawn({ behaviour = 'sly' })",
    ] {
        let mut game = hostile(body);
        assert_eq!(game.endure(3).state()["ticks"], 3, "{body}");
        let state = game.sim.state().borrow();
        assert!(state.entities.iter().is_sorted_by(|a, b| a.id < b.id), "{body}");
    }
}

#[test]
fn a_game_sees_nothing_of_another_in_the_same_process() {
    let mut first = hostile("SECRET = 1 require('lib.maths').secret = 1");
    let mut second = hostile("print(SECRET, require('lib.maths').secret)");
    first.run(1);
    assert_eq!(second.run(1).said(), "loaded, nil nil");
}

#[test]
fn handlers_that_are_each_in_time_cannot_stall_a_tick_together() {
    let mut game = rules(
        "rules.state = { ran = 0 } function rules.start(game) for i = 1, 10000 do game:after(0, 'slow') end end
        function rules.slow(game) game.state.ran += 1 local t = os.clock() while os.clock() < t + 0.05 do end end
        function rules.tick(game) print(game.tick) end",
    )
    .start();
    game.endure(2).expect_error("rules.lua:2", "the handlers of one tick ran for 2 s in all");
    assert!(game.state()["ran"].as_u64() < Some(1_000));
    assert_eq!(game.said(), "2");
}

#[test]
fn a_huge_or_deep_script_loads_or_is_refused() {
    let nested =
        |open: &str, close: &str, n| format!("local x = {}1{}", open.repeat(n), close.repeat(n));
    let mut sources = vec![
        format!("local t = {{ {} }}", "1,".repeat(500_000)),
        format!(
            "local a = '{}' {}",
            "x".repeat(4_000),
            (0..60_000).map(|at| format!("x = a .. '{at}' ")).collect::<String>()
        ),
        "do ".repeat(100_000),
        format!("if x then {} end", "elseif x then ".repeat(100_000)),
        format!("local x: {} = 1", "{".repeat(100_000)),
    ];
    for n in [190, 990, 100_000] {
        let shapes =
            [("(", ")"), ("{", "}"), ("- ", ""), ("1 .. ", ""), ("", " + x"), ("tostring(", ")")];
        sources.extend(shapes.map(|(open, close)| nested(open, close, n)));
        sources.push(nested("function() return ", " end", n));
        sources.push(format!("local function f() return x{} end", ".y".repeat(n)));
    }
    for source in sources {
        if let Err(problem) = rules(&format!("local function unused() {source} end")).load() {
            assert!(!problem.message.contains("memory"), "{problem}");
            assert_eq!(
                (problem.file.as_str(), problem.line),
                ("scripts/rules.lua", Some(1)),
                "{problem}"
            );
        }
    }
}

#[test]
fn the_garbage_of_one_tick_does_not_count_against_the_next() {
    hostile("local a, b = table.create(1e6, 1), table.create(1e6, 1)").run(12);
}

#[test]
fn an_error_in_one_players_control_leaves_the_others_their_turn() {
    let source =
        "function rules.control(game, player) assert(player.seat > 1, 'no') print(player.seat) end";
    assert_eq!(rules(source).start().endure(2).expect_error("rules.lua:1", "no").said(), "2, 2");
}

#[test]
fn a_panic_under_a_script_is_an_error_and_the_match_goes_on() {
    let open = |lua: &Lua| {
        lua.pack(lua.create_function(|_, ()| -> mlua::Result<()> { panic!("odd shape") })?)
    };
    let modules = vec![Module { name: "faulty".into(), open: Arc::new(open) }];
    let folder = rules(
        "function rules.start() require('faulty')() end function rules.tick() print('on') end",
    );
    let sim = Sim::new(&folder.version(), &Options { modules, ..Options::default() }).unwrap();
    let mut game = folder.start_on(sim);
    assert_eq!(game.endure(2).expect_error("rules.lua:1", "failed (odd shape)").said(), "on, on");
}

#[test]
fn slow_work_with_no_loop_or_call_is_stopped() {
    let setup = "local s = string.rep('1', 1e7) local a, b, x = s .. 'a', s .. 'b'";
    let counter = "local t = setmetatable(table.create(1e6, 1), { __add = table.find })";
    for body in [
        "x = a < b ".repeat(100_000),
        format!("x = {{ {} }}", "s + 1, ".repeat(100_000)),
        "if x then x = nil else x = a > b end ".repeat(50_000),
        "x = tonumber(a) ".repeat(100_000),
        format!("{counter} {}", "x = t + 2 ".repeat(100_000)),
    ] {
        let mut game = hostile(&format!("{setup} {body}"));
        game.endure(2).expect_error("rules.lua:2", "This handler is off until the next save.");
        assert_eq!(game.state()["ticks"], 2);
    }
}

#[test]
fn a_long_function_keeps_its_branches_loops_and_lines() {
    // Each length puts the watchdog's stops between other instructions.
    for length in (1..40).chain([700, 9_000]) {
        let work = "n = n + math.abs(one) ".repeat(length);
        let body = format!(
            "local n, one = 0, -game.tick
            for i = 1, 3 do if i == 2 then {work} else n -= 1 end end {}
            for _, v in {{ 1, 2 }} do {work} local get = function() return v end n += get() end
            repeat {work} local is_done = n > 0 until is_done
            print(n, select('#', table.unpack({{ n < 0, n > 0 }}))) {work}
            error('here')",
            "\n".repeat(300),
        );
        let mut game = hostile(&body);
        game.endure(1).expect_error("rules.lua:307", "here");
        assert_eq!(game.said(), format!("{} 2", 4 * length + 1));
    }
}

#[test]
fn a_global_of_the_game_hides_no_library_from_the_engine() {
    let source = "buffer = {} function rules.start(game) game:spawn({}) end
        function rules.visible() return true end";
    let mut game = rules(source).start();
    assert_eq!(game.run(1).sim.state().borrow().verdict(None, EntityId(1)), None);
}
