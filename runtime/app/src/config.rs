//! What a program is asked to do.

use std::any::Any;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Link;

use crate::{Game, Place};

/// The default is a menu behind a window. Most fields are options of the `kumpu` command.
#[derive(Clone, Default)]
pub struct Config {
    pub start: Start,
    /// The game that this device hosts, and need not download as a guest.
    pub game: Game,
    /// Runs no view or shell, and lets `bot.lua` play this seat. The program ends with its match.
    pub headless: bool,
    /// A host starts when this many are seated. A headless one starts at `min_players` otherwise.
    pub start_at: Option<u32>,
    /// More seats, played by `bot.lua`.
    pub bots: u32,
    /// In place of the remembered name.
    pub name: Option<String>,
    /// The one local address to use for all traffic.
    pub bind: Option<IpAddr>,
    /// The local port, where 0 is any free one. Otherwise a host takes the first free usual port.
    pub port: Option<u16>,
    /// Lets a host answer addresses beyond the local network.
    pub public: bool,
    /// Agrees in advance to fetch the host's game.
    pub download: bool,
    /// Agrees in advance to host the match here if this guest is left alone with no word from its host.
    pub carry_on: bool,
    /// In place of the relay in the settings. A host goes online at once.
    pub relay: Option<String>,
    /// Lets every online guest in. Otherwise a window asks, and a headless host turns them away.
    pub let_in: bool,
    /// A bad link to simulate.
    pub link: Link,
    pub leave_after: Option<Duration>,
    /// In place of the user's own data folder.
    pub data_dir: Option<PathBuf>,
    /// An SQLite file or a database's URL for saved data, in place of the data folder.
    pub store: Option<String>,
    /// Reports [`crate::Event::State`] at each multiple of this many ticks.
    pub state_every: Option<u64>,
    /// A new file for a replay of the first match. Later ones get a number after its name.
    pub record: Option<PathBuf>,
    /// Reloads the shell from the checkout that this program was built in, if that is still there.
    pub watch_shell: bool,
    /// Lua modules of your own, for `require` in every script.
    pub scripts: kumpu_sim::Options,
    /// Called when hosting, finding or joining by code begins to listen for broadcasts. What it
    /// returns is dropped when that stops. Android needs a multicast lock for so long.
    pub while_discovering: Option<Arc<Hold>>,
}

pub type Hold = dyn Fn() -> Box<dyn Any> + Send + Sync;

#[derive(Clone, Debug, Default)]
pub enum Start {
    /// Without a window there is no menu, so this hosts.
    #[default]
    Menu,
    Host,
    Join(Place),
    /// Reports the games on the network.
    Find,
    /// Reports the rooms of this server.
    Rooms(Vec<SocketAddr>),
    /// Plays a recording. Without a window it runs to its end as fast as it can.
    Replay(PathBuf),
}
