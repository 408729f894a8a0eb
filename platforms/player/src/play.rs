//! `play`, `host`, `join` and `find`.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use kumpu_app::{App, Config, Game, Remote, Start, Summary};
use kumpu_cli::{Console, catch_stops};

use crate::Options;

/// How long `find` listens unless it is told.
const USUAL_SEARCH: Duration = Duration::from_secs(3);
/// The match waits for the reader of our output only when it is this many events behind.
const UNPRINTED: usize = 16_384;

/// `icon` is a PNG for the window.
pub fn play(
    start: Start,
    game: Game,
    icon: Option<Vec<u8>>,
    options: Options,
    summary: &mut Summary,
) -> Result<()> {
    let console = Console { json: options.common.json };
    let config = config(start, game, &options);
    let headless = config.headless;
    let if_nothing = match config.start {
        Start::Find => Some("No game was found on this network."),
        Start::Rooms(_) => Some("No room was listed."),
        _ => None,
    };
    let (stop, stopped) = mpsc::channel();
    catch_stops(&options.common, stop.clone())?;

    let (events, unprinted) = mpsc::sync_channel(UNPRINTED);
    let printer = thread::spawn(move || {
        let mut events = unprinted.into_iter().peekable();
        if let Some(words) = if_nothing.filter(|_| events.peek().is_none()) {
            console.say(words);
        }
        if console.follow(events).is_err() {
            let _ = stop.send(());
        }
    });
    let result = App::start(config, move |event| drop(events.send(event))).map(|app| {
        let remote = app.remote();
        thread::spawn(move || stopped.recv().map(|()| remote.leave()));
        let shown = if headless { Ok(()) } else { show(app.remote(), options, icon) };
        let outcome = app.wait();
        *summary = outcome.summary;
        shown.and(outcome.result.map_err(Into::into))
    });
    let _ = printer.join();
    result?
}

fn config(start: Start, game: Game, player: &Options) -> Config {
    let options = &player.common;
    let (finding, listing) = (matches!(start, Start::Find), matches!(start, Start::Rooms(_)));
    Config {
        start,
        game: Game { scene: player.override_scene.clone(), ..game },
        headless: options.headless || finding || listing,
        start_at: options.start,
        bots: options.bots.into(),
        name: options.name.clone(),
        bind: options.bind,
        port: options.port,
        public: player.public,
        download: options.download,
        carry_on: player.carry_on,
        relay: player.relay.clone(),
        let_in: player.let_in,
        store: options.store.clone(),
        link: options.link(),
        leave_after: options.seconds.or(finding.then_some(USUAL_SEARCH)),
        data_dir: options.data_dir.clone(),
        state_every: options.state_every,
        record: player.record.clone(),
        // An installed copy must not follow a checkout that has moved on without it.
        watch_shell: cfg!(debug_assertions),
        ..Config::default()
    }
}

fn show(remote: Remote, options: Options, icon: Option<Vec<u8>>) -> Result<()> {
    let shown = options.window.show(remote.clone(), icon);
    remote.leave();
    shown
}
