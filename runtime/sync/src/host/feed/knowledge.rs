//! Which objects one guest has in view, and which of them it is due.
//!
//! The work goes by what the guest has around it and by what has changed, never by the size of the
//! match. A standing object that has no record here is one that the guest has just as it stands.

use std::hint::select_unpredictable;

use super::known::{Known, Own};
use crate::host::audience::{Audience, Role};
use crate::host::nearby::Nearby;
use crate::host::share::{NOWHERE, Share};
use crate::wire::{Key, merge};

/// Bodies of others that a guest predicts at once.
const MAX_PREDICTED: usize = 32;
/// In a room with more players than this, their fields take turns with the bodies. They could
/// otherwise fill every snapshot.
const MAX_URGENT_PLAYERS: usize = 64;

#[derive(Default)]
pub struct Knowledge {
    /// In the order of their keys.
    pub objects: Vec<Known>,
    /// Whether the guest saw everything at the last snapshot, if there was one.
    saw_all: Option<bool>,
    has_spent: bool,
}

/// An object to send: its place among the known, and its sample.
pub type Due = (usize, Own);

/// Room to work in, which all guests use in turn.
#[derive(Default)]
pub struct Survey {
    pub due: Vec<Due>,
    /// How many more are due, but sit this snapshot out.
    pub paused: usize,
    own: Vec<Due>,
    fields: Vec<Due>,
    newcomers: Vec<Known>,
    /// For each place in the share, the last `visit` that found it in view.
    marks: Vec<u64>,
    visit: u64,
}

impl Knowledge {
    /// `first` is looked for `at` this place before anywhere else.
    #[inline]
    pub fn between(
        &mut self,
        first: Key,
        last: Key,
        at: usize,
    ) -> impl Iterator<Item = &mut Known> {
        let start = match self.objects.get(at) {
            Some(known) if known.key == first => at,
            _ => self.objects.partition_point(|known| known.key < first),
        };
        self.objects[start..].iter_mut().take_while(move |known| known.key <= last)
    }

    /// Adds what has come into view, and retires what has left it. It must see every refresh of
    /// the share, since it goes by the news.
    pub fn follow(
        &mut self,
        share: &Share,
        nearby: &Nearby,
        audience: &Audience,
        room: &mut Survey,
    ) {
        let (news, tick) = (&share.news, audience.state.beat());
        let saw_all = self.saw_all.replace(audience.sees_all());
        if std::mem::take(&mut self.has_spent) {
            self.objects.retain(|known| !known.is_spent);
        }
        for known in self.objects.iter_mut().filter(|_| !news.places.is_empty()) {
            match known.place().map(|place| news.places[place]) {
                Some(NOWHERE) => known.retire(tick),
                place => known.place = place.unwrap_or(NOWHERE),
            }
        }
        for &(key, place) in news.stirred.iter().filter(|_| saw_all.is_some()) {
            if self.objects.binary_search_by_key(&key, |known| known.key).is_err() {
                room.newcomers.push(match place {
                    NOWHERE => Known::new(key, place, tick),
                    _ => Known::as_of(key, place, news.since),
                });
            }
        }
        merge(&mut self.objects, &mut room.newcomers, |known| known.key);
        let sees_the_same = audience.sees_all() && saw_all == Some(true);
        if sees_the_same && news.arrived.is_empty() {
            return;
        }

        room.visit += 1;
        room.marks.resize(share.items.len(), 0);
        for known in &mut self.objects {
            match known.place() {
                Some(at) if audience.sees(&share.items[at].facts, true) => {
                    room.marks[at] = room.visit;
                }
                Some(_) => known.retire(tick),
                None => {}
            }
        }
        let Survey { marks, visit, newcomers, .. } = room;
        let mut offer = |place: u32, is_near: bool| {
            // About half are near, and nearly all of those are known.
            let mark = &mut marks[place as usize];
            if select_unpredictable(is_near, *mark, *visit) != *visit {
                let item = &share.items[place as usize];
                *mark = *visit;
                if audience.sees(&item.facts, false) {
                    newcomers.push(Known::new(item.key, place, tick));
                }
            }
        };
        news.arrived.iter().for_each(|&place| offer(place, true));
        match audience.lookouts().filter(|_| saw_all.is_some()) {
            _ if sees_the_same => {}
            Some(foci) => foci.iter().for_each(|focus| nearby.around(focus.position, &mut offer)),
            None => (share.items.iter().zip(0..))
                .for_each(|(item, place)| offer(place, saw_all.is_none() || !item.is_standing)),
        }
        // One that is back before the guest has heard that it left takes the place of that word.
        merge(&mut self.objects, &mut room.newcomers, |known| known.key);
    }

    /// Fills `room.due`, and says how many come first: what prediction needs, fields, and what is
    /// gone.
    pub fn survey(
        &mut self,
        share: &Share,
        audience: &Audience,
        look_ahead: f32,
        room: &mut Survey,
    ) -> usize {
        let (Survey { due, own, fields, paused, .. }, mut neighbours) = (room, 0);
        *paused = 0;
        let is_small = audience.state.players.len() <= MAX_URGENT_PLAYERS;
        due.clear();
        for (at, known) in self.objects.iter_mut().enumerate() {
            let Some(item) = known.place().map(|place| &share.items[place]) else {
                known.is_spent = known.baseline().is_some();
                self.has_spent |= known.is_spent;
                fields.extend((!known.is_spent).then_some((at, None)));
                continue;
            };
            // Most are other people's bodies, too far off to predict.
            if item.is_ordinary
                && known.is_ordinary()
                && !audience.owns(&item.facts)
                && audience.is_out_of_reach(&item.facts, look_ahead)
            {
                if !known.has(item, None) {
                    due.push((at, None));
                }
                continue;
            }
            let is_own = audience.owns(&item.facts);
            let is_predicted = match item.facts.role {
                Role::Dynamic if !is_own => {
                    let near = neighbours < MAX_PREDICTED
                        && audience.may_touch(&item.facts, look_ahead, known.is_predicted);
                    neighbours += usize::from(near);
                    near
                }
                Role::Fields | Role::Fixed => false,
                role => is_own || role == Role::Predicted,
            };
            // Memory that is only read need not be written back.
            if known.is_predicted != is_predicted {
                known.is_predicted = is_predicted;
            }
            let sample = item.special(audience, is_predicted);
            if known.is_on_its_way {
                continue;
            }
            if known.has(item, sample) {
                if item.is_standing && !is_own {
                    (known.is_spent, self.has_spent) = (true, true);
                }
                continue;
            }
            match item.facts.role {
                _ if is_predicted || is_own => own.push((at, sample.cloned())),
                Role::Fields if is_small || item.key == Key::Match => {
                    fields.push((at, sample.cloned()))
                }
                Role::Fields if known.pause > 0 => {
                    (known.pause, *paused) = (known.pause - 1, *paused + 1)
                }
                _ => due.push((at, sample.cloned())),
            }
        }
        let essential = own.len() + fields.len();
        own.append(fields);
        due.splice(..0, own.drain(..));
        essential
    }
}
