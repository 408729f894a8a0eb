//! Work that may block, such as looking up a name, done where it cannot hold up a tick.

use std::sync::mpsc::{self, Receiver};
use std::thread;

use kumpu_socket::Waker;

/// Dropping it abandons the result.
pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (waker, (done, result)) = (waker.clone(), mpsc::channel());
        thread::spawn(move || done.send(work()).map(|()| waker.wake()).is_ok());
        Self(result)
    }

    pub fn poll(&self) -> Option<T> {
        self.0.try_recv().ok()
    }

    pub fn wait(&self) -> Option<T> {
        self.0.recv().ok()
    }
}
