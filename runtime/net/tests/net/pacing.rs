//! Times here are on the virtual clock, so they are the same on every machine.

use std::time::Duration;

use kumpu_net::{Channel, Event, Link};

use crate::{
    millis, seconds,
    world::{GUEST, HOST, World, address},
};

const PIECE: usize = 64 << 10;
const TICK: Duration = Duration::from_millis(16);

#[derive(Debug)]
struct Download {
    took: Duration,
    /// Bytes on the wire for each byte of the file.
    cost: f64,
    /// Of the messages that were sent meanwhile, rounded up to a tick.
    median_delay: Duration,
}

fn download(mut world: World, mebibytes: usize) -> Download {
    let (start, id, pieces) = (world.now, world.nodes[HOST].id(), mebibytes * 16);
    let (mut queued, mut arrived, mut delays) = (0, 0, Vec::new());
    while arrived < pieces {
        let host = &mut world.nodes[HOST];
        while queued < pieces && host.endpoint.room_in(id, Channel::Files) >= PIECE {
            host.send(Channel::Files, vec![0; PIECE]);
            queued += 1;
        }
        host.send(Channel::Messages, (world.now.as_micros() as u64).to_be_bytes().to_vec());
        world.run(TICK);
        for event in world.nodes[GUEST].events.drain(..) {
            match event {
                Event::Message { channel: Channel::Files, .. } => arrived += 1,
                Event::Message { message, .. } => {
                    let sent = u64::from_be_bytes(message[..].try_into().unwrap());
                    delays.push(world.now - Duration::from_micros(sent));
                }
                other => assert!(matches!(other, Event::Connected { .. }), "{other:?}"),
            }
        }
    }
    delays.sort();
    let bytes: usize = world.sizes_sent_to(address(GUEST)).iter().sum();
    let result = Download {
        took: world.now - start,
        cost: bytes as f64 / (pieces * PIECE) as f64,
        median_delay: delays[delays.len() / 2],
    };
    println!("{mebibytes} MiB: {result:.2?}");
    result
}

/// A router that passes `rate` bytes a second to the guest, and drops what would wait too long.
fn behind_bottleneck(rate: f64, longest_wait: Duration) -> World {
    let mut world = World::pair(Link { lag: millis(40), ..Link::default() }, 0);
    let mut free_at = Duration::ZERO;
    world.meddler = Box::new(move |now, packet| {
        if packet.to == address(HOST) {
            return Some(Duration::ZERO);
        }
        let wait = Some(free_at.saturating_sub(now)).filter(|&wait| wait <= longest_wait)?;
        free_at = now + wait + Duration::from_secs_f64(packet.bytes.len() as f64 / rate);
        Some(wait)
    });
    world
}

#[test]
fn a_download_is_quick_on_a_lan() {
    let result = download(World::pair(Link { lag: millis(2), ..Link::default() }, 0), 16);
    assert!(result.took < seconds(1) && result.cost < 1.05);
}

#[test]
fn a_download_keeps_its_speed_on_bad_wifi() {
    for seed in 0..3 {
        let result = download(World::pair(Link::bad_wifi(), seed), 8);
        assert!(result.took < seconds(8) && result.cost < 1.25);
    }
}

#[test]
fn a_download_fills_a_slow_link_without_holding_up_messages() {
    let result = download(behind_bottleneck(250_000.0, seconds(5)), 4);
    assert!(result.took < seconds(21) && result.cost < 1.15);
    assert!(result.median_delay < millis(100));
}

#[test]
fn a_download_backs_off_from_a_router_that_drops() {
    let result = download(behind_bottleneck(500_000.0, millis(10)), 4);
    assert!(result.took < seconds(15) && result.cost < 1.4);
}

#[test]
fn a_saved_script_takes_half_a_round_trip() {
    let mut world = World::pair(Link { lag: millis(100), ..Link::default() }, 0);
    world.nodes[HOST].send(Channel::Files, vec![0; 40_000]);
    world.run(millis(50));
    assert_eq!(world.nodes[GUEST].messages(Channel::Files).len(), 1);
}
