//! Writes a replay from what one seat sees.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use kumpu_pack::Version;
use kumpu_sim::{Event, PlayerId, State, Tick};

use super::format::{Record, append, opening};
use crate::backlog::Backlog;
use crate::host::audience::Audience;
use crate::host::files::release;
use crate::host::share::Share;
use crate::wire::{Ages, Delta, Epoch, Header, Key, Objects, Sample, Writer, fall};

/// Seconds between whole frames, which seeking starts from.
const WHOLE_EVERY: u64 = 5;

/// The newer first.
type LastTwo = [Option<(Tick, Rc<Sample>)>; 2];

pub struct Recorder {
    /// What is not in the file yet.
    bytes: Vec<u8>,
    version: Option<(Arc<Version>, Epoch)>,
    share: Share,
    written: BTreeMap<Key, LastTwo>,
    events: Backlog,
    last: Tick,
    last_whole: Tick,
}

impl Default for Recorder {
    fn default() -> Self {
        let (version, share, written, events, last, last_whole) = Default::default();
        Self { bytes: opening(), version, share, written, events, last, last_whole }
    }
}

impl Recorder {
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    /// An event as `me` got it. It goes into the next frame.
    pub fn event(&mut self, event: &Event, me: Option<PlayerId>) {
        if event.to.is_none() || event.to == me {
            self.events.push(event.clone());
        }
    }

    /// `state` has only the entities that `me` sees. Hidden fields are left out here.
    pub fn frame(&mut self, version: &Arc<Version>, state: &State, me: Option<PlayerId>) {
        let (beat, players) = (state.beat(), [me]);
        if beat <= self.last {
            return;
        }
        let (epoch, is_new) = self.release(version, state, me);
        let is_whole = is_new
            || beat.0 >= self.last_whole.0 + WHOLE_EVERY * u64::from(version.manifest().tick_rate);
        (self.last, self.last_whole) = (beat, if is_whole { beat } else { self.last_whole });
        self.share.refresh(state);

        let (audience, fall) =
            (Audience::of_all(state, &players), fall(version.manifest().tick_rate));
        let (mut out, mut objects, items) =
            (Writer::default(), Objects::new(beat, fall), &self.share.items);
        Header { epoch, tick: beat, fall, ..Header::default() }.write(&mut out);
        let is_gone =
            |key: &Key, _: &mut _| items.binary_search_by_key(key, |item| item.key).is_err();
        for (key, _) in self.written.extract_if(.., is_gone) {
            objects.add(&mut out, key, Ages::default(), None);
        }
        for item in items {
            let (sample, last) = (
                item.sample(audience.viewer(item), false),
                self.written.entry(item.key).or_default(),
            );
            if is_whole {
                *last = Default::default();
            }
            let [base, prior] =
                last.each_ref().map(|last| last.as_ref().map(|(_, sample)| &**sample));
            if !base.is_some_and(|base| std::ptr::eq(base, &**sample)) {
                let [newer, older] =
                    last.each_ref().map(|last| last.as_ref().map(|(tick, _)| *tick));
                let ages = Ages::of(beat, newer, older);
                objects.add(&mut out, item.key, ages, Some(Delta { sample, base, prior }));
                last[1] = last[0].replace((beat, sample.clone()));
            }
        }
        Objects::end(&mut out);
        let events = self.events.take().iter().map(|event| audience.describe(event)).collect();
        append(&mut self.bytes, &Record::Frame { is_whole, objects: out.finish(), events });
    }

    /// Writes the version if it is new, and gives its number.
    fn release(
        &mut self,
        version: &Arc<Version>,
        state: &State,
        me: Option<PlayerId>,
    ) -> (Epoch, bool) {
        let (before, epoch) = match &self.version {
            Some((known, epoch)) if Arc::ptr_eq(known, version) => return (*epoch, false),
            Some((known, epoch)) => (Some(&**known), epoch + 1),
            None => {
                append(&mut self.bytes, &Record::Seat(me.filter(|&me| state.player(me).is_some())));
                (None, 0)
            }
        };
        append(
            &mut self.bytes,
            &Record::Release(release(before, version, usize::MAX, epoch, state.tick)),
        );
        (self.version, self.share) = (Some((version.clone(), epoch)), Share::default());
        (epoch, true)
    }
}
