//! The program's side of a window: input in, the shell's commands obeyed, a frame out.

use std::path::Path;
use std::time::Duration;

use kumpu_frame::{Frame, Input, Vec2};
use kumpu_pack::{NoScenes, Problem, Watcher};
use kumpu_sim::{Output, PlayerId};
use kumpu_stage::{Command, Measures, Play, SHELL_FOLDER, Screen, Step, Trouble};
use kumpu_sync::Replay;

use super::Program;
use super::saves::hosting;
use crate::driver::Mail;
use crate::game::Saved;
use crate::search::Search;
use crate::session::Role;
use crate::station::{SURVEY_EVERY, survey};
use crate::{Config, Error, Event, Place, Remote};

/// A minimised or dragged window asks for no frames. After this long one is made anyway, so that
/// the view takes its events as they come and not in a heap.
const NEGLECTED: Duration = Duration::from_secs(1);

pub struct Window {
    screen: Screen,
    size: Vec2,
    last_drawn: Duration,
    /// How many icons a code has here, and when to look again.
    code_length: (usize, Duration),
    _shell_watcher: Option<Watcher>,
}

impl Window {
    pub fn new(config: &Config, remote: &Remote) -> Self {
        let mut screen = Screen::new(&config.scripts);
        let mut shell_watcher = None;
        if config.watch_shell && Path::new(SHELL_FOLDER).is_dir() {
            let remote = remote.clone();
            let on_save = move |saved| remote.post(Mail::Shell(saved));
            match Watcher::start(SHELL_FOLDER, Box::new(NoScenes), on_save) {
                Ok((watcher, shell)) => {
                    screen.set_shell(shell);
                    shell_watcher = Some(watcher);
                }
                Err(problem) => screen.log(&Output::Error(problem)),
            }
        }
        Self {
            screen,
            size: Vec2::ZERO,
            last_drawn: Duration::ZERO,
            code_length: (0, Duration::ZERO),
            _shell_watcher: shell_watcher,
        }
    }
}

impl Program {
    /// There is no frame once the program is ending, nor ever in a headless one.
    pub(super) fn draw(&mut self, input: Input) -> Option<Frame> {
        let now = self.now();
        let window = self.window.as_mut().filter(|_| self.result.is_none())?;
        (window.size, window.last_drawn) = (input.screen, now);
        if self.session.is_none() && now >= window.code_length.1 {
            window.code_length = (survey(self.config.bind).code_length(), now + SURVEY_EVERY);
        }
        let code_length = window.code_length.0;
        if let Ok(game) = &self.game {
            window.screen.set_local_game(game);
        }

        let wishes = window.screen.input(now, &input);
        if let Some(session) = &mut self.session {
            let peer = session.peer_mut();
            if let Some(input) = wishes.input {
                peer.input(input);
            }
            for request in wishes.requests {
                peer.request(now, request);
            }
        }
        for command in wishes.commands {
            if let Err(error) = self.obey(command) {
                self.trouble = Some(Trouble::Other(error.to_string()));
            }
        }
        self.play();
        self.measure();
        let frame = self.compose(code_length)?;
        self.result.is_none().then_some(frame)
    }

    pub(super) fn draw_if_neglected(&mut self) {
        if let (Some(window), Some(_)) = (&self.window, &self.session)
            && self.now() > window.last_drawn + NEGLECTED
        {
            self.draw(Input { screen: window.size, ..Input::default() });
        }
    }

    pub(super) fn show_output(&mut self, output: &Output) {
        if let Some(window) = &mut self.window {
            window.screen.log(output);
        }
    }

    pub(super) fn take_shell(&mut self, saved: Saved) {
        match (saved, &mut self.window) {
            (Ok(shell), Some(window)) => window.screen.set_shell(shell),
            (Ok(_), None) => {}
            (Err(problem), _) => self.show_problem(problem),
        }
    }

    fn show_problem(&mut self, problem: Problem) {
        self.show_output(&Output::Error(problem.clone()));
        (self.report)(Event::ScriptError(problem));
    }

    fn compose(&mut self, code_length: usize) -> Option<Frame> {
        let (now, mut status) = (self.now(), self.status(code_length));
        let seen = self.session.as_mut().and_then(|session| {
            let peer = session.peer_mut();
            let (sight, events) = (peer.sight(now)?, peer.take_events());
            let (version, schema) = peer.game()?;
            Some((version, schema, sight, events))
        });
        let play = seen.as_ref().map(|(version, schema, sight, events)| Play {
            version,
            schema,
            sight,
            events,
        });
        // A late joiner has nothing to draw until its first snapshot.
        if status.step == Step::Playing && play.is_none() {
            status.step = Step::Connecting;
        }
        let screen = &mut self.window.as_mut()?.screen;
        let frame = screen.draw(now, &status, play);
        screen.take_output().into_iter().map(Event::from).for_each(&mut self.report);
        Some(frame)
    }

    fn measure(&mut self) {
        let now = self.now();
        let Some(window) = self.window.as_mut().filter(|it| it.screen.wants_measures(now)) else {
            return;
        };
        let mut measures = Measures {
            script_times: hosting(&mut self.session)
                .map(|it| it.script_times())
                .unwrap_or_default(),
            lag_ms: self.config.link.lag.as_secs_f32() * 1e3,
            loss_percent: self.config.link.loss * 100.0,
            ..Measures::default()
        };
        if let Some(session) = &self.session {
            let (stats, traffic) = (session.peer().stats(), session.traffic());
            (measures.rtt, measures.ticks) = (stats.rtt, stats.ticks);
            (measures.bytes_sent, measures.bytes_received) = (traffic.sent, traffic.received);
        }
        window.screen.measure(now, measures);
    }

    fn obey(&mut self, command: Command) -> Result<(), Error> {
        let now = self.now();
        match (command, hosting(&mut self.session)) {
            (Command::Start, Some(host)) => host.start(now),
            (Command::AddBot, Some(host)) => host.add_bot(),
            (Command::Remove(player), Some(host)) => host.remove(now, PlayerId(player)),
            (Command::Lock(locked), Some(host)) => host.set_locked(locked),
            (Command::Rewind(by), Some(host)) => {
                if let Err(problem) = host.rewind(now, by) {
                    self.show_problem(problem);
                }
            }
            (Command::Start | Command::AddBot | Command::Remove(_), None) => {}
            (Command::Lock(_) | Command::Rewind(_), None) => {}
            (Command::Pause(paused), _) => self.with_replay(|it| it.set_paused(now, paused)),
            (Command::Seek(position), _) => self.with_replay(|it| it.seek(now, position)),
            (Command::Host, _) => self.host()?,
            (Command::Join(icons), _) => match icons.join("-").parse() {
                Ok(code) => self.join(Place::Code(code))?,
                Err(_) => self.trouble = Some(Trouble::WrongIcon),
            },
            (Command::Find(on), _) => self.find(on)?,
            (Command::JoinFound(address), _) => self.join_found(&address)?,
            (Command::Rename(name), _) => self.rename(name),
            (Command::Agree, _) => self.agree(),
            (Command::Leave, _) => self.leave(),
            (Command::Restart, _) => self.restart(),
            (Command::Dismiss, _) => self.trouble = None,
            (Command::Link { lag_ms, loss_percent }, _) => self.set_link(lag_ms, loss_percent),
            (Command::Quit, _) => self.end(Ok(())),
        }
        Ok(())
    }

    fn with_replay(&mut self, action: impl FnOnce(&mut Replay)) {
        if let Some(Role::Replay(replay)) = self.session.as_mut().map(|it| &mut it.role) {
            action(replay);
        }
    }

    fn join_found(&mut self, address: &str) -> Result<(), Error> {
        let mut hosts = self.search.iter().flat_map(Search::hosts);
        let host = hosts.find(|host| host.addresses.iter().any(|it| it.to_string() == address));
        match host.map(|host| host.addresses.clone()) {
            Some(addresses) => self.join(Place::Addresses(addresses))?,
            None => self.trouble = Some(Trouble::NoAnswer),
        }
        Ok(())
    }

    fn rename(&mut self, name: String) {
        // The box is empty on the way from one name to another.
        if !name.trim().is_empty()
            && let Err(error) = self.data.settings.set_name(&name)
        {
            tracing::warn!("The name could not be remembered: {error}");
        }
        self.name = name;
    }

    fn set_link(&mut self, lag_ms: f32, loss_percent: f32) {
        let link = &mut self.config.link;
        link.lag = Duration::from_millis(lag_ms.clamp(0.0, 10_000.0) as u64);
        link.loss = loss_percent.clamp(0.0, 100.0) / 100.0;
        if let Some(station) = self.session.as_mut().and_then(|session| session.station.as_mut()) {
            station.set_link(*link);
        }
    }
}
