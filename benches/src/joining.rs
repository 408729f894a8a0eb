//! What joining, reloading and keeping an heir cost a host and its guests, with no sockets.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use kumpu_net::{Bytes, Channel, Endpoint, Event, Identity, Link};
use kumpu_pack::{File, MANIFEST, NoScenes, RULES, Version};
use kumpu_sim::Sim;
use kumpu_sync::table::Table;
use kumpu_sync::{Driver, Notice, Peer};
use rand::{Rng, SeedableRng};

use crate::support::*;
use crate::table::{feature, figure};

const PATIENCE: Duration = Duration::from_secs(120);
const MB: usize = 1_000_000;

pub fn run() -> Result<()> {
    feature("A host's time to fill a room", [100, 1_000], "guests", fill)?;

    let mut last = Duration::ZERO;
    feature("Fetching a game, host and guest together", [10, 100], "MB", |size| {
        fetch(size).inspect(|&time| last = time)
    })?;
    figure("Fetching a game of 100 MB", ms(last), "ms")
        .beside("a bare connection and a hash", ms(bare_transfer(100)));

    let mut floor = Duration::ZERO;
    feature("Reloading, host and guest together", [50, 500], "changed scripts", |count| {
        (last, floor) = reload(count)?;
        Ok(last)
    })?;
    figure("Reloading 500 changed scripts", ms(last), "ms").beside("loading them once", ms(floor));

    for (name, path, bots) in [("hill", ".", 6), ("crowd", "benches/games/crowd", 0)] {
        let mut table = running(&game(path)?, Driver::Person, &[link(100, 0.0)], bots, 2)?;
        table.host.set_passes_on(true);
        table.run(Duration::from_secs(2));
        let before = table.host.stats().heir_bytes;
        table.run(Duration::from_secs(5));
        let rate = (table.host.stats().heir_bytes - before) as f64 / 5e3;
        figure(&format!("What the heir is sent besides, in {name}"), rate, "kB/s").show();
        ensure_sound(&table)?;
    }
    Ok(())
}

fn version(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Arc<Version>> {
    let least = [(MANIFEST, "name = \"Bench\"\nmax_players = 4096"), (RULES, "return {}")];
    let mut all = BTreeMap::from(least.map(|(path, text)| (path.to_owned(), text.into())));
    all.extend(files);
    Ok(Arc::new(Version::from_sources(all, &mut NoScenes)?))
}

fn lobby(version: Arc<Version>) -> Result<Table> {
    Ok(Table::new(version, Default::default(), seat(Driver::Person), seed()?)?)
}

/// Guests come at 200 a second, handshakes and all.
fn fill(guests: usize) -> Result<Duration> {
    let mut table = lobby(version([])?)?;
    for _ in 0..guests / 4 {
        (0..4).for_each(|_| _ = table.join(seat(Driver::Person), Link::default()));
        table.run(Duration::from_millis(20));
    }
    let knows_all = |table: &mut Table| {
        let mut lobbies = table.guests.iter().map(|place| place.guest.lobby());
        lobbies.all(|lobby| lobby.is_some_and(|lobby| lobby.seats.len() == guests + 1))
    };
    ensure!(table.run_until(PATIENCE, knows_all), "not all were seated");
    Ok(table.busy)
}

/// Files of a megabyte that do not compress.
fn noise(megabytes: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    (0..megabytes).map(move |_| {
        let mut bytes = vec![0; MB];
        random.fill_bytes(&mut bytes);
        bytes
    })
}

fn fetch(megabytes: usize) -> Result<Duration> {
    let paths = (0..).map(|at| format!("assets/{at}.ogg"));
    let mut table = lobby(version(paths.zip(noise(megabytes)))?)?;
    let began = thread_time();
    let guest = table.join_with(seat(Driver::Person), link(2, 0.0), None);
    table.guests[guest].guest.agree(table.now);
    let is_seated = |table: &mut Table| table.guests[guest].guest.lobby().is_some();
    ensure!(table.run_until(PATIENCE, is_seated), "the game did not arrive");
    Ok(thread_time() - began)
}

/// The same bytes over a connection with nothing above it, each file hashed once it is whole.
fn bare_transfer(megabytes: usize) -> Duration {
    let files: Vec<Bytes> = noise(megabytes).map(Bytes::from).collect();
    let mut pieces =
        files.iter().flat_map(|file| file.chunks(MB / 32).map(|it| file.slice_ref(it))).peekable();
    let [mut sender, mut receiver] =
        [1, 2].map(|seed| Endpoint::new(Identity::from_secret([seed; 32]), [seed; 32]));
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 1));
    let (began, mut now, mut file, mut got) = (thread_time(), Duration::ZERO, Vec::new(), vec![]);
    sender.listen();
    receiver.connect(now, vec![address], "", None);
    let mut connection = None;
    while got.len() < megabytes && now < PATIENCE {
        now += Duration::from_millis(1);
        if let Some(Event::Connected { id, .. }) = sender.poll_event() {
            connection = Some(id);
        }
        while let Some(id) = connection
            && let Some(piece) = pieces.next_if(|it| sender.room_in(id, Channel::Files) > it.len())
        {
            sender.send(id, Channel::Files, piece);
        }
        let deliver = |from: &mut Endpoint, to: &mut Endpoint| {
            from.flush(now);
            std::iter::from_fn(|| from.poll_transmit())
                .for_each(|(_, it)| to.handle(now, address, &it));
        };
        deliver(&mut sender, &mut receiver);
        deliver(&mut receiver, &mut sender);
        while let Some(event) = receiver.poll_event() {
            if let Event::Message { message, .. } = event {
                file.extend_from_slice(&message);
                got.extend((file.len() == MB).then(|| File::new(std::mem::take(&mut file))));
            }
        }
    }
    thread_time() - began
}

/// Rules that require `count` modules, every one of which differs from one `edit` to the next.
fn modules(count: usize, edit: usize) -> Result<Arc<Version>> {
    let function = |at| format!("function M.f{at}(x) return math.max(x * {edit}, {at}) + 1 end\n");
    let body: String = (0..30).map(function).collect();
    let module =
        |at| (format!("scripts/m{at}.lua"), format!("local M = {{ id = {at} }}\n{body}return M"));
    let rules = format!("for at = 1, {count} do require('m' .. at) end\nreturn {{}}");
    let files = (1..=count).map(module).chain([(RULES.into(), rules)]);
    version(files.map(|(path, text)| (path, text.into_bytes())))
}

/// From the host having the new files to a guest running them, and one load of as many others. The
/// two share a thread, and so compile each script once between them.
fn reload(count: usize) -> Result<(Duration, Duration)> {
    let mut table = running(&modules(count, 1)?, Driver::Person, &[link(2, 0.0)], 0, 1)?;
    let (next, began) = (modules(count, 2)?, thread_time());
    table.host.reload(next)?;
    let has_it = |table: &mut Table| {
        table.guests[0].notices.iter().any(|notice| matches!(notice, Notice::Reloaded { .. }))
    };
    ensure!(table.run_until(PATIENCE, has_it), "the guest did not reload");
    let took = thread_time() - began;

    let (other, began) = (modules(count, 3)?, thread_time());
    Sim::new(&other, &Default::default())?;
    ensure_sound(&table).map(|()| (took, thread_time() - began))
}
