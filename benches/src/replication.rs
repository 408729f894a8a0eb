//! The bytes and the host's time that moving bodies cost, beside Colyseus and bevy_replicon.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use kumpu_pack::Version;
use kumpu_sim::{Motion, State};
use kumpu_sync::table::Table;
use kumpu_sync::{Driver, Peer};

use crate::support::*;
use crate::table::figure;

const SNAPSHOTS: usize = 300;

/// The bodies at each snapshot, by tick.
type Film = BTreeMap<u64, Vec<Motion>>;

fn bodies(state: &State) -> Vec<Motion> {
    state.entities.iter().filter(|entity| !entity.is_static()).map(|entity| entity.motion).collect()
}

/// Runs the match. `each` runs after each tick.
fn film(table: &mut Table, mut each: impl FnMut(&mut Table, &Film)) -> Film {
    let mut film = BTreeMap::new();
    while film.len() < SNAPSHOTS {
        table.run(FRAME);
        let state = table.host.state().borrow();
        if state.tick.0.is_multiple_of(2) {
            film.insert(state.tick.0, bodies(&state));
        }
        drop(state);
        each(table, &film);
    }
    film
}

/// Gives a peer the very motion that Kumpu has just sent.
fn replay_to_peer<const N: usize>(name: &str, film: &Film, figures: [&str; N]) -> Result<[f64; N]> {
    let mut trace = tempfile::NamedTempFile::new()?;
    let counts = [film.values().next().map_or(0, Vec::len), film.len()]
        .map(|count| (count as u32).to_le_bytes());
    let parts = film
        .values()
        .flatten()
        .flat_map(|body| body.position.to_array().into_iter().chain(body.rotation.to_array()));
    trace.write_all(
        &counts.into_iter().chain(parts.map(f32::to_le_bytes)).flatten().collect::<Vec<_>>(),
    )?;
    peer(
        &[name, trace.path().to_str().context("the temporary folder's name is not UTF-8")?],
        figures,
    )
}

pub fn bandwidth() -> Result<()> {
    for (name, target) in [("crowd", 1.9), ("cubes", 5.0)] {
        let version = game(&format!("benches/games/{name}"))?;
        let mut table = running(&version, Driver::Person, &[link(100, 0.0)], 0, 4)?;
        let (before, mut metres, mut degrees) = (table.host.stats(), 0.0f32, 0.0f32);
        // A body that was left out of a snapshot would be found far off.
        let film = film(&mut table, |table, film| {
            let Some(state) = table.guests[0].guest.state() else { return };
            for (real, seen) in film.get(&state.tick.0).into_iter().flatten().zip(bodies(&state)) {
                metres = metres.max(real.position.distance(seen.position));
                let turn = (real.rotation * seen.rotation.inverse()).xyz().length().min(1.0);
                degrees = degrees.max(2.0 * turn.asin().to_degrees());
            }
        });
        let (after, count) = (table.host.stats(), film.values().next().map_or(0, Vec::len));
        let bytes = (after.bytes_sent - before.bytes_sent) as f64
            / (after.snapshots - before.snapshots) as f64
            / count as f64;
        let [quantised] = replay_to_peer("colyseus", &film, ["quantised"])?;
        let what = |part: &str| format!("Bandwidth: {name}, {part}");
        figure(&what("for a body in a snapshot"), bytes, "B").at_most(target);
        figure(&what("the same"), bytes, "B").beats("quantised Colyseus", quantised, 4.0);
        figure(&what("worst error of position"), f64::from(metres) * 1e3, "mm").at_most(2.0);
        figure(&what("worst error of rotation"), degrees.into(), "°").at_most(0.6);
        ensure_sound(&table)?;
    }

    let asleep =
        edited(&*game("benches/games/crowd")?, "function rules.tick", "function rules.never")?;
    let mut table = running(&asleep, Driver::Person, &[link(100, 0.0)], 0, 4)?;
    let before = table.host.stats().bytes_sent;
    table.run(Duration::from_secs(10));
    let rate = (table.host.stats().bytes_sent - before) / 10;
    figure("At rest: crowd, to a guest", rate as f64, "B/s").at_most(2_000.0);
    Ok(())
}

/// The host's time for each snapshot to 32 guests, in milliseconds, and the motion that it sent.
fn snapshot_times(version: &Arc<Version>) -> Result<(Vec<f64>, Film)> {
    let links: Vec<_> = (0..32).map(|guest| link(20 + guest * 180 / 31, 0.0)).collect();
    let mut table = running(version, Driver::Person, &links, 0, 2)?;
    let (mut times, before) = (Vec::new(), table.host.stats().snapshots);
    table.host.script_times();
    let film = film(&mut table, |table, film| {
        if times.len() < film.len() {
            let mut parts = table.host.script_times().into_iter();
            times.extend(parts.find(|(name, _)| name == "snapshots").map(|(_, time)| ms(time)));
        }
    });
    let sent = table.host.stats().snapshots - before;
    ensure!(sent >= 32 * (SNAPSHOTS as u64 - 1), "some snapshots were not sent");
    ensure_sound(&table).map(|()| (times, film))
}

pub fn time() -> Result<()> {
    let crowd = game("benches/games/crowd")?;
    let steered = edited(&crowd, "STEERS = false", "STEERS = true")?;
    for (what, version) in [("32 guests", crowd), ("32 guests who each own a ball", steered)] {
        let (mut times, film) = snapshot_times(&version)?;
        let [p50, p99] = [50, 99].map(|percent| percentile(&mut times, percent));
        let [peer] = replay_to_peer("replicon", &film, ["snapshot_ms"])?;
        let what = format!("Replication time: crowd to {what}, p50");
        figure(&what, p50, "ms").beats("bevy_replicon", peer, 2.0);
        figure("The same, p99", p99, "ms").show();
    }
    Ok(())
}
