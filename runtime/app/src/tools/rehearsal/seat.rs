//! One player's device in a rehearsal: its view, and all that has reached it.

use std::time::Duration;

use kumpu_frame::{self as frame, Frame};
use kumpu_sim::{Event, Options, Sight};
use kumpu_stage::{Play, Stage};
use kumpu_sync::{ChatLine, Driver, Peer};

use super::SCREEN;

pub struct Seat {
    pub stage: Stage,
    /// Whether the view's input counts, and not that of a bot or a test.
    pub follows_view: bool,
    /// For the next frame.
    pub gestures: Vec<frame::Event>,
    pub shown: Option<(Sight, Frame)>,
    pub events: Vec<Event>,
    pub chat: Vec<ChatLine>,
    /// Why it is no longer in the match.
    pub gone: Option<String>,
}

impl Seat {
    pub fn new(options: &Options, driver: Driver) -> Self {
        let (gestures, shown, events, chat, gone) = Default::default();
        let (stage, follows_view) = (Stage::new(options), driver == Driver::Person);
        Self { stage, follows_view, gestures, shown, events, chat, gone }
    }

    pub fn give_input(&mut self, now: Duration, peer: &mut dyn Peer) {
        let events = std::mem::take(&mut self.gestures);
        if self.shown.is_none() {
            return;
        }
        let wishes = self.stage.input(&frame::Input { screen: SCREEN, events });
        if let Some(input) = wishes.input.filter(|_| self.follows_view) {
            peer.input(input);
        }
        wishes.requests.into_iter().for_each(|request| peer.request(now, request));
    }

    pub fn draw(&mut self, now: Duration, peer: &mut dyn Peer) {
        if peer.is_done() {
            self.gone.get_or_insert_with(|| "It has left.".into());
        }
        let sight = peer.sight(now).filter(|_| self.gone.is_none());
        let events = peer.take_events();
        self.shown = sight.zip(peer.game()).map(|(sight, (version, schema))| {
            let frame =
                self.stage.draw(now, Play { version, schema, sight: &sight, events: &events });
            (sight, frame)
        });
        self.events.extend(events);
    }
}
