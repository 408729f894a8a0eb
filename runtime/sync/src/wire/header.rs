//! The start of a snapshot's datagram.

use kumpu_sim::Tick;

use super::{Epoch, MAX_SEATS, Malformed, Reader, Stamp, Writer};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub sequence: u16,
    pub epoch: Epoch,
    pub tick: Tick,
    /// What [`super::fall`] gives for the match.
    pub fall: u32,
    /// Only the first datagram of a snapshot has a head. It also holds what the guest predicts.
    pub head: Option<Head>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// Whether, with this, the guest has had all that there was when it joined.
    pub whole: bool,
    /// The host's clock less the guest's, when its slowest report since the last snapshot came.
    pub lag: Option<Stamp>,
    /// The last input that a tick has taken, for each of the guest's seats.
    pub taken: Vec<u64>,
}

impl Header {
    pub fn write(&self, out: &mut Writer) {
        out.bits(self.sequence.into(), 16);
        out.number(self.epoch.into(), 2);
        out.number(self.tick.0, 14);
        out.number(self.fall.into(), 6);
        out.bit(self.head.is_some());
        if let Some(Head { whole, lag, taken }) = &self.head {
            out.bit(*whole);
            out.bit(lag.is_some());
            lag.iter().for_each(|lag| out.bits(lag.0.into(), 16));
            out.count(taken.len());
            taken.iter().for_each(|&id| out.number(id, 8));
        }
    }

    pub fn read(input: &mut Reader) -> Result<Self, Malformed> {
        let (sequence, epoch, tick) =
            (input.bits(16)? as u16, input.id(2)?, Tick(input.number(14)?));
        let (fall, mut head) = (input.id(6)?, None);
        if input.bit()? {
            let whole = input.bit()?;
            let lag = if input.bit()? { Some(Stamp(input.bits(16)? as u16)) } else { None };
            let taken = (0..input.count(MAX_SEATS)?).map(|_| input.number(8));
            head = Some(Head { whole, lag, taken: taken.collect::<Result<_, _>>()? });
        }
        // No match runs this long, and sums of ticks then never overflow.
        if tick.0 >> 48 == 0 {
            Ok(Self { sequence, epoch, tick, fall, head })
        } else {
            Err(Malformed)
        }
    }
}
