//! The largest room that one core can host, beside the least that any host would have to do.
//!
//! Host, guests and floor take turns on one thread under a virtual clock. Only the turns of the
//! host and the floor are timed, and both meet caches that the guests have emptied.

mod floor;
mod loopback;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, ensure};
use floor::Floor;
use kumpu_net::{Bytes, Identity};
use kumpu_sync::{Destination, Driver, Drone, Hangar, Host, Peer, Setup};
use loopback::Loopback;

use crate::support::*;
use crate::table::figure;

const TICKS: usize = 300;
/// Guests that set off in each tick.
const ARRIVALS: usize = 5;

struct Plaza {
    now: Duration,
    host: Host,
    drones: Vec<Drone>,
    loopback: Loopback,
}

/// Drones count from 1, after the host.
fn address(at: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + at as u32), 1).into()
}

impl Plaza {
    fn full(players: usize) -> Result<Self> {
        let (identity, seats) = (Identity::from_secret([1; 32]), seat(Driver::Person));
        let setup = Setup { identity, seed: [2; 32], options: Default::default(), seats };
        let (now, hangar) = (Duration::ZERO, Hangar::default());
        let mut host = Host::new(now, game("benches/games/plaza")?, setup)?;
        host.start(now);
        let mut plaza = Self { now, host, drones: Vec::new(), loopback: Loopback::new()? };
        for _ in 0..players / ARRIVALS + 150 {
            let most =
                if plaza.drones.first().is_some_and(Drone::is_seated) { players - 1 } else { 1 };
            for at in (plaza.drones.len()..most).take(ARRIVALS) {
                let to = Destination { candidates: vec![address(0)], ..Destination::default() };
                let seed = kumpu_pack::Hash::of(&(at as u64 ^ seed()? << 32).to_le_bytes()).0;
                plaza.drones.push(Drone::new(plaza.now, to, &format!("Drone {at}"), seed, &hangar));
            }
            plaza.tick();
        }
        let seated = plaza.host.state().borrow().players.len();
        ensure!(seated == players, "only {seated} of {players} were seated");
        Ok(plaza)
    }

    /// The host's time in all, and that of it which its sockets took.
    fn tick(&mut self) -> [Duration; 2] {
        self.now += FRAME;
        let (now, mut inward) = (self.now, Vec::new());
        for (drone, at) in self.drones.iter_mut().zip(1..) {
            drone.update(now);
            inward.extend(std::iter::from_fn(|| Some((address(at), drone.poll_transmit()?.1))));
        }
        let receiving = self.loopback.receive(inward.iter().map(|(_, datagram)| datagram));
        let began = thread_time();
        inward.iter().for_each(|(from, datagram)| self.host.handle(now, *from, datagram));
        self.host.update(now);
        let outward: Vec<(SocketAddr, Bytes)> =
            std::iter::from_fn(|| self.host.poll_transmit()).collect();
        while self.host.poll_notice().is_some() {}
        let working = thread_time() - began;
        let sockets = receiving + self.loopback.send(outward.iter().map(|(_, datagram)| datagram));
        for (to, datagram) in outward {
            let SocketAddr::V4(to) = to else { continue };
            let at = to.ip().to_bits() - Ipv4Addr::LOCALHOST.to_bits();
            self.drones[at as usize - 1].handle(now, address(0), &datagram);
        }
        [working + sockets, sockets]
    }
}

pub fn run() -> Result<()> {
    for players in [1_000, 2_000] {
        let (mut plaza, mut floor) = (Plaza::full(players)?, Floor::new(players));
        let before = plaza.host.stats();
        let (mut ticks, mut totals) = (Vec::new(), [Duration::ZERO; 4]);
        for _ in 0..TICKS {
            let [ours, our_sockets] = plaza.tick();
            let sent = plaza.host.stats();
            let size =
                (sent.bytes_sent - before.bytes_sent) / (sent.snapshots - before.snapshots).max(1);
            let [least, sockets] = floor.tick(&mut plaza.loopback, size as usize);
            ticks.push(ms(ours));
            let times = [ours, least, ours - our_sockets, least - sockets];
            totals = std::array::from_fn(|at| totals[at] + times[at]);
        }
        let after = plaza.host.stats();
        let snapshots = after.snapshots - before.snapshots;
        ensure!(snapshots as usize == (players - 1) * TICKS / 2, "some snapshots were not sent");
        let is_sound = |drone: &mut Drone| drone.is_seated() && drone.flight().undecoded == 0;
        ensure!(
            plaza.drones.iter_mut().all(is_sound),
            "a guest has lost its seat or its snapshots"
        );

        let [ours, least, our_own, least_own] = totals.map(|total| ms(total) / TICKS as f64);
        let what = |part: &str| format!("Room size: plaza with {players} players, {part}");
        figure(&what("mean tick"), ours, "ms").within("floor", least, 2.5);
        figure(&what("the same less system calls"), our_own, "ms").beside("floor", least_own);
        figure(&what("p99 tick"), percentile(&mut ticks, 99), "ms").show();
        let rate = (after.bytes_sent - before.bytes_sent) as f64 / snapshots as f64 * 30.0;
        figure(&what("to each guest"), rate / 1e3, "kB/s").show();
    }
    Ok(())
}
