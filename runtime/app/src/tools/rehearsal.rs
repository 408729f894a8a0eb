//! A match on the test network, in strict mode, where each seat has a view as if behind a window.

mod seat;

use std::sync::Arc;
use std::time::Duration;

use kumpu_frame::{self as frame, Frame, SHORT_SIDE, Vec2};
use kumpu_net::Link;
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Event, Input, Options, Output, Request, Schema, Sight};
use kumpu_sync::table::Table;
use kumpu_sync::{ChatLine, Driver, Notice, Peer, SeatWish};
use seat::Seat;

use crate::program::{reload, said};

pub const SCREEN: Vec2 = Vec2::new(960.0, SHORT_SIDE);
/// How long anything is waited for, on the virtual clock.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// It ends a case that would loop for ever.
const LONGEST: Duration = Duration::from_secs(4 * 3600);
const SEED: u64 = 1;

/// A problem that names no file is the fault of the caller.
type Result<T = ()> = std::result::Result<T, Problem>;

/// Seat 0 is the host's.
pub struct Rehearsal {
    table: Table,
    options: Options,
    seats: Vec<Seat>,
    /// Each error once, and what the host's scripts and the views have printed.
    pub output: Vec<Output>,
    stops_at_errors: bool,
}

impl Rehearsal {
    pub fn new(version: &Arc<Version>, scripts: &Options, driver: Driver) -> Result<Self> {
        let options = Options { strict: true, ..scripts.clone() };
        let wish = SeatWish { name: "Host".into(), driver };
        Ok(Self {
            table: Table::new(version.clone(), options.clone(), vec![wish], SEED)?,
            seats: vec![Seat::new(&options, driver)],
            options,
            output: Vec::new(),
            stops_at_errors: true,
        })
    }

    pub fn despite_errors(self) -> Self {
        Self { stops_at_errors: false, ..self }
    }

    pub fn join(&mut self, name: &str, link: Link, driver: Driver) -> Result<usize> {
        let seat = 1 + self.table.join(vec![SeatWish { name: name.into(), driver }], link);
        self.seats.push(Seat::new(&self.options, driver));
        self.settle("the guest was not seated")?;
        self.present(seat).map(|_| seat)
    }

    pub fn add_bot(&mut self) -> Result {
        let before = self.table.host.lobby().cloned();
        self.table.host.add_bot();
        if self.table.host.lobby() == before.as_ref() {
            self.step()?;
            return Err(misuse("the match is full."));
        }
        self.settle("the bot was not seated")
    }

    pub fn start(&mut self) -> Result {
        self.table.host.start(self.table.now);
        self.settle("not every seat saw the start")
    }

    /// As when the author saves a file.
    pub fn save(&mut self, version: Result<Version>) -> Result {
        let host = &mut self.table.host;
        let take = |new| reload(host, Arc::new(new), &self.options).map_err(|it| it.problem);
        let refused = |problem| misuse(format!("the new version was refused: {problem}"));
        version.and_then(take).map_err(refused)?;
        self.settle("not every seat got the new version")
    }

    pub fn leave(&mut self, seat: usize) -> Result {
        if seat == 0 {
            return Err(misuse("the host cannot leave, since the match would end."));
        }
        self.request(seat, Request::Leave)?;
        self.until("the host did not hear", |it| it.seats[seat].gone.is_some())?;
        self.step()
    }

    /// With none, the view is in charge again.
    pub fn steer(&mut self, seat: usize, input: Option<Input>) -> Result {
        self.present(seat)?;
        self.seats[seat].follows_view = input.is_none();
        peer(&mut self.table, seat).input(input.unwrap_or_default());
        Ok(())
    }

    pub fn request(&mut self, seat: usize, request: Request) -> Result {
        self.present(seat)?;
        let now = self.table.now;
        peer(&mut self.table, seat).request(now, request);
        Ok(())
    }

    pub fn say(&mut self, seat: usize, text: &str) -> Result {
        let (_, schema) = self.table.host.game().expect("a host has its game from the start");
        let chat = schema.chat.as_ref().ok_or_else(|| misuse("rules.chat is false."))?;
        self.request(seat, Request::Say(chat.parse(text).map_err(misuse)?))
    }

    pub fn mute(&mut self, seat: usize, muted: bool) -> Result {
        self.present(seat)?;
        let player = peer(&mut self.table, seat).me();
        player.into_iter().for_each(|player| self.table.host.set_muted(player, muted));
        self.settle("not every seat heard of it")
    }

    /// Gives the seat's view a frame with these events in it.
    pub fn perform(&mut self, seat: usize, gestures: Vec<frame::Event>) -> Result {
        self.shown(seat)?;
        self.seats[seat].gestures = gestures;
        self.step()
    }

    pub fn run(&mut self, time: Duration) -> Result {
        (0..time.div_duration_f64(self.period()).round() as u64).try_for_each(|_| self.step())
    }

    /// One tick, and one frame at each seat.
    pub fn step(&mut self) -> Result {
        if self.now() > LONGEST {
            return Err(misuse("the match has run for four hours. Does a loop never end?"));
        }
        let mut output = Vec::new();
        for (at, seat) in self.seats.iter_mut().enumerate() {
            seat.give_input(self.table.now, peer(&mut self.table, at));
        }
        self.table.run(self.period());
        for (at, seat) in self.seats.iter_mut().enumerate() {
            let notices = match at {
                0 => &mut self.table.notices,
                _ => &mut self.table.guests[at - 1].notices,
            };
            for notice in notices.drain(..) {
                match notice {
                    Notice::Output(Output::Print { .. }) if at > 0 => {}
                    Notice::Output(line) => output.push(line),
                    Notice::Chat(line) => {
                        seat.stage.hear(&said(line.clone()));
                        seat.chat.push(line);
                    }
                    Notice::Ended(ending) => seat.gone = Some(ending.to_string()),
                    _ => {}
                }
            }
            seat.draw(self.table.now, peer(&mut self.table, at));
            output.extend(seat.stage.take_output());
        }
        self.record(output)
    }

    pub fn now(&self) -> Duration {
        self.table.now
    }

    pub fn version(&self) -> Arc<Version> {
        self.table.host.game().expect("a host has its game from the start").0.clone()
    }

    pub fn shown(&self, seat: usize) -> Result<&(Sight, Frame)> {
        let shown = self.present(seat)?.shown.as_ref();
        shown.ok_or_else(|| misuse("the match has not started. Call match:start() first."))
    }

    pub fn schema(&self, seat: usize) -> Result<Arc<Schema>> {
        Ok(self.shown(seat)?.0.state.borrow().schema.clone())
    }

    pub fn events(&self, seat: usize) -> &[Event] {
        &self.seats[seat].events
    }

    pub fn chat(&self, seat: usize) -> &[ChatLine] {
        &self.seats[seat].chat
    }

    fn present(&self, seat: usize) -> Result<&Seat> {
        match &self.seats[seat].gone {
            Some(why) => Err(misuse(format!("this seat is not in the match. {why}"))),
            None => Ok(&self.seats[seat]),
        }
    }

    fn period(&self) -> Duration {
        Duration::from_secs(1) / self.version().manifest().tick_rate
    }

    fn record(&mut self, output: Vec<Output>) -> Result {
        let mut first_error = None;
        for line in output {
            if let Output::Error(problem) = &line {
                if self.output.contains(&line) {
                    continue;
                }
                first_error.get_or_insert_with(|| problem.clone());
            }
            self.output.push(line);
        }
        first_error.filter(|_| self.stops_at_errors).map_or(Ok(()), Err)
    }

    /// Runs until every seat has the host's lobby and version, and sees its players.
    fn settle(&mut self, otherwise: &str) -> Result {
        self.step()?;
        self.until(otherwise, |it| {
            let host = &it.table.host;
            let (hash, lobby) = (it.version().hash(), host.lobby());
            let guests = it.table.guests.iter().map(|place| &place.guest as &dyn Peer);
            let peers = [host as &dyn Peer].into_iter().chain(guests);
            peers.zip(&it.seats).filter(|(_, seat)| seat.gone.is_none()).all(|(peer, seat)| {
                let seen = seat.shown.as_ref().map(|(sight, _)| sight.state.borrow().players.len());
                let playing = lobby.filter(|lobby| lobby.started).map(|it| it.players().count());
                let has_version = peer.game().is_some_and(|(version, _)| version.hash() == hash);
                peer.lobby() == lobby && has_version && seen == playing
            })
        })
    }

    fn until(&mut self, otherwise: &str, done: impl Fn(&Self) -> bool) -> Result {
        let deadline = self.now() + 3 * PATIENCE;
        while !done(self) {
            if self.now() > deadline {
                return Err(misuse(format!("{otherwise} in time.")));
            }
            self.step()?;
        }
        Ok(())
    }
}

fn peer(table: &mut Table, seat: usize) -> &mut dyn Peer {
    match seat {
        0 => &mut table.host,
        _ => &mut table.guests[seat - 1].guest,
    }
}

fn misuse(message: impl std::fmt::Display) -> Problem {
    Problem::new("", message)
}
