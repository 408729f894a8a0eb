//! A seat at this device, played by a person or by `bot.lua`.

use std::sync::Arc;

use kumpu_pack::{Problem, Version};
use kumpu_sim::mlua::{self, Function};
use kumpu_sim::{
    Event, Input, Observer, Options, Output, PlayerId, Request, Schema, Shared, Sight, Value, arg,
};

use crate::backlog::Backlog;
use crate::{Driver, SeatWish};

const BOT: &str = "scripts/bot.lua";
/// Events that are kept for the view of a seat that a bot plays. Nobody may ever look at it.
const UNWATCHED: usize = 256;

pub(crate) struct Local {
    pub wish: SeatWish,
    pub player: Option<PlayerId>,
    pub input: Input,
    pub requests: Vec<Request>,
    pub bot: Option<Bot>,
    /// For the view, which only the first seat can have.
    pub events: Option<Backlog>,
    /// At the host, in a game where this seat does not see everything.
    pub seen: Option<Shared>,
    for_bot: Backlog,
    seed: i32,
}

pub(crate) struct Bot {
    observer: Observer,
    input: Option<Function>,
}

impl Bot {
    pub fn load(
        version: &Arc<Version>,
        schema: &Arc<Schema>,
        options: &Options,
        before: Option<&Bot>,
    ) -> Result<Option<Self>, Problem> {
        if version.get(BOT).is_none() {
            return Ok(None);
        }
        let observer =
            Observer::new(version, schema, BOT, options, before.map(|bot| &bot.observer))?;
        let input = observer.script().raw_get("input").and_then(|input| arg(input, "input"));
        let input = input.map_err(|error| Problem::new(BOT, error.to_string()))?;
        Ok(Some(Self { observer, input }))
    }
}

impl Local {
    pub fn new(wish: SeatWish, has_screen: bool, [a, b, c, d, ..]: [u8; 32]) -> Self {
        let (player, input, requests, bot, for_bot) = Default::default();
        let (events, seed) = (has_screen.then(Backlog::default), i32::from_le_bytes([a, b, c, d]));
        Self { wish, player, input, requests, bot, events, seen: None, for_bot, seed }
    }

    /// This seat's bot under a new version. It is not in the seat until [`Local::seat_bot`].
    pub fn load_bot(
        &self,
        version: &Arc<Version>,
        schema: &Arc<Schema>,
        options: &Options,
    ) -> Result<Option<Bot>, Problem> {
        match self.wish.driver {
            Driver::Person => Ok(None),
            Driver::Autopilot | Driver::Bot => {
                Bot::load(version, schema, options, self.bot.as_ref())
            }
        }
    }

    pub fn seat_bot(&mut self, bot: Option<Bot>) {
        self.seed = self.seed.wrapping_add(1);
        bot.iter().for_each(|bot| bot.observer.reseed(self.seed));
        if self.bot.is_some() && bot.is_none() {
            self.input = Input::default();
        }
        self.bot = bot;
    }

    pub fn tell(&mut self, event: &Event) {
        if event.to.is_some() && event.to != self.player {
            return;
        }
        if self.bot.is_some() {
            self.for_bot.push(event.clone());
        }
        match (&mut self.events, self.wish.driver) {
            (Some(events), Driver::Person) => events.push(event.clone()),
            (Some(events), _) => events.push_within(event.clone(), UNWATCHED),
            (None, _) => {}
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.as_mut().map(Backlog::take).unwrap_or_default()
    }

    /// Lets the bot play a tick, if there is one and its player is in the match.
    pub fn think(&mut self, state: &Shared) {
        let Some(Bot { observer, input }) = &self.bot else { return };
        let Some(me) = self.player.filter(|&me| state.borrow().player(me).is_some()) else {
            return drop(self.for_bot.take());
        };
        observer.look(&Sight { state: state.clone(), me: Some(me) });
        self.for_bot.take().iter().for_each(|event| observer.deliver(event));
        if let Some(input) = input {
            let table = observer
                .vm()
                .call::<mlua::Value>(input, (observer.game(), observer.to_lua(&Value::Player(me))));
            self.input
                .merge(table.and_then(|table| observer.input(table, input)).unwrap_or_default());
        }
        self.requests.extend(observer.take_requests());
    }

    /// The input for the next tick.
    pub fn take_input(&mut self) -> Input {
        Input { held: self.input.held.clone(), pulses: std::mem::take(&mut self.input.pulses) }
    }

    pub fn take_output(&self) -> Vec<Output> {
        self.bot.as_ref().map(|bot| bot.observer.vm().take_output()).unwrap_or_default()
    }
}
