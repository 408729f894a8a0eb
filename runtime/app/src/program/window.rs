//! The program's side of a frame: the player's wishes in, a scene out.

use std::collections::VecDeque;
use std::time::Duration;

use kumpu_sim::Output;
use kumpu_stage::{Measures, Said, Status, Step};
use kumpu_sync::{ChatLine, Notice};

use super::Program;
use crate::screen::{Scene, Seen, Turn};
use crate::session::hosting;
use crate::station::{SURVEY_EVERY, survey};

/// Lines of output and of chat that wait for a frame.
const BACKLOG: usize = 200;

#[derive(Default)]
pub struct Window {
    /// How many icons a code has here, and when to look again.
    pub code_length: (usize, Duration),
    /// What the window shows, while nothing but a change to this would make it draw again.
    at_rest: Option<Status>,
    output: VecDeque<Output>,
    chat: VecDeque<Said>,
}

impl Window {
    pub fn note(&mut self, notice: &Notice) {
        match notice {
            Notice::Output(output) => {
                self.output.push_back(output.clone());
                // An error must reach the banner, however much is printed after it.
                if self.output.len() > BACKLOG {
                    let print = self.output.iter().position(|it| !matches!(it, Output::Error(_)));
                    self.output.remove(print.unwrap_or(0));
                }
            }
            Notice::Chat(line) => {
                self.chat.drain(..self.chat.len().saturating_sub(BACKLOG - 1));
                self.chat.push_back(said(line.clone()));
            }
            _ => {}
        }
    }
}

pub fn said(ChatLine { player, name, text, is_icon }: ChatLine) -> Said {
    Said { player: player.0, name, text, is_icon }
}

impl Program {
    /// There is no scene once the program is ending.
    pub(super) fn take_turn(&mut self, Turn { wishes, wants_measures, reply }: Turn) {
        let now = self.now();
        if let Some(session) = &mut self.session {
            let peer = session.peer_mut();
            wishes.input.into_iter().for_each(|input| peer.input(input));
            wishes.requests.into_iter().for_each(|request| peer.request(now, request));
        }
        for command in wishes.commands {
            if self.result.is_none() {
                self.obey(command).unwrap_or_else(|error| self.fail(error));
            }
        }
        self.play();
        if let Some(scene) = self.scene(wants_measures) {
            let _ = reply.send(scene);
        }
    }

    pub(super) fn wake_window_for_news(&mut self) {
        let Some(Window { at_rest: Some(shown), output, chat, .. }) = &self.window else { return };
        let has_lines = !output.is_empty() || !chat.is_empty();
        // A late joiner's first snapshot changes no status.
        let is_due = shown.step == Step::Playing || self.result.is_some();
        if has_lines || is_due || *shown != self.status() {
            self.window.iter_mut().for_each(|window| window.at_rest = None);
            self.remote.wake_window();
        }
    }

    fn scene(&mut self, wants_measures: bool) -> Option<Scene> {
        let now = self.now();
        let window = self.window.as_mut().filter(|_| self.result.is_none())?;
        if self.session.is_none() && now >= window.code_length.1 {
            window.code_length = (survey(self.config.bind).code_length(), now + SURVEY_EVERY);
        }
        let (status, measures) = (self.status(), wants_measures.then(|| self.measure()));
        let seen = self.session.as_mut().and_then(|session| Seen::by(session.peer_mut(), now));
        let window = self.window.as_mut()?;
        window.at_rest = seen.is_none().then(|| status.clone());
        let (output, chat) = (std::mem::take(&mut window.output), std::mem::take(&mut window.chat));
        Some(Scene { now, status, seen, measures, output, chat })
    }

    fn measure(&mut self) -> Measures {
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
        measures
    }
}
