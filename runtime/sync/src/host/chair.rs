//! One seat at the host, and what it has asked of the next ticks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kumpu_net::{Bucket, ConnectionId};
use kumpu_sim::{Call, Input, Latch, Schema, Sim, Tick, TickInput, Value};
use rustc_hash::FxHashMap;

use crate::Seat;
use crate::wire::{Entry, Holder, Malformed};

/// After this, what a seat holds returns to its defaults.
const SILENCE: Duration = Duration::from_millis(250);
/// Inputs and calls that wait for their tick, in each seat.
const MAX_WAITING: usize = 1_024;
/// Bytes in the arguments of the calls that wait.
const MAX_CALL_BYTES: usize = 4 << 20;

pub struct Chair {
    pub seat: Seat,
    pub holder: Holder,
    pub connection: Option<ConnectionId>,
    pub gone_since: Option<Duration>,
    pub heard_at: Duration,
    /// Ticks by which other bodies lag on its screen.
    pub delay: f32,
    /// The last entry that went into the latch.
    pub taken: u64,
    /// Lines of chat that it may say now.
    pub voice: Option<Bucket>,
    /// Whether any tick has heard of it.
    pub has_played: bool,
    told: Told,
    latch: Latch,
    /// The last entry that came.
    received: u64,
    entries: VecDeque<Entry>,
    /// Each with the tick that it is due in, and its weight.
    calls: VecDeque<(Tick, usize, Call)>,
    call_bytes: usize,
    /// For each RPC: how many calls it may make now, as of a tick.
    allowances: FxHashMap<Arc<str>, (f64, Tick)>,
}

/// What the simulation has heard of a seat. It is told only of changes.
#[derive(Default)]
struct Told {
    who: bool,
    delay: Option<f32>,
    is_silent: Option<bool>,
    /// Ticks for which its input may still differ from the tick before.
    unsettled: usize,
}

impl Chair {
    pub fn new(seat: Seat, holder: Holder) -> Self {
        let (connection, gone_since, heard_at, delay, taken, voice) = Default::default();
        let (has_played, told, latch, received, entries) = Default::default();
        let (calls, call_bytes, allowances) = Default::default();
        Self {
            seat,
            holder,
            connection,
            gone_since,
            heard_at,
            delay,
            taken,
            voice,
            has_played,
            told,
            latch,
            received,
            entries,
            calls,
            call_bytes,
            allowances,
        }
    }

    /// A new connection counts its entries from 1, and says anew what it holds.
    pub fn connect(&mut self, id: ConnectionId) {
        while let Some(entry) = self.entries.pop_front() {
            self.put(&entry.input);
        }
        self.put(&Input::default());
        (self.connection, self.received, self.taken) = (Some(id), 0, 0);
    }

    /// Has the next tick told all about this seat again.
    pub fn retell(&mut self) {
        self.told = Told { unsettled: self.told.unsettled, ..Told::default() };
    }

    pub fn forget_calls(&mut self) {
        (self.calls, self.call_bytes) = Default::default();
    }

    pub fn put(&mut self, input: &Input) {
        self.latch.put(input);
        // Each pulse may need a tick of its own, and then one more tick clears it.
        let pulses = usize::from(!input.pulses.is_empty());
        self.told.unsettled = (self.told.unsettled.max(1) + pulses).min(2 * MAX_WAITING);
    }

    /// No entry waits past `latest`, whatever tick it names.
    pub fn receive(&mut self, entries: Vec<Entry>, latest: Tick) {
        for entry in entries {
            if entry.id > self.received && self.entries.len() < MAX_WAITING {
                self.received = entry.id;
                self.entries.push_back(Entry { tick: entry.tick.min(latest), ..entry });
            }
        }
    }

    /// Queues an RPC for the tick that it was `made` in, if it keeps to its declaration and its
    /// rate. The rate goes by that tick, so calls that a lost datagram has held up all count.
    pub fn call(
        &mut self,
        sim: &Sim,
        made: Tick,
        name: Arc<str>,
        args: impl FnOnce() -> Result<Vec<Value>, Malformed>,
    ) -> Result<(), Malformed> {
        let schema = sim.schema();
        let Some(rpc) = schema.rpcs.get(&name).filter(|_| !self.seat.spectator) else {
            return Ok(());
        };
        // A second's worth may come at once.
        let (most, tick_rate) = (rpc.rate.max(1.0), sim.version().manifest().tick_rate);
        let (allowed, since) = self.allowances.entry(name.clone()).or_insert((most, made));
        let seconds = made.0.saturating_sub(since.0) as f64 / f64::from(tick_rate);
        (*allowed, *since) = (most.min(*allowed + seconds * rpc.rate), made.max(*since));
        let has_room = self.calls.len() < MAX_WAITING && self.call_bytes < MAX_CALL_BYTES;
        if *allowed < 1.0 - 1e-9 || !has_room {
            return Ok(());
        }
        let args = args()?;
        if schema.check_call(&name, &args).is_ok() {
            let weight = args.iter().map(Value::weight).sum();
            (*allowed, self.call_bytes) = (*allowed - 1.0, self.call_bytes + weight);
            self.calls.push_back((made, weight, Call { player: self.seat.player, name, args }));
        }
        Ok(())
    }

    /// Says whether there were any.
    pub fn take_calls(&mut self, tick: Tick, input: &mut TickInput) -> bool {
        let before = input.calls.len();
        while let Some((_, weight, call)) = self.calls.pop_front_if(|(due, ..)| *due <= tick) {
            self.call_bytes -= weight;
            input.calls.push(call);
        }
        input.calls.len() > before
    }

    /// Adds all that this seat brings to `tick`.
    pub fn play(&mut self, now: Duration, tick: Tick, schema: &Schema, input: &mut TickInput) {
        let id = self.seat.player;
        if !std::mem::replace(&mut self.told.who, true) {
            input.seated.push(self.seat.who());
        }
        self.has_played = true;
        // An input that is late was given to a picture that is older by as much.
        let mut delay = self.delay;
        while let Some(entry) = self.entries.pop_front_if(|entry| entry.tick <= tick) {
            self.put(&entry.input);
            (self.taken, delay) = (entry.id, self.delay + (tick.0 - entry.tick.0) as f32);
        }
        if self.told.delay.replace(delay) != Some(delay) {
            input.delays.push((id, delay));
        }
        self.take_calls(tick, input);
        let is_silent = self.holder != Holder::Host && now > self.heard_at + SILENCE;
        if self.told.is_silent.replace(is_silent) != Some(is_silent) || self.told.unsettled > 0 {
            self.told.unsettled = self.told.unsettled.saturating_sub(1);
            input.inputs.push((id, self.latch.take(&schema.input, is_silent)));
        }
    }
}
