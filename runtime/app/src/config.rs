//! What a program is asked to do.

use std::any::Any;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::Link;
use kumpu_net::code::Code;

use crate::Game;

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
    /// A bad link to simulate.
    pub link: Link,
    pub leave_after: Option<Duration>,
    /// In place of the user's own data folder.
    pub data_dir: Option<PathBuf>,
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
    /// Plays a recording. Without a window it runs to its end as fast as it can.
    Replay(PathBuf),
}

/// Where a host is.
#[derive(Clone, Debug)]
pub enum Place {
    Code(Code),
    /// Addresses that the user named, which may lie beyond the local network.
    Addresses(Vec<SocketAddr>),
}

impl FromStr for Place {
    type Err = String;

    /// Reads icon names joined by `-`, or looks up `HOST:PORT`.
    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains([':', '.']) {
            return match text.trim().to_socket_addrs() {
                Ok(addresses) => Ok(Self::Addresses(addresses.collect())),
                Err(error) => Err(format!("'{text}' is not a HOST:PORT to be found: {error}.")),
            };
        }
        text.parse().map(Self::Code).map_err(|error| error.to_string())
    }
}
