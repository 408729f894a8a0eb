//! `new`, `check`, `test` and `pack`.

use std::fs;

use crate::device::{Device, checkout, files_under, step_is};
use crate::process::Process;

/// The `file:line: message` of each script error of a command that must fail.
fn problems(mut process: Process) -> Vec<String> {
    process.fails();
    let text = |error: &serde_json::Value, key: &str| error[key].as_str().unwrap().to_owned();
    let shown =
        |error| format!("{}:{}: {}", text(error, "file"), error["line"], text(error, "message"));
    process.all("script_error").into_iter().map(shown).collect()
}

#[test]
fn every_game_in_the_repository_passes_its_check_and_its_tests() {
    let examples = checkout().join("examples").read_dir().unwrap().map(|it| it.unwrap().path());
    let device = Device::bare();
    for game in examples.filter(|path| path.is_dir()).chain([checkout().to_owned()]) {
        println!("{}", game.display());
        for tool in ["check", "test"] {
            Process::spawn(device.command(tool).arg(&game)).succeeds();
        }
    }
}

#[test]
fn a_new_game_checks_tests_and_plays_and_has_every_type_definition() {
    let device = Device::bare();
    device.run("new Äijä's\"game\"").succeeds();
    let game = "Äijä's\"game\"";
    device.run(&format!("check {game}")).succeeds();
    device.run(&format!("test {game}")).succeeds();
    let (mut host, _) = device.host(game);
    assert_eq!(host.events[0]["game"], game);
    // Two coins may be taken between one state and the next.
    host.next_where("state", |state| state["players"][0]["fields"]["score"].as_u64() > Some(0));

    let read = |folder: &std::path::Path| -> Vec<_> {
        let files = files_under(&folder.join("types")).into_iter();
        files
            .filter(|it| it.extension().unwrap() == "lua")
            .map(|it| fs::read(it).unwrap())
            .collect()
    };
    assert!(read(&device.folder().join(game)) == read(checkout()), "list it in tools/new.rs");
}

#[test]
fn new_never_overwrites() {
    let device = Device::bare();
    device.write("scripts/view.lua", "mine");
    assert!(device.run("new .").fails().contains("view.lua"));
    assert_eq!(files_under(&device.folder()).len(), 1);
    assert_eq!(device.read("scripts/view.lua"), "mine");
}

#[test]
fn check_names_the_file_and_line_of_each_kind_of_problem() {
    let rules =
        |old: &str, new: &str| ("scripts/rules.lua", crate::device::RULES.replace(old, new));
    let view = |body: &str| {
        let start = "local ui = require(\"kumpu.ui\")\nlocal view = {}\n";
        ("scripts/view.lua", format!("{start}{body}\nreturn view\n"))
    };
    let bot = "return {\n  input = function() return { pres = true } end }".to_owned();
    for ((path, text), line, cause) in [
        (rules("STEP = 1", "STEP = = 1"), 2, "="),
        (rules("state.step =", "state.stpe ="), 16, "Did you mean 'step'?"),
        (rules("game.state.step = STEP", "STEP = STEP + 1"), 16, "STEP"),
        (view("function view.ui() return ui.image(\"assets/star.svg\") end"), 3, "star.svg"),
        (view("local function later(game) game:sound(\"assets/boom.wav\") end"), 3, "boom.wav"),
        (view("function view.update(game) game.state.step = 2 end"), 3, "read-only"),
        (("scripts/bot.lua", bot), 2, "Did you mean 'press'?"),
        (("scripts/unused.lua", "\nreturn {{".into()), 2, "<eof>"),
        (("game.toml", "name = \"Counter\"\nmax_player = 2".into()), 2, "max_players"),
    ] {
        let device = Device::with_counter();
        device.write(path, text);
        let found = problems(device.run("check"));
        let place = format!("{path}:{line}: ");
        assert!(found.iter().any(|it| it.starts_with(&place) && it.contains(cause)), "{found:?}");
    }
}

#[test]
fn the_test_api_keeps_its_promises() {
    let game = checkout().join("platforms/desktop/tests/games/quiz");
    let mut run = Process::spawn(Device::bare().command("test").arg(game));
    run.succeeds();
    assert!(run.all("test").len() > 5);
}

#[test]
fn a_case_fails_at_its_line_and_the_others_still_run() {
    let device = Device::with_counter();
    let cases = [
        ("test.equal({ 1, vec(1, 2, 3) }, { 1, 2 })", "vec(1, 2, 3)"),
        ("test.near(1, 2)", "within 0.01"),
        ("match:start() match:run_until(function() end, 1)", "1 s"),
        ("match:start() match.host:press('Go')", "Go"),
        ("match:start() match.host:input({ pres = true })", "'press'"),
        ("match:start() match.host:call('nothing')", "no RPC"),
        ("match.host:game()", "match:start()"),
        ("match:run('long')", "number"),
        ("match:run(1e9)", "3600"),
        ("match:join('A', { lags = 1 })", "'lag'"),
        ("match:edit('scripts/rules.lua', 'absent', '')", "absent"),
        ("match:start() match:edit('scripts/rules.lua', 'STEP = 1', 'STEP =')", "refused"),
        ("for _ = 1, 4 do match:join() end", "full"),
        ("while true do end", ""),
    ];
    let case = |body| format!("test.case('it', function(match) {body} end)\n");
    let failing: String = cases.iter().map(|(body, _)| case(*body)).collect();
    let start = "local test = require('kumpu.test')\n";
    device.write("tests/all.lua", format!("\u{feff}{start}{failing}{}", case("match:start()")));

    let mut run = device.run("test");
    assert!(run.fails().contains(&format!("{} failed and 1 passed", cases.len())));
    let found = problems(run);
    for ((line, (body, cause)), problem) in (2..).zip(cases).zip(found) {
        let place = format!("tests/all.lua:{line}: ");
        assert!(problem.starts_with(&place) && problem.contains(cause), "{body}: {problem}");
    }
}

#[test]
fn cases_share_no_locals_and_are_reported_in_their_order() {
    let device = Device::with_counter();
    let cases = "local test, runs = require('kumpu.test'), 0
        for case = 1, 6 do
          test.case('case ' .. case, function(match)
            runs = runs + 1
            match:start()
            match:run(case == 1 and 20 or 0)
            test.equal(runs, 1)
          end)
        end";
    device.write("tests/all.lua", cases);
    let mut run = device.run("test");
    run.succeeds();
    let names: Vec<_> = run.all("test").iter().map(|case| case["name"].clone()).collect();
    assert_eq!(names, (1..=6).map(|case| format!("case {case}")).collect::<Vec<_>>());
}

#[test]
fn a_script_error_fails_the_case_that_met_it() {
    let device = Device::with_counter();
    assert!(device.run("test").fails().contains("tests"), "no tests is no success");
    device.edit("scripts/rules.lua", "state.step =", "state.stpe =");
    let case = "require('kumpu.test').case('runs', function(match) pcall(match.start, match) end)";
    device.write("tests/runs.lua", case);
    assert!(problems(device.run("test"))[0].starts_with("scripts/rules.lua:16: "));
}

#[test]
fn a_test_file_whose_cases_would_not_all_run_fails() {
    let case = "require('kumpu.test').case('runs', function() end)\n";
    for (text, cause) in
        [("-- Empty", "no case"), ("local = 1", ":1: "), (&format!("{case}\0"), "zero")]
    {
        let device = Device::with_counter();
        device.write("tests/good.lua", case);
        device.write("tests/bad.lua", text);
        let found = problems(device.run("test"));
        assert!(found[0].starts_with("tests/bad.lua") && found[0].contains(cause), "{found:?}");
    }
}

#[test]
fn a_pack_plays_as_its_folder_does_and_overwrites_only_a_pack() {
    let (ours, theirs) = (Device::with_counter(), Device::with_counter());
    for _ in 0..2 {
        ours.run("pack --out counter.kumpu").succeeds();
    }
    assert!(ours.run("pack --out game.toml").fails().contains("no pack"));
    ours.edit("scripts/rules.lua", "STEP = 1", "STEP = = 1");
    assert!(problems(ours.run("pack --out counter.kumpu"))[0].starts_with("scripts/rules.lua:2"));

    let (_host, address) = ours.host("counter.kumpu");
    theirs.join(&address, "").next_where("state", step_is(1));
}
