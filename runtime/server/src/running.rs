//! Starting a server's threads, and waiting for their end.

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use kumpu_app::{Event, Game, Summary};
use kumpu_pack::Manifest;
use kumpu_socket::Waiter;
use kumpu_sync::WordFilter;
use tokio::runtime::Builder;
use tokio::sync::{mpsc::unbounded_channel, oneshot, watch};

use crate::front::{Door, Front};
use crate::shared::{Locked, Settings, Shared};
use crate::{Config, Error, Report, Server, deploy, keeper};

/// How long a server that has ended tries to take itself out of the directory.
const UNLISTING: Duration = Duration::from_secs(1);

/// Dropping it stops the server.
pub struct Running {
    server: Server,
    address: SocketAddr,
    /// The front and the keeper.
    threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Returns once the game is loaded and the port is open. `report` is called on the threads of
    /// the front and the rooms, so it must not wait.
    pub fn start(
        config: Config,
        report: impl Fn(Report) + Send + Sync + 'static,
    ) -> Result<Running, Error> {
        let (on_save, saves) = unbounded_channel();
        let stamp = keeper::stamp(&config.pack);
        let game = Game { path: Some(config.pack.clone()), ..Game::default() };
        let (watcher, own) = game.watch(move |saved| drop(on_save.send(saved)))?;
        check_options(&config, own.manifest())?;
        let waiter = Waiter::new()?;
        let door = Door::open(&waiter.registry(), &config)?;
        if config.shares_store && config.advertise.is_none() && door.address.ip().is_unspecified() {
            return Err(Error::NoAddress(door.address));
        }
        let runtime = Builder::new_current_thread().enable_time().build()?;
        let version = runtime.block_on(deploy::first_version(&config, own))?;

        let (post, letters) = mpsc::channel();
        let (words, bans) = (Arc::new(WordFilter::new([""; 0])), Arc::default());
        let shared = Arc::new(Shared {
            game: version.manifest().name.clone(),
            id: format!("{:016x}", rand::random::<u64>()),
            began: Instant::now(),
            rooms: Locked::default(),
            settings: Locked::new(Settings { version, words, bans }),
            settling: Default::default(),
            ledger: Locked::default(),
            pulse: Locked::default(),
            store_trouble: Locked::default(),
            directory_due: Default::default(),
            front: (post, waiter.waker()),
            report: Box::new(report),
            config,
        });
        runtime.block_on(shared.follow_moderation())?;

        let (address, game) = (door.address, shared.game.clone());
        let icons = door.code.iter().flat_map(|code| code.icons());
        let code = icons.map(ToString::to_string).collect();
        shared.report(None, Event::Listening { port: address.port(), code, address, game });

        let mut running = Running { server: Server(shared.clone()), address, threads: Vec::new() };
        let (front, (is_open, has_ended)) =
            (Front::new(shared.clone(), &door), oneshot::channel::<()>());
        running.spawn("kumpu-front", move || {
            front.run(door, waiter, &letters);
            drop(is_open);
        })?;
        let keep = async move {
            let (stamps, newest) = watch::channel(None);
            let watching = async {
                match watcher {
                    Some(_watcher) => shared.watch_folder(saves).await,
                    None => shared.watch_file(stamp).await,
                }
            };
            let shares_store = shared.config.shares_store;
            tokio::select! {
                _ = has_ended => {}
                () = watching => {}
                () = shared.keep_listed(&stamps), if shares_store => {}
                () = shared.follow_stamps(newest), if shares_store => {}
            }
            if shares_store {
                let unlist = shared.config.store.leave(&shared.game, &shared.id);
                // If this fails, its silence unlists it a little later.
                let _ = tokio::time::timeout(UNLISTING, unlist).await;
            }
        };
        running.spawn("kumpu-keeper", move || runtime.block_on(keep))?;
        Ok(running)
    }
}

impl Running {
    pub fn server(&self) -> Server {
        self.server.clone()
    }

    /// Where a neighbour reaches it.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Waits until the server has drained or stopped, and all that its rooms saved is on disk.
    pub fn wait(mut self) -> (Summary, Result<(), Error>) {
        let joined = self.join().map_err(|()| kumpu_app::Error::Crashed.into());
        let flushed = self.server.store().flush().map_err(Error::from);
        (self.server.totals().summary, joined.and(flushed))
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        self.threads.push(thread::Builder::new().name(name.into()).spawn(work)?);
        Ok(())
    }

    fn join(&mut self) -> Result<(), ()> {
        self.threads.drain(..).try_for_each(|thread| thread.join().map_err(drop))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.stop();
        let _ = self.join();
    }
}

fn check_options(config: &Config, manifest: &Manifest) -> Result<(), Error> {
    let most = manifest.max_players;
    if let Some(wanted) = config.start_at.filter(|&wanted| wanted > most) {
        return Err(kumpu_app::Error::StartNeverMet { wanted, most }.into());
    }
    if config.bots > most {
        return Err(Error::TooManyBots { wanted: config.bots, most });
    }
    match (config.standing_rooms, config.limits.rooms) {
        (wanted, most) if wanted > most => Err(Error::TooManyRooms { wanted, most }),
        _ => Ok(()),
    }
}
