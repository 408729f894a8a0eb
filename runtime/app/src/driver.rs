//! The thread that runs a program, and the handles by which other threads reach it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use kumpu_frame::{Frame, Input, Source};
use mio::{Events, Poll, Token, Waker};

use crate::game::Saved;
use crate::program::Program;
use crate::{Config, Error, Event, Summary};

/// As much as a main thread has, for Luau's compiler and deep UI trees.
const STACK_BYTES: usize = 8 << 20;

pub(crate) enum Mail {
    Game(Saved),
    Shell(Saved),
    Draw(Input, SyncSender<Frame>),
    Leave,
}

/// A running program. It has a thread of its own, so nothing that the caller does can stall a match.
/// Dropping it leaves the match.
pub struct App {
    remote: Remote,
    thread: Option<JoinHandle<Outcome>>,
}

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    pub result: Result<(), Error>,
    pub summary: Summary,
}

impl App {
    /// Returns once the game is loaded and the sockets are open. `report` is called on the
    /// program's thread, so it should be quick.
    pub fn start(
        config: Config,
        report: impl FnMut(Event) + Send + 'static,
    ) -> Result<Self, Error> {
        let poll = Poll::new()?;
        let (mail, inbox) = mpsc::channel();
        let remote = Remote { mail, waker: Arc::new(Waker::new(poll.registry(), Token(0))?) };
        let (registry, for_watchers) = (poll.registry().try_clone()?, remote.clone());
        let (started, has_started) = mpsc::channel();
        let work = move || {
            let start = Instant::now();
            match Program::new(start, config, registry, &for_watchers, Box::new(report)) {
                Ok(program) => {
                    let _ = started.send(());
                    drive(program, start, poll, &inbox)
                }
                Err(error) => Outcome::failed(error),
            }
        };
        let thread = thread::Builder::new().name("kumpu".into()).stack_size(STACK_BYTES);
        let app = Self { remote, thread: Some(thread.spawn(work)?) };
        match has_started.recv() {
            Ok(()) => Ok(app),
            Err(_) => Err(app.wait().result.err().unwrap_or(Error::Crashed)),
        }
    }

    /// The handle to give to a window, or to a signal handler.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// Waits until the program has ended and said its goodbyes.
    pub fn wait(mut self) -> Outcome {
        let outcome = self.thread.take().and_then(|thread| thread.join().ok());
        outcome.unwrap_or_else(|| Outcome::failed(Error::Crashed))
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.remote.leave();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Outcome {
    pub fn failed(error: Error) -> Self {
        Self { result: Err(error), summary: Summary::default() }
    }
}

/// Reaches a program from any thread. As a [`Source`], it gives the frames of its screen.
#[derive(Clone)]
pub struct Remote {
    mail: Sender<Mail>,
    waker: Arc<Waker>,
}

impl Remote {
    /// Asks the program to leave its match and end.
    pub fn leave(&self) {
        self.post(Mail::Leave);
    }

    /// A program that has ended needs no mail.
    pub(crate) fn post(&self, mail: Mail) {
        if self.mail.send(mail).is_ok() {
            let _ = self.waker.wake();
        }
    }
}

impl Source for Remote {
    /// The frame is made on demand, so it shows this very input.
    fn frame(&mut self, input: Input) -> Frame {
        let (reply, frame) = mpsc::sync_channel(1);
        self.post(Mail::Draw(input, reply));
        frame.recv().unwrap_or_else(|_| Frame { quit: true, ..Frame::default() })
    }
}

fn drive(mut program: Program, start: Instant, mut poll: Poll, inbox: &Receiver<Mail>) -> Outcome {
    let mut events = Events::with_capacity(8);
    loop {
        program.turn();
        if program.has_ended() {
            return program.finish();
        }
        // One letter a turn, so that the match runs between any two frames.
        if let Ok(mail) = inbox.try_recv() {
            program.take(mail);
            continue;
        }
        let wait = program.next_wake().map(|wake| wake.saturating_sub(start.elapsed()));
        match wait {
            // Polling rounds up to a millisecond, which would make ticks uneven. So it stops short,
            // and the rest is slept.
            Some(wait) if wait < Duration::from_millis(1) => thread::sleep(wait),
            _ => {
                let whole = wait.map(|wait| Duration::from_millis(wait.as_millis() as u64));
                // It fails only when a signal interrupts it, which is one more wake-up.
                let _ = poll.poll(&mut events, whole);
            }
        }
    }
}
