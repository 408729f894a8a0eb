//! The threads that run a program and its screen, and the handles by which others reach them.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use kumpu_frame::{Frame, Input, Source};
use kumpu_sim::Output;
use kumpu_socket::{Waiter, Waker};

use crate::program::Program;
use crate::screen::{self, Letter, Turn};
use crate::{Config, Error, Event, Saved, Summary};

/// As much as a main thread has, for Luau's compiler and deep UI trees.
const STACK_BYTES: usize = 8 << 20;

pub(crate) enum Mail {
    Game(Saved),
    Turn(Turn),
    /// Prints and errors of the view and the shell.
    Output(Vec<Output>),
    Leave,
}

/// A running program. It has a thread of its own, so nothing that the caller does can stall a match.
/// Dropping it leaves the match.
pub struct App {
    remote: Remote,
    program: Option<JoinHandle<Outcome>>,
    screen: Option<JoinHandle<()>>,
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
        let (start, waiter) = (Instant::now(), Waiter::new()?);
        let ((mail, inbox), (letters, for_screen)) = (mpsc::channel(), mpsc::channel());
        let remote = Remote { mail, letters, waker: waiter.waker(), window: Arc::default() };
        let thread = |name: &str| thread::Builder::new().name(name.into()).stack_size(STACK_BYTES);

        let (scripts, watch_shell) = (config.scripts.clone(), config.watch_shell);
        let (for_drawing, curtain) = (remote.clone(), Curtain(remote.clone()));
        let draw = move || screen::run(start, &scripts, watch_shell, for_drawing, &for_screen);
        let screen = (!config.headless).then(|| thread("kumpu-screen").spawn(draw)).transpose()?;

        let (started, has_started) = mpsc::channel();
        let work = move || {
            let Curtain(remote) = &curtain;
            match Program::new(start, config, waiter.registry(), remote, Box::new(report)) {
                Ok(program) => {
                    let _ = started.send(());
                    drive(program, start, waiter, &inbox)
                }
                Err(error) => Outcome::failed(error),
            }
        };
        let app = Self { remote, program: Some(thread("kumpu").spawn(work)?), screen };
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
        self.join().unwrap_or_else(|| Outcome::failed(Error::Crashed))
    }

    fn join(&mut self) -> Option<Outcome> {
        let outcome = self.program.take()?.join().ok();
        outcome.filter(|_| self.screen.take().is_none_or(|screen| screen.join().is_ok()))
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.remote.leave();
        self.join();
    }
}

impl Outcome {
    pub fn failed(error: Error) -> Self {
        Self { result: Err(error), summary: Summary::default() }
    }
}

/// Ends the screen and the window with the program's thread, however that ends.
struct Curtain(Remote);

impl Drop for Curtain {
    fn drop(&mut self) {
        self.0.show(Letter::End);
        self.0.wake_window();
    }
}

/// Reaches a program from any thread. As a [`Source`], it gives the frames of its screen.
#[derive(Clone)]
pub struct Remote {
    mail: Sender<Mail>,
    letters: Sender<Letter>,
    pub(crate) waker: Waker,
    window: Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>,
}

impl Remote {
    /// Asks the program to leave its match and end.
    pub fn leave(&self) {
        self.post(Mail::Leave);
    }

    /// A program that has ended needs no mail.
    pub(crate) fn post(&self, mail: Mail) {
        if self.mail.send(mail).is_ok() {
            self.waker.wake();
        }
    }

    /// A headless program has no screen to read it.
    pub(crate) fn show(&self, letter: Letter) {
        let _ = self.letters.send(letter);
    }

    /// A window at rest asks for no frame until it is told that there is something new.
    pub(crate) fn wake_window(&self) {
        self.window.get().inspect(|wake| wake());
    }
}

impl Source for Remote {
    /// The frame is made on demand, so it shows this very input.
    fn frame(&mut self, input: Input) -> Frame {
        let (reply, frame) = mpsc::sync_channel(1);
        self.show(Letter::Draw(input, reply));
        frame.recv().unwrap_or_else(|_| Frame { quit: true, ..Frame::default() })
    }

    fn wake_with(&mut self, wake: Box<dyn Fn() + Send + Sync>) {
        let _ = self.window.set(wake);
    }
}

fn drive(
    mut program: Program,
    start: Instant,
    mut waiter: Waiter,
    inbox: &Receiver<Mail>,
) -> Outcome {
    loop {
        program.turn();
        if program.has_ended() {
            return program.finish();
        }
        // One letter a turn, so that the match runs between any two.
        match inbox.try_recv() {
            Ok(mail) => program.take(mail),
            Err(_) => waiter.wait(program.next_wake().map(|at| at.saturating_sub(start.elapsed()))),
        }
    }
}
