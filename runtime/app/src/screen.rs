//! The thread that runs the view and the shell. However slow a game's `view.lua` is, it costs only
//! frames: the match runs on the program's thread, and hands over a copy of what there is to see.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use kumpu_frame::{Frame, Input, Vec2};
use kumpu_pack::{NoScenes, Version, Watcher};
use kumpu_sim::{Entity, Event, Options, Output, PlayerId, Schema, Sight, State};
use kumpu_stage::{Measures, Play, SHELL_FOLDER, Said, Screen, Status, Step, Wishes};
use kumpu_sync::Peer;

use crate::driver::Mail;
use crate::{Remote, Saved};

/// A minimised or dragged window asks for no frames. After this long one is made anyway, so that
/// the view takes its events as they come and not in a heap.
const NEGLECTED: Duration = Duration::from_secs(1);

pub enum Letter {
    Draw(Input, SyncSender<Frame>),
    /// This device's own game, which may replace screens of the shell.
    Game(Arc<Version>),
    Shell(Saved),
    End,
}

/// What the player did in one frame. The program answers with a scene, unless it is ending.
pub struct Turn {
    pub wishes: Wishes,
    pub wants_measures: bool,
    pub reply: SyncSender<Scene>,
}

pub struct Scene {
    pub now: Duration,
    pub status: Status,
    pub seen: Option<Seen>,
    pub measures: Option<Measures>,
    /// Prints and errors of the rules and of bots, and chat, since the last scene.
    pub output: VecDeque<Output>,
    pub chat: VecDeque<Said>,
}

/// A peer's sight in a form that can change threads.
pub struct Seen {
    version: Arc<Version>,
    schema: Arc<Schema>,
    /// With no entities.
    state: State,
    entities: Vec<Entity>,
    me: Option<PlayerId>,
    events: Vec<Event>,
}

impl Seen {
    pub fn by(peer: &mut dyn Peer, now: Duration) -> Option<Self> {
        let (sight, events) = (peer.sight(now)?, peer.take_events());
        let (version, schema) = peer.game().map(|(a, b)| (a.clone(), b.clone()))?;
        let (whole, mut state) = (sight.state.borrow(), State::new(&schema));
        state.follow(&whole, []);
        let entities = whole.entities.as_slice().to_vec();
        Some(Self { version, schema, state, entities, me: sight.me, events })
    }
}

struct Drawer {
    start: Instant,
    remote: Remote,
    screen: Screen,
    size: Vec2,
    /// When to draw though nobody has asked. Never outside a match.
    neglected_at: Option<Duration>,
    /// The match as it was last seen. It stays on the screen while its host changes.
    shown: Option<(Arc<Version>, Arc<Schema>, Sight)>,
}

/// Runs until [`Letter::End`].
pub fn run(
    start: Instant,
    scripts: &Options,
    watch_shell: bool,
    remote: Remote,
    letters: &Receiver<Letter>,
) {
    let (screen, neglected_at) = (Screen::new(scripts), Some(NEGLECTED));
    let mut drawer = Drawer { start, remote, screen, size: Vec2::ZERO, neglected_at, shown: None };
    let _watcher = (watch_shell && Path::new(SHELL_FOLDER).is_dir()).then(|| drawer.watch_shell());
    loop {
        let wait = drawer.neglected_at.map(|at| at.saturating_sub(start.elapsed()));
        let letter = match wait.filter(Duration::is_zero) {
            Some(_) => Err(RecvTimeoutError::Timeout),
            None => letters.recv_timeout(wait.unwrap_or(Duration::MAX)),
        };
        match letter {
            Ok(Letter::End) | Err(RecvTimeoutError::Disconnected) => return,
            Ok(letter) => drawer.take(letter),
            Err(RecvTimeoutError::Timeout) => {
                drawer.draw(&Input { screen: drawer.size, ..Input::default() });
            }
        }
    }
}

impl Drawer {
    fn watch_shell(&mut self) -> Option<Watcher> {
        let remote = self.remote.clone();
        let on_save = move |saved| remote.show(Letter::Shell(saved));
        let started = Watcher::start(SHELL_FOLDER, Box::new(NoScenes), on_save);
        let (watcher, shell) =
            started.map_err(|problem| self.screen.log(&Output::Error(problem))).ok()?;
        self.screen.set_shell(shell);
        Some(watcher)
    }

    fn take(&mut self, letter: Letter) {
        match letter {
            // No reply tells the window to close.
            Letter::Draw(input, reply) => {
                return self.draw(&input).into_iter().for_each(|it| drop(reply.send(it)));
            }
            Letter::Game(game) => self.screen.set_local_game(&game),
            Letter::Shell(Ok(shell)) => self.screen.set_shell(shell),
            Letter::Shell(Err(problem)) => {
                let output = Output::Error(problem);
                self.screen.log(&output);
                self.remote.post(Mail::Output(vec![output]));
            }
            Letter::End => {}
        }
        self.remote.wake_window();
    }

    /// There is no frame once the program is ending.
    fn draw(&mut self, input: &Input) -> Option<Frame> {
        (self.size, self.neglected_at) = (input.screen, None);
        let (now, (reply, scene)) = (self.start.elapsed(), mpsc::sync_channel(1));
        let wishes = self.screen.input(now, input);
        let wants_measures = self.screen.wants_measures(now);
        self.remote.post(Mail::Turn(Turn { wishes, wants_measures, reply }));
        let Scene { now, mut status, seen, measures, output, chat } = scene.recv().ok()?;
        output.iter().for_each(|line| self.screen.log(line));
        chat.into_iter().for_each(|said| self.screen.hear(now, said));
        if let Some(measures) = measures {
            self.screen.measure(now, measures);
        }

        let events = seen.map(|seen| self.follow(seen)).unwrap_or_default();
        self.shown.take_if(|_| status.step != Step::Playing);
        // A late joiner has nothing to draw until its first snapshot.
        if status.step == Step::Playing && self.shown.is_none() {
            status.step = Step::Connecting;
        }
        let play = (self.shown.as_ref()).map(|(version, schema, sight)| Play {
            version,
            schema,
            sight,
            events: &events,
        });
        let frame = self.screen.draw(now, &status, play);
        let output = self.screen.take_output();
        if !output.is_empty() {
            self.remote.post(Mail::Output(output));
        }
        self.neglected_at = (status.step != Step::Idle).then(|| self.start.elapsed() + NEGLECTED);
        Some(frame)
    }

    /// One state lasts the match, since it keeps what queries have worked out.
    fn follow(&mut self, seen: Seen) -> Vec<Event> {
        let Seen { version, schema, state, entities, me, events } = seen;
        let fresh = || Rc::new(RefCell::new(State::new(&schema)));
        let shown = self.shown.take().map_or_else(fresh, |(.., sight)| sight.state);
        shown.borrow_mut().follow(&state, entities);
        self.shown = Some((version, schema, Sight { state: shown, me }));
        events
    }
}
