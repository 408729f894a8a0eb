//! A whole screen, with a status that a test sets in place of a program.

use std::time::Duration;

use kumpu_frame::{Event, Frame, Input, Vec2};
use kumpu_sim::{Options, Output};
use kumpu_stage::{Command, Lobby, Screen, Seat, Status, Step, Wishes};

use crate::game::*;

pub struct Window {
    pub screen: Screen,
    pub status: Status,
    pub running: Option<Match>,
    pub size: Vec2,
    /// Outside a match.
    pub now: Duration,
    pub frame: Frame,
}

pub fn seats(names: &[&str]) -> Vec<Seat> {
    let seat = |(name, seat): (&&str, u32)| Seat {
        player: 10 + seat,
        seat,
        name: (*name).into(),
        is_me: seat == 1,
        is_host: seat == 1,
        connected: true,
        ..Seat::default()
    };
    names.iter().zip(1..).map(seat).collect()
}

impl Window {
    pub fn new() -> Self {
        let (game, name) = ("Marbles".into(), "Aino".into());
        let status = Status {
            game,
            name,
            code_length: 4,
            room_code_length: 9,
            online_code_length: 12,
            ..Status::default()
        };
        let screen = Screen::new(&Options::default());
        let mut window = Self {
            screen,
            status,
            running: None,
            size: WIDE,
            now: Duration::ZERO,
            frame: Frame::default(),
        };
        window.step([]);
        window
    }

    pub fn in_lobby(names: &[&str]) -> Self {
        let mut window = Self::new();
        window.status.step = Step::Lobby;
        window.status.lobby = Some(Lobby {
            game: "Marbles".into(),
            code: ["sun", "cat", "key", "boat"].map(Into::into).into(),
            seats: seats(names),
            min_players: 2,
            max_players: 3,
            hosting: true,
            ..Lobby::default()
        });
        window.step([]);
        window
    }

    pub fn playing(body: &str) -> Self {
        let mut window = Self::in_lobby(&["Aino"]);
        window.status.step = Step::Playing;
        window.running = Some(Match::new(&version(&[("scripts/view.lua", &view(body))])));
        window.step([]);
        window
    }

    pub fn step(&mut self, events: impl IntoIterator<Item = Event>) -> Wishes {
        let input = Input { screen: self.size, events: Vec::from_iter(events) };
        let wishes = self.screen.input(Duration::ZERO, &input);
        self.frame = match &mut self.running {
            Some(running) => {
                running.draw(|now, play| self.screen.draw(now, &self.status, Some(play)))
            }
            None => self.screen.draw(self.now, &self.status, None),
        };
        wishes
    }

    pub fn wait(&mut self, seconds: u64) {
        *self.running.as_mut().map_or(&mut self.now, |it| &mut it.now) +=
            Duration::from_secs(seconds);
        self.step([]);
    }

    /// Changes the status, and draws it.
    pub fn set(&mut self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status);
        self.step([]);
    }

    pub fn set_lobby(&mut self, change: impl FnOnce(&mut Lobby)) {
        self.set(|status| change(status.lobby.as_mut().unwrap()));
    }

    /// Gives the commands of the press, and of the screen that it leads to.
    #[track_caller]
    pub fn press(&mut self, name: &str) -> Vec<Command> {
        let events = kumpu_stage::press(&self.frame, name).unwrap().events;
        let commands = [self.step(events).commands, self.step([]).commands].concat();
        assert_eq!(self.screen.take_output(), [] as [Output; 0]);
        commands
    }

    pub fn can_press(&self, name: &str) -> bool {
        kumpu_stage::press(&self.frame, name).is_ok()
    }

    pub fn shows(&self, text: &str) -> bool {
        kumpu_stage::texts(&self.frame).iter().any(|shown| shown.contains(text))
    }

    #[track_caller]
    pub fn assert_shows(&self, texts: &[&str]) {
        let shown = kumpu_stage::texts(&self.frame);
        assert!(texts.iter().all(|text| self.shows(text)), "expected {texts:?} among {shown:?}");
    }
}
