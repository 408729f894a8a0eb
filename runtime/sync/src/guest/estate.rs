//! What an heir holds, so that it can take over at any moment.

use std::sync::Arc;
use std::time::Duration;

use kumpu_net::PublicKey;
use kumpu_pack::{Problem, Version};
use kumpu_sim::{Sim, Tick, Value};

use crate::device::Device;
use crate::wire::{Epoch, Holder, Malformed, Reader, Roll, Will, is_light, read_value};

/// Seconds that the old host may have run past its last will, beyond the time since that came.
const UNHEARD: f64 = 1.0;

#[derive(Default)]
pub struct Estate {
    /// What the next will is coded against.
    last: Option<(Arc<Roll>, Value)>,
    /// The newest will whose version is here.
    usable: Option<Usable>,
}

struct Usable {
    version: Arc<Version>,
    epoch: Epoch,
    roll: Arc<Roll>,
    bequest: Value,
    beat: Tick,
    came_at: Duration,
}

impl Estate {
    /// Says whether the heir could take over from this will, under the `game` that it runs.
    pub fn take(
        &mut self,
        now: Duration,
        will: Will,
        game: Option<(&Arc<Version>, Epoch)>,
    ) -> Result<bool, Malformed> {
        let Will { is_first, epoch, beat, mut roll, bequest } = will;
        let (old_roll, base) = self.last.take().filter(|_| !is_first).unzip();
        let bequest = read_value(&mut Reader::new(&bequest), &base.unwrap_or_default())?;
        roll.iter_mut().flat_map(|roll| &mut roll.seats).try_for_each(|(seat, _)| seat.tidy())?;
        let roll = roll.map(Arc::new).or(old_roll).ok_or(Malformed)?;
        if !is_light(&bequest) || beat.0 >> 47 != 0 {
            return Err(Malformed);
        }
        self.last = Some((roll.clone(), bequest.clone()));
        let Some((version, _)) = game.filter(|(_, running)| *running == epoch) else {
            return Ok(false);
        };
        let version = version.clone();
        self.usable = Some(Usable { version, epoch, roll, bequest, beat, came_at: now });
        Ok(true)
    }

    pub fn voters(&self) -> &[PublicKey] {
        self.usable.as_ref().map_or(&[], |will| &will.roll.voters)
    }

    pub fn has_seat_for(&self, key: PublicKey) -> bool {
        let mut seats = self.usable.iter().flat_map(|will| &will.roll.seats);
        seats.any(|(_, holder)| *holder == Holder::Guest(key, 0))
    }

    /// The match as the will left it, with a new random state.
    pub fn open(
        &mut self,
        now: Duration,
        device: &Device,
    ) -> Option<Result<(Sim, Epoch, Roll), Problem>> {
        let Usable { version, epoch, roll, bequest, beat, came_at } = self.usable.take()?;
        // Beats never repeat, so those that the old host may have run are skipped.
        let seconds = now.saturating_sub(came_at).as_secs_f64() + UNHEARD;
        let beat = Tick(beat.0 + (seconds * f64::from(version.manifest().tick_rate)) as u64);
        let sim = match bequest {
            Value::Nil => Sim::new(&version, &device.options),
            _ => Sim::inherit(&version, &device.options, &bequest, beat, device.seed("dice", 0)),
        };
        Some(sim.map(|sim| (sim, epoch, Arc::unwrap_or_clone(roll))))
    }
}
