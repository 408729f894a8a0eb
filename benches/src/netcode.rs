//! Real games on the simulated network: what a tick costs, and how a match feels on a bad link.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use kumpu_net::Link;
use kumpu_pack::Version;
use kumpu_sim::{Input, Value, Vec3};
use kumpu_sync::table::Table;
use kumpu_sync::{Driver, Peer};

use crate::support::*;
use crate::table::figure;

const SECONDS: usize = 20;

/// Bytes a second to and from the first guest, while `play` runs the match for [`SECONDS`].
fn traffic(table: &mut Table, mut frame: impl FnMut(&mut Table)) -> [u64; 2] {
    let totals =
        |table: &Table| [table.host.stats().bytes_sent, table.guests[0].guest.stats().bytes_sent];
    let before = totals(table);
    for _ in 0..SECONDS * 60 {
        table.run(FRAME);
        frame(table);
    }
    [0, 1].map(|way| (totals(table)[way] - before[way]) / SECONDS as u64)
}

/// King of the Hill with a score that nobody reaches.
fn endless_hill() -> Result<Arc<Version>> {
    edited(&*game(".")?, "local TARGET = ", "local TARGET = 1000 + ")
}

pub fn hill() -> Result<()> {
    let mut table = running(&endless_hill()?, Driver::Autopilot, &[link(100, 0.0)], 6, 8)?;
    let (mut ticks, mut busy) = (Vec::new(), table.busy);
    let [down, up] = traffic(&mut table, |table| {
        ticks.push(ms(table.busy - std::mem::replace(&mut busy, table.busy)))
    });
    let [p50, p99] = [50, 99].map(|percent| percentile(&mut ticks, percent) * 1e3);
    figure("King of the Hill, 8 bots: host tick p50", p50, "µs").show();
    figure("King of the Hill, 8 bots: host tick p99", p99, "µs").show();
    figure("King of the Hill, 8 bots: to a guest", down as f64 / 1e3, "kB/s").show();
    figure("King of the Hill, 8 bots: from a guest", up as f64 / 1e3, "kB/s").show();
    ensure_sound(&table)
}

pub fn links() -> Result<()> {
    println!(
        "Four bots, one of them a guest. Jitter is a tenth of the round trip. Corrections are of the guest's own bodies."
    );
    println!(
        "| Game | Round trip | Loss | Correction p50 | p99 | Frames with nothing to interpolate | To guest | From guest |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");

    for (name, version) in [
        ("hill", endless_hill()?),
        ("football", game("examples/football")?),
        ("arena", game("examples/arena")?),
    ] {
        for (lag, loss) in
            [0, 100, 250].into_iter().flat_map(|lag| [0, 5, 20].map(|loss| (lag, loss)))
        {
            let link = link(lag, loss as f32 / 100.0);
            let mut table = running(
                &version,
                Driver::Autopilot,
                &[Link { jitter: link.lag / 10, ..link }],
                2,
                8,
            )?;
            table.guests[0].guest.take_quality();
            let [down, up] =
                traffic(&mut table, |table| drop(table.guests[0].guest.sight(table.now)));
            let quality = table.guests[0].guest.take_quality();
            let mut corrections: Vec<_> =
                quality.corrections.iter().map(|&metres| f64::from(metres) * 1e3).collect();
            let [p50, p99] = [50, 99].map(|percent| percentile(&mut corrections, percent));
            let starved = 100.0 * quality.starved as f64 / quality.frames as f64;
            let [down, up] = [down, up].map(|bytes| bytes as f64 / 1e3);
            println!(
                "| {name} | {lag} ms | {loss}% | {p50:.1} mm | {p99:.0} mm | {starved:.1}% | {down:.1} kB/s | {up:.1} kB/s |"
            );
            ensure_sound(&table)?;
        }
    }
    Ok(())
}

pub fn prediction() -> Result<()> {
    let crowd = edited(&*game("benches/games/crowd")?, "STEERS = false", "STEERS = true")?;
    let steer = |direction| Input {
        held: vec![("steer".into(), Value::Vector(direction))],
        ..Input::default()
    };

    let alone = edited(&crowd, "COUNT, GRID, SIDE = 1000", "COUNT, GRID, SIDE = 0")?;
    let mut worst = 0;
    for lag in [0, 100, 250, 500] {
        let mut table = running(&alone, Driver::Person, &[link(lag, 0.05)], 0, 3)?;
        let position = |table: &mut Table| {
            let sight = table.guests[0].guest.sight(table.now)?;
            let state = sight.state.borrow();
            Some(
                state
                    .entities
                    .iter()
                    .find(|entity| entity.traits.owner == sight.me)?
                    .motion
                    .position,
            )
        };
        for _ in 0..10 {
            let before = position(&mut table).context("the guest has no ball")?;
            table.guests[0].guest.input(steer(Vec3::Z));
            let moves = |_: &u32| {
                table.run(FRAME);
                position(&mut table).is_some_and(|at| at.z > before.z)
            };
            worst = (1..60).find(moves).context("the ball never moved")?.max(worst);
            table.guests[0].guest.input(Input::default());
            table.run(FRAME * 601 + FRAME / 7);
        }
    }
    figure("Input to screen, at 0 to 500 ms round trip, worst of 40", worst.into(), "frame")
        .at_most(1.0);

    let mut table = running(&crowd, Driver::Person, &[link(200, 0.0)], 0, 3)?;
    let (mut frames, mut busy) = (Vec::new(), table.guests[0].busy);
    traffic(&mut table, |table| {
        let (place, angle, began) =
            (&mut table.guests[0], frames.len() as f32 / 50.0, Instant::now());
        place.guest.input(steer(Vec3::new(angle.sin(), 0.0, angle.cos())));
        place.guest.sight(table.now);
        frames.push(ms(began.elapsed() + place.busy - std::mem::replace(&mut busy, place.busy)));
    });
    let [p50, p99] = [50, 99].map(|percent| percentile(&mut frames, percent));
    figure("A guest's work for a frame, steering through crowd at 200 ms: p50", p50, "ms").show();
    figure("A guest's work for a frame, steering through crowd at 200 ms: p99", p99, "ms").show();
    ensure_sound(&table)
}
