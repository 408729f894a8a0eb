//! The time of day is changed, or the machine sleeps and wakes.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use crate::device::{Device, RULES, presses, step_is};
use crate::process::Process;

const YEAR: i64 = 365 * 24 * 3600;

fn tick(state: &Value) -> f64 {
    state["tick"].as_f64().unwrap()
}

#[test]
fn a_change_of_the_clock_gives_no_burst_of_ticks_and_no_freeze() {
    let (device, folder) = (Device::with_counter(), tempfile::tempdir().unwrap());
    let (library, offset) = (folder.path().join("clock.so"), folder.path().join("offset"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/clock.c");
    let compiled =
        Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library).status();
    assert!(compiled.unwrap().success());
    let variables = [("LD_PRELOAD", &library), ("CLOCK_OFFSET", &offset)];
    let run = |arguments: &str| Process::spawn(device.command(arguments).envs(variables));

    let began = Instant::now();
    let mut host = run("host --port 0");
    let port = host.next("listening")["port"].clone();
    let mut guest = run(&format!("join 127.0.0.1:{port} --name Aino --state-every 10"));
    let mut seen = guest.next("state");
    for (step, seconds) in [(2, YEAR), (3, -YEAR)] {
        kumpu_pack::write_atomically(&offset, seconds.to_string().as_bytes()).unwrap();
        let date = Command::new("date").arg("+%s").envs(variables).output().unwrap().stdout;
        let date: i64 = String::from_utf8(date).unwrap().trim().parse().unwrap();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        assert!((date - now - seconds).abs() < 3600, "the clock did not change");

        // A save bears the changed time too.
        device.write("scripts/rules.lua", RULES.replace("STEP = 1", &format!("STEP = {step}")));
        let saved = fs::File::open(device.folder().join("scripts/rules.lua")).unwrap();
        saved.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(date as u64)).unwrap();

        let more = presses(&seen, "Aino") + 30;
        seen = guest.next_where("state", |it| step_is(step)(it) && presses(it, "Aino") > more);
        assert!(tick(&seen) <= 60.0 * began.elapsed().as_secs_f64() + 1.0, "{seen}");
    }
    assert!(guest.all("left").is_empty() && guest.all("host_changed").is_empty());
}

#[test]
fn a_host_that_slept_goes_on_from_where_it_was() {
    const SLEEP: Duration = Duration::from_secs(2);
    let (device, began) = (Device::with_counter(), Instant::now());
    let (mut host, _) = device.host("");
    host.next("state");
    host.signal("STOP");
    std::thread::sleep(SLEEP);
    host.signal("CONT");
    device.edit("scripts/rules.lua", "STEP = 1", "STEP = 2");
    let woke = tick(&host.next_where("state", step_is(2)));
    let later = tick(&host.next_where("state", |state| tick(state) > woke + 20.0));
    // The signal may take a moment to stop every thread.
    let awake = began.elapsed() - SLEEP * 3 / 4;
    assert!(later <= 60.0 * awake.as_secs_f64(), "tick {later} after {awake:?}");
}
