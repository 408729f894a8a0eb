//! `kill -9` in the middle of writing.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use kumpu_store::Store;

use crate::support::{Place, Room, count, get, set};

on_both!(what_two_killed_processes_reported_as_done_is_there_once);

const WRITE_TO: &str = "KUMPU_TEST_WRITE_TO";
const IN_FLIGHT: usize = 20;
const PACK_BYTES: usize = 1_500_000;

fn what_two_killed_processes_reported_as_done_is_there_once(place: &Place) {
    if let Some(path) = std::env::var_os(WRITE_TO) {
        return write_until_killed(&Store::open(path).unwrap());
    }
    let mut before = 0;
    for round in 1..=4 {
        let reported: usize = std::thread::scope(|scope| {
            let writers = [3, 5].map(|pace| scope.spawn(move || kill_after(place, round * pace)));
            writers.map(|writer| writer.join().unwrap()).iter().sum()
        });
        let store = place.open();
        let room = Room::new(&store, "hill");
        let total = room.value(get(None, "count")).as_u64().unwrap() as usize;
        let added = total - std::mem::replace(&mut before, total);
        assert!((reported..=reported + 2 * IN_FLIGHT).contains(&added), "{added} of {reported}");

        let text = room.value(get(None, "text"));
        let text = text.as_str().unwrap();
        assert!(text.len() == 50_000 && text.bytes().all(|byte| byte == text.as_bytes()[0]));
        for deployment in store.wait(store.deployments("hill")).unwrap() {
            let pack = store.wait(store.pack("hill", &deployment.version)).unwrap();
            assert_eq!(pack.map(|pack| pack.len()), Some(PACK_BYTES));
        }
    }
}

/// Runs this test again as a writer. Gives how many changes it reported as done.
fn kill_after(place: &Place, rounds: usize) -> usize {
    let mut writer = Command::new(std::env::current_exe().unwrap())
        .args(["crashes::sqlite", "--nocapture"])
        .env(WRITE_TO, &place.path)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
    let mut reports = lines.filter(|line| line.as_ref().unwrap().ends_with("done"));
    assert_eq!(reports.by_ref().take(rounds).count(), rounds);
    writer.kill().unwrap();
    writer.wait().unwrap();
    (rounds + reports.count()) * IN_FLIGHT
}

fn write_until_killed(store: &Store) {
    let deployer = store.clone();
    std::thread::spawn(move || {
        for number in 0..3 {
            let version = format!("{}-{number}", std::process::id());
            deployer.wait(deployer.deploy("hill", &version, vec![7; PACK_BYTES], false)).ok();
        }
    });
    let room = Room::new(store, "hill");
    for round in 0..10_000 {
        let text = set(None, "text", (round % 10).to_string().repeat(50_000));
        let results = room.all((0..IN_FLIGHT).map(|_| count("count")).chain([text]));
        assert!(results.iter().all(Result::is_ok));
        println!("done");
    }
}
