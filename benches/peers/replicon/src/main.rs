//! Measures what a `bevy_replicon` host spends on one snapshot of a trace's positions.
//! It shares no code with Kumpu: all that it knows is the trace file, which `../run` describes.

use std::{
    collections::VecDeque,
    env, fs,
    process::ExitCode,
    time::{Duration, Instant},
};

use bevy::{prelude::*, state::app::StatesPlugin, time::TimePlugin};
use bevy_replicon::{
    bytes::Bytes,
    prelude::*,
    test_app::{ServerTestAppExt, TestClientEntity},
};
use serde::{Deserialize, Serialize};

const GUESTS: usize = 32;
const SNAPSHOTS_A_SECOND: usize = 30;
const SHORTEST_TRIP_MS: usize = 20;
const LONGEST_TRIP_MS: usize = 200;
/// Snapshots that are not counted: the spawns, and those before every guest's first answer.
const WARM_UP: usize = 10;

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Position([f32; 3]);

struct Guest {
    app: App,
    /// The entity that stands for this guest on the host.
    id: Entity,
    /// The round trip, in snapshots. The host cannot tell which way the time went, so all of it
    /// is spent on the way back.
    trip: usize,
    /// The snapshot before which each acknowledgement arrives, its channel and its bytes.
    in_flight: VecDeque<(usize, usize, Bytes)>,
}

impl Guest {
    fn join(host: &mut App, seat: usize) -> Self {
        let mut app = new_app();
        host.connect_client(&mut app);
        let id = **app.world().resource::<TestClientEntity>();
        let ms = SHORTEST_TRIP_MS + (LONGEST_TRIP_MS - SHORTEST_TRIP_MS) * seat / (GUESTS - 1);
        let trip = (ms * SNAPSHOTS_A_SECOND).div_ceil(1000);
        Self { app, id, trip, in_flight: VecDeque::new() }
    }

    fn answer(&mut self, snapshot: usize, sent: &[(Entity, usize, Bytes)]) {
        let mut messages = self.app.world_mut().resource_mut::<ClientMessages>();
        for (_, channel, bytes) in sent.iter().filter(|(to, ..)| *to == self.id) {
            messages.insert_received(*channel, bytes.clone());
        }
        self.app.update();
        let mut messages = self.app.world_mut().resource_mut::<ClientMessages>();
        let due = snapshot + self.trip;
        self.in_flight.extend(messages.drain_sent().map(|(channel, bytes)| (due, channel, bytes)));
    }
}

fn new_app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))))
        .replicate::<Position>()
        .finish();
    app
}

fn read_trace(path: &str) -> Result<Vec<Vec<Position>>, String> {
    let file = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    let ([bodies, snapshots, numbers @ ..], []) = file.as_chunks::<4>() else {
        return Err(format!("{path}: this is not a trace"));
    };
    let [bodies, snapshots] = [bodies, snapshots].map(|count| u32::from_le_bytes(*count) as usize);
    let (poses, rest) = numbers.as_chunks::<7>();
    if !rest.is_empty() || bodies.checked_mul(snapshots) != Some(poses.len()) {
        return Err(format!("{path}: its size does not fit the counts that it starts with"));
    }
    if bodies == 0 || snapshots <= WARM_UP {
        return Err(format!("{path}: a trace needs a body and more than {WARM_UP} snapshots"));
    }
    let position = |&[x, y, z, ..]: &[[u8; 4]; 7]| Position([x, y, z].map(f32::from_le_bytes));
    Ok(poses.chunks(bodies).map(|snapshot| snapshot.iter().map(position).collect()).collect())
}

/// A guest has entity ids of its own, so worlds are compared without them.
fn sorted_positions(app: &mut App) -> Vec<[u32; 3]> {
    let mut query = app.world_mut().query::<&Position>();
    let mut all: Vec<_> = query.iter(app.world()).map(|at| at.0.map(f32::to_bits)).collect();
    all.sort_unstable();
    all
}

fn measure(trace: &[Vec<Position>]) -> Result<String, String> {
    let mut host = new_app();
    let mut guests: Vec<_> = (0..GUESTS).map(|seat| Guest::join(&mut host, seat)).collect();
    let bodies: Vec<_> =
        trace[0].iter().map(|&at| host.world_mut().spawn((Replicated, at)).id()).collect();
    let mut times: Vec<Duration> = Vec::new();
    let mut bytes_sent = 0;
    let mut sent = Vec::new();

    for (snapshot, positions) in trace.iter().enumerate() {
        for (&body, &at) in bodies.iter().zip(positions) {
            // A body that has not moved must not be marked as changed, or it would be sent.
            host.world_mut().get_mut::<Position>(body).expect("spawned above").set_if_neq(at);
        }

        let start = Instant::now();
        let mut messages = host.world_mut().resource_mut::<ServerMessages>();
        for guest in &mut guests {
            while let Some((_, channel, bytes)) =
                guest.in_flight.pop_front_if(|(due, ..)| *due <= snapshot)
            {
                messages.insert_received(guest.id, channel, bytes);
            }
        }
        host.update();
        sent.extend(host.world_mut().resource_mut::<ServerMessages>().drain_sent());
        let time = start.elapsed();

        if snapshot >= WARM_UP {
            times.push(time);
            bytes_sent += sent.iter().map(|(.., bytes)| bytes.len()).sum::<usize>();
        }
        for guest in &mut guests {
            guest.answer(snapshot, &sent);
        }
        sent.clear();
    }

    let truth = sorted_positions(&mut host);
    if guests.iter_mut().any(|guest| sorted_positions(&mut guest.app) != truth) {
        return Err("a guest did not end with the host's positions, so the time is void".into());
    }
    times.sort_unstable();
    let snapshot_ms = times[times.len() / 2].as_secs_f64() * 1000.0;
    let bytes_per_body = bytes_sent as f64 / (times.len() * GUESTS * bodies.len()) as f64;
    Ok(format!(r#"{{"snapshot_ms":{snapshot_ms:.4},"bytes_per_body":{bytes_per_body:.3}}}"#))
}

fn main() -> ExitCode {
    let path = env::args().nth(1).ok_or_else(|| "name a trace file".to_owned());
    match path.and_then(|path| read_trace(&path)).and_then(|trace| measure(&trace)) {
        Ok(figures) => {
            println!("{figures}");
            ExitCode::SUCCESS
        }
        Err(problem) => {
            eprintln!("{problem}");
            ExitCode::FAILURE
        }
    }
}
