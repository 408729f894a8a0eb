//! Where a match leaves its asks, and picks up the replies.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use kumpu_saved::{Ask, Op, Owner, Reply};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::store::reserve;
use crate::task::{Outcome, Task};
use crate::{Result, Store};

/// Asks whose replies have not been polled. Each kB of a value counts as one more.
pub const MAX_WAITING: usize = 32_768;

struct Answered {
    id: u64,
    outcome: Result<Outcome>,
    _places: Option<OwnedSemaphorePermit>,
}

/// What was asked is still done if the desk is dropped.
pub struct Desk {
    store: Store,
    game: Arc<str>,
    places: Arc<Semaphore>,
    wake: Arc<dyn Fn() + Send + Sync>,
    answer: Sender<Answered>,
    answered: Receiver<Answered>,
}

impl Store {
    /// A desk that reaches the data of `game` alone. `wake` is called, from any thread, when there
    /// is a reply to poll.
    pub fn desk(&self, game: &str, wake: impl Fn() + Send + Sync + 'static) -> Desk {
        let (answer, answered) = channel();
        let places = Arc::new(Semaphore::new(MAX_WAITING));
        let (store, wake) = (self.clone(), Arc::new(wake));
        Desk { store, game: game.into(), places, wake, answer, answered }
    }
}

impl Desk {
    /// Never blocks. Asks take effect in the order that they were made, and each gets one reply.
    pub fn ask(&self, Ask { id, op }: Ask<Owner>) {
        if let Err(error) = self.submit(id, op) {
            self.store.count_refusal();
            self.replier(id, None)(Err(error));
        }
    }

    /// A change that is answered here is on disk.
    pub fn poll(&self) -> Option<Reply> {
        let Answered { id, outcome, .. } = self.answered.try_recv().ok()?;
        let result = outcome.and_then(Outcome::into_answer).map_err(|error| error.to_string());
        Some(Reply { id, result })
    }

    fn submit(&self, id: u64, op: Op<Owner>) -> Result<()> {
        let task = Task::new(&self.game, op)?;
        let places = reserve(&self.places, &task)?;
        self.store.submit(self.game.clone(), task, Box::new(self.replier(id, Some(places))))
    }

    fn replier(
        &self,
        id: u64,
        _places: Option<OwnedSemaphorePermit>,
    ) -> impl FnOnce(Result<Outcome>) + use<> {
        let (answer, wake) = (self.answer.clone(), self.wake.clone());
        move |outcome| {
            if answer.send(Answered { id, outcome, _places }).is_ok() {
                wake();
            }
        }
    }
}
