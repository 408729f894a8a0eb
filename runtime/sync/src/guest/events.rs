//! Events on their way to a guest's seats: each once, and in order.

use std::collections::VecDeque;
use std::sync::Arc;

use kumpu_sim::{Event, PlayerId, Sim, Tick};

use super::replica::entity_of;
use crate::local::Local;
use crate::wire::{Key, Malformed, Objects, Reader, Sample, WireEvent};

/// Events that wait for their snapshot, and predictions that wait for their event.
const MAX_WAITING: usize = 65_536;
const MAX_BYTES: usize = 64 << 20;
/// Ticks by which the host's event may come before the predicted one. A late input can put it
/// after by up to two seconds.
const EARLY: u64 = 4;
const LATE_SECONDS: u64 = 2;

#[derive(Default)]
pub struct Events {
    /// As they came, since unpacked they may be many times the size.
    waiting: VecDeque<WireEvent>,
    bytes: usize,
    /// What seats have been told ahead of the host.
    predicted: VecDeque<(PlayerId, Arc<str>, Tick)>,
}

/// An event whose entities have yet to be made, under whichever version runs by then.
pub struct Sealed(Event, Vec<(Key, Sample)>);

pub fn unpack(event: &WireEvent) -> Result<Sealed, Malformed> {
    let WireEvent { tick, to, by, .. } = *event;
    if tick.0 >> 48 != 0 || event.name.len() > kumpu_sim::limits::NAME {
        return Err(Malformed);
    }
    let (mut input, mut objects, mut samples) =
        (Reader::new(&event.named), Objects::new(tick, 0), Vec::new());
    while let Some(update) = objects.read(&mut input, |_| |_| None)? {
        samples.push((update.key, update.sample.ok_or(Malformed)?));
        if samples.len() > kumpu_sim::limits::MESSAGE / 8 {
            return Err(Malformed);
        }
    }
    let event = Event {
        tick,
        name: event.name.clone(),
        args: event.args.values()?,
        to,
        by,
        named: Vec::new(),
    };
    Ok(Sealed(event, samples))
}

impl Sealed {
    pub fn open(self, sim: &Sim) -> Event {
        Event {
            named: self.1.iter().filter_map(|(key, sample)| entity_of(sim, *key, sample)).collect(),
            ..self.0
        }
    }
}

impl Events {
    pub fn receive(&mut self, event: WireEvent) -> Result<(), Malformed> {
        self.bytes += event.size();
        self.waiting.push_back(event);
        if self.waiting.len() > MAX_WAITING || self.bytes > MAX_BYTES {
            Err(Malformed)
        } else {
            Ok(())
        }
    }

    /// An event from a seat's own `control` reaches that seat at once.
    pub fn predict(&mut self, event: &Event, locals: &mut [Local]) {
        let Some(by) = event.by.filter(|&by| event.to.is_none_or(|to| to == by)) else { return };
        locals
            .iter_mut()
            .filter(|local| local.player == Some(by))
            .for_each(|local| local.tell(event));
        self.predicted.drain(..(self.predicted.len() + 1).saturating_sub(MAX_WAITING));
        self.predicted.push_back((by, event.name.clone(), event.tick));
    }

    /// Hands over the events up to `tick`, now that the state is as new as they are.
    pub fn release(
        &mut self,
        tick: Tick,
        sim: &Sim,
        locals: &mut [Local],
        mut record: impl FnMut(&Event),
    ) {
        let late = LATE_SECONDS * u64::from(sim.version().manifest().tick_rate);
        while let Some(packed) = self.waiting.pop_front_if(|event| event.tick <= tick) {
            self.bytes -= packed.size();
            let Ok(event) = unpack(&packed).map(|sealed| sealed.open(sim)) else { continue };
            while self.predicted.pop_front_if(|(.., tick)| tick.0 + late < event.tick.0).is_some() {
            }
            let is_it = |(by, name, tick): &(_, _, Tick)| {
                Some(*by) == event.by && *name == event.name && tick.0 <= event.tick.0 + EARLY
            };
            let foretold = self
                .predicted
                .iter()
                .position(is_it)
                .filter(|_| event.to.is_none() || event.to == event.by);
            let knows = foretold.and_then(|at| self.predicted.remove(at)).map(|(by, ..)| by);
            locals
                .iter_mut()
                .filter(|local| knows.is_none() || local.player != knows)
                .for_each(|local| local.tell(&event));
            record(&event);
        }
    }
}
