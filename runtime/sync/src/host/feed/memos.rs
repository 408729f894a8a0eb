//! The objects that have been coded in one round of snapshots, for the next guest to copy.

use kumpu_sim::Tick;

use crate::host::share::Item;
use crate::wire::{Ages, Delta, Header, Memo, Writer};

/// Pairs of baselines that are kept. A guest with yet another has its objects coded for it alone.
const MAX_COLUMNS: usize = 48;
/// When an object is coded, the one this many places on is fetched.
const AHEAD: usize = 6;

#[derive(Default)]
pub struct Memos {
    ages: Vec<Ages>,
    /// One for each of `ages`. The rest are kept for their room.
    columns: Vec<Store>,
    scratch: Writer,
}

#[derive(Default)]
struct Store {
    /// By place in the share.
    memos: Vec<Memo>,
    /// The places that are in use, so that clearing costs no more than coding did.
    made: Vec<u32>,
}

/// The share as it is coded against the common samples of two ticks.
pub struct Column<'a> {
    memos: &'a mut [Memo],
    made: &'a mut Vec<u32>,
    items: &'a [Item],
    scratch: &'a mut Writer,
    ages: Ages,
    tick: Tick,
    fall: u32,
}

impl Memos {
    pub fn clear(&mut self) {
        self.ages.clear();
        for Store { memos, made } in &mut self.columns {
            made.drain(..).for_each(|place| memos[place as usize] = Memo::UNMADE);
        }
    }

    #[inline]
    pub fn column<'a>(
        &'a mut self,
        items: &'a [Item],
        header: &Header,
        ages: Ages,
    ) -> Option<Column<'a>> {
        let at = self.ages.iter().position(|&it| it == ages).unwrap_or(self.ages.len());
        if at == self.ages.len() && at < MAX_COLUMNS {
            self.ages.push(ages);
            self.columns.resize_with(self.columns.len().max(at + 1), Store::default);
            self.columns[at].memos.resize(items.len(), Memo::UNMADE);
        }
        let (Store { memos, made }, scratch) = (self.columns.get_mut(at)?, &mut self.scratch);
        Some(Column { memos, made, items, scratch, ages, tick: header.tick, fall: header.fall })
    }
}

impl Column<'_> {
    #[inline(always)]
    pub fn get(&mut self, place: u32) -> Option<Memo> {
        let memo = *self.memos.get(place as usize)?;
        if memo == Memo::UNMADE { self.make(place as usize) } else { Some(memo) }
    }

    /// Nothing if the share no longer has those samples.
    #[inline(never)]
    fn make(&mut self, place: usize) -> Option<Memo> {
        let (Self { items, ages, tick, .. }, Ages { age, gap }) = (&*self, self.ages);
        let ticks = [0, age, age + gap].map(|ago| Tick(tick.0 - ago));
        items.get(place + 2 * AHEAD).inspect(|item| item.prefetch_detail());
        items.get(place + AHEAD).inspect(|item| item.prefetch_samples(ticks));
        let [sample, base, prior] = ticks.map(|tick| items[place].common(tick));
        let delta = Delta { sample: sample?, base: Some(base?), prior: Some(prior?) };
        self.memos[place] = Memo::new(&delta, *ages, self.fall, self.scratch);
        self.made.push(place as u32);
        Some(self.memos[place])
    }
}
