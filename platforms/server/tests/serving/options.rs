//! The options and events that every command has, and what the program is made of.

use std::process::Command;

use crate::game::{COUNTER, Pack};
use crate::support::{PROGRAM, Server, number, run, swarm};

#[test]
fn bots_play_in_a_standing_room_until_the_seconds_are_up() {
    let rules =
        COUNTER.replace("return rules", "function rules.start() print('go') end return rules");
    let pack = Pack::new("max_players = 3", &rules);
    let mut server = Server::new(&pack, "--bots 3 --state-every 10 --seconds 4");
    let state = server.next("state");
    assert_eq!((&state["tick"], &state["state"]["step"]), (&10.into(), &1.into()));
    assert_eq!(state["players"].as_array().unwrap().len(), 3);
    assert_eq!(server.all("print")[0]["text"], "go");
    let summary = server.summary();
    assert!(number(&summary["ticks"]) >= number(&server.all("state").pop().unwrap()["tick"]));
    assert!(number(&summary["tick_ms"]["p99"]) >= number(&summary["tick_ms"]["p50"]));
    assert!(number(&summary["tick_ms"]["p50"]) > 0.0);
}

#[test]
fn a_room_that_is_opened_for_a_player_leaves_them_a_seat_among_its_bots() {
    let pack = Pack::new("max_players = 3", COUNTER);
    let mut server = Server::new(&pack, "--bots 3 --rooms 2");
    let (aino, room) = server.seat("Aino", "");
    assert_eq!(server.all("room_opened").len(), 3);
    aino.is(|_| true);
    assert_eq!(aino.sees(|_| true)["players"].as_array().unwrap().len(), 3);
    drop(aino);
    assert_eq!(server.next("room_closed")["room"], room);
    assert_eq!(server.list().len(), 2);
    let summary = server.stop();
    assert!(
        ["snapshots", "bytes_sent", "bytes_received"].iter().all(|it| number(&summary[it]) > 0.0)
    );
}

#[test]
fn lag_at_the_server_lengthens_the_round_trip() {
    let pack = Pack::new("", COUNTER);
    let server = Server::new(&pack, "--lag 200 --loss 5");
    let mut swarm = swarm(server.address, "--players 2");
    let seen = swarm.next_where("swarm", |it| it["seated"] == 2 && number(&it["snapshots"]) > 20.0);
    assert!(number(&seen["rtt_ms"]["p50"]) > 190.0, "{seen}");
}

#[test]
fn what_cannot_work_is_refused_with_the_way_out() {
    let (pack, data) = (Pack::new("max_players = 2", COUNTER), tempfile::tempdir().unwrap());
    let other = Server::new(&pack, "");
    for (options, advice) in [
        ("--bots 3", "max_players is 2"),
        ("--start 3", "can never be met"),
        ("--rooms 3 --max-rooms 2", "--max-rooms"),
        ("--advertise nowhere", "HOST:PORT"),
        (&format!("--port {}", other.address.port()), "is in use"),
    ] {
        let message = run(&pack.path, &data, options).fails();
        assert!(message.contains(advice), "{options}: {message}");
    }
    assert!(run(&data.path().join("gone.kumpu"), &data, "").fails().contains("gone.kumpu"));

    pack.replace("local rules = {}\nreturn rules +");
    let mut broken = run(&pack.path, &data, "");
    assert!(broken.fails().starts_with("scripts/rules.lua:2"));
    assert_eq!(broken.all("script_error")[0]["line"], 2);
}

#[test]
fn it_has_no_graphics_or_sound_in_it() {
    let output = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let linked = output(Command::new("ldd").arg(PROGRAM));
    let libraries = linked.lines().filter_map(|line| line.split_whitespace().next());
    let plain = ["linux-vdso", "ld-linux", "libc.", "libm.", "libgcc_s.", "libstdc++."];
    for library in libraries {
        assert!(plain.iter().any(|name| library.contains(name)), "it links {library}");
    }
    // A window's libraries are loaded at run time, so only the crates tell of those.
    let tree = ["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package"];
    let crates = output(Command::new(env!("CARGO")).args(tree).arg(env!("CARGO_PKG_NAME")));
    assert!(crates.contains("\nkumpu-sync "));
    for name in ["fyrox", "winit", "glow", "glutin", "alsa", "gilrs", "kumpu-view", "kumpu-scene"] {
        assert!(!crates.contains(&format!("\n{name}")), "it depends on {name}");
    }
}
