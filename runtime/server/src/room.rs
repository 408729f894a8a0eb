//! A room: one match on a thread of its own, since a Lua VM cannot change threads. The system
//! shares the cores between rooms, so one that is slow or stuck holds up no other.

mod inbox;
mod life;
mod meter;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub(crate) use inbox::{Inbox, Order, Share};
use kumpu_net::PublicKey;
use kumpu_net::code::RoomCode;
use kumpu_pack::{Problem, Version};
use kumpu_socket::Sender;
use kumpu_sync::{Driver, Host, Member, SeatWish, Setup};
use rustc_hash::FxHashSet;

use crate::front::Letter;
use crate::shared::{Locked, Shared};
use crate::{Config, PlayerView, RoomView};

/// As much as a main thread has, for Luau's compiler. Only the pages that are used cost memory.
const STACK_BYTES: usize = 8 << 20;

/// What other threads hold of a room.
pub(crate) struct Room {
    pub code: RoomCode,
    pub inbox: Inbox,
    /// Less its players, who are put into words only when somebody looks.
    view: Locked<RoomView>,
    members: Locked<Arc<Vec<Member>>>,
}

/// What the front needs to know of a room, to place players.
#[derive(Default)]
pub(crate) struct Roster {
    /// Bots count, and spectators do not.
    pub players: u32,
    pub max_players: u32,
    /// The devices that hold a seat, connected or not.
    pub keys: FxHashSet<PublicKey>,
    pub started: bool,
    /// It could not switch to the deployed version.
    pub is_outdated: bool,
}

impl Room {
    pub fn open(
        shared: &Arc<Shared>,
        sender: &Sender,
        code: RoomCode,
        bots: u32,
    ) -> io::Result<Arc<Self>> {
        let view = Locked::new(RoomView { code: code.to_string(), ..RoomView::default() });
        let room =
            Arc::new(Self { code, inbox: Inbox::default(), view, members: Locked::default() });
        let (shared, sender, own) = (shared.clone(), sender.clone(), room.clone());
        spawn_for_scripts("kumpu-room", move || {
            let outcome = life::run(&shared, &own, &sender, bots);
            shared.tell_front(Letter::Ended(own.code.clone(), outcome));
        })?;
        Ok(room)
    }

    pub fn order(&self, order: Order) {
        self.inbox.order(order);
    }

    pub fn view(&self) -> RoomView {
        let (view, members) = (self.view.lock().clone(), self.members());
        RoomView { players: members.iter().map(PlayerView::from).collect(), ..view }
    }

    pub fn members(&self) -> Arc<Vec<Member>> {
        self.members.lock().clone()
    }
}

pub(crate) fn spawn_for_scripts<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}

pub(crate) fn new_host(
    now: Duration,
    config: &Config,
    version: Arc<Version>,
    bots: u32,
    seed: [u8; 32],
) -> Result<Host, Problem> {
    let seats = vec![SeatWish { name: String::new(), driver: Driver::Bot }; bots as usize];
    let (identity, options) = (config.identity.clone(), config.scripts.clone());
    Host::dedicated(now, version, Setup { identity, seed, options, seats })
}

/// Turns a panic into a sentence.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause was given");
        format!("Kumpu met a fault of its own: {text}")
    })
}
