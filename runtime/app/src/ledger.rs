//! A host's way to its game's saved data.

use std::path::PathBuf;

use kumpu_sim::saved::{Ask, Owner, Reply};
use kumpu_socket::Waker;
use kumpu_store::{Desk, Store};
use kumpu_sync::Host;

use crate::Error;
use crate::task::Task;

pub enum Source {
    Open(Store),
    /// It is made only when a game first asks for something.
    File(PathBuf),
}

pub struct Ledger {
    source: Source,
    /// What the game's records are filed under.
    game: String,
    waker: Waker,
    opening: Option<Task<Result<Store, String>>>,
    desk: Option<Desk>,
    /// Asks that wait for the store to open.
    held: Vec<Ask<Owner>>,
}

impl Ledger {
    pub fn new(source: Source, game: String, waker: Waker) -> Self {
        Self { source, game, waker, opening: None, desk: None, held: Vec::new() }
    }

    /// Passes on the host's asks and the store's replies. It never waits.
    pub fn serve(&mut self, host: &mut Host) {
        self.held.extend(host.take_asks());
        let opened = self.opening.as_ref().and_then(Task::poll);
        let refusals = self.pass_on(opened);
        let replies = std::iter::from_fn(|| self.desk.as_mut()?.poll());
        refusals.into_iter().chain(replies).for_each(|reply| host.reply(reply));
    }

    pub fn was_used(&self) -> bool {
        self.desk.is_some() || self.opening.is_some()
    }

    /// Waits until all that was asked has been written.
    pub fn close(mut self) -> Result<(), Error> {
        let opened = self.opening.as_ref().and_then(Task::wait);
        if let Some(Reply { result: Err(cause), .. }) = self.pass_on(opened).pop() {
            return Err(Error::Store(cause));
        }
        match &self.source {
            Source::Open(store) if self.was_used() => {
                store.flush().map_err(|error| Error::Store(error.to_string()))
            }
            _ => Ok(()),
        }
    }

    /// If the store could not be opened, the held asks are refused and the next one tries again.
    fn pass_on(&mut self, opened: Option<Result<Store, String>>) -> Vec<Reply> {
        self.opening.take_if(|_| opened.is_some());
        match opened {
            Some(Ok(store)) => self.source = Source::Open(store),
            Some(Err(why)) => {
                let refuse = |ask: Ask<_>| Reply { id: ask.id, result: Err(why.clone()) };
                return self.held.drain(..).map(refuse).collect();
            }
            None => {}
        }
        match &self.source {
            _ if self.held.is_empty() || self.opening.is_some() => {}
            Source::File(path) => {
                let path = path.clone();
                let open = move || Store::open(&path).map_err(|error| error.to_string());
                self.opening = Some(Task::start(&self.waker, open));
            }
            Source::Open(store) => {
                let waker = self.waker.clone();
                let new = || store.desk(&self.game, move || waker.wake());
                let desk = self.desk.get_or_insert_with(new);
                self.held.drain(..).for_each(|ask| desk.ask(ask));
            }
        }
        Vec::new()
    }
}
