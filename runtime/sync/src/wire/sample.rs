//! One object of a snapshot, as it travels: the match, a player or an entity.

use std::rc::Rc;
use std::sync::Arc;

use kumpu_sim::{Motion, Quat, Tick, Value, Vec3};
use serde::{Deserialize, Serialize};

use super::lease::Lease;
use crate::prefetch::prefetch;

/// Steps in a metre, which leaves a position at most 1.94 mm off.
pub(super) const PER_METRE: f32 = 448.0;
/// Steps in a part of a quaternion, which leaves a rotation at most 0.59 degrees off.
pub(super) const PER_UNIT: f32 = 336.0;

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub cold: Rc<Cold>,
    pub placement: Placement,
    pub flags: Flags,
}

/// What seldom changes. Samples share it, so comparing pointers tells whether it has.
#[derive(Debug, Default, PartialEq)]
pub struct Cold {
    /// A `MatchInfo`, a `Who` or an entity's `Traits`, in postcard.
    pub blob: Rc<[u8]>,
    /// Declared fields, packed for one guest.
    pub data: Value,
    /// Only on a guest.
    pub lease: Option<Lease>,
}

#[derive(Serialize, Deserialize)]
pub struct MatchInfo {
    pub scene: Option<Arc<str>>,
    pub salt: u32,
    pub rewound: u64,
    pub origin: (Tick, f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    /// `rotation` says which part of the quaternion is the largest, and holds the other three.
    Coarse { position: [i32; 3], rotation: [i16; 4] },
    /// The bits of a whole `Motion`, for what a guest's physics needs.
    Exact(Rc<[i32; 13]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u8);

impl Sample {
    /// Fetches what it points to.
    pub fn prefetch(&self) {
        prefetch(&*self.cold);
        if let Placement::Exact(bits) = &self.placement {
            prefetch(&**bits);
        }
    }
}

impl Flags {
    /// The low bits of the count of teleports.
    pub const JUMPS: u8 = 0x0F;
    pub const GROUNDED: u8 = 0x10;
    /// It stands where it stood in the snapshot before.
    pub const RESTING: u8 = 0x20;
    /// This guest predicts it.
    pub const PREDICTED: u8 = 0x40;
    pub const EXACT: u8 = 0x80;

    pub fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    pub fn with(self, flag: u8, on: bool) -> Self {
        Self(self.0 | if on { flag } else { 0 })
    }

    pub fn jumps(self) -> u8 {
        self.0 & Self::JUMPS
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::Coarse { position: [0; 3], rotation: [3, 0, 0, 0] }
    }
}

impl Placement {
    pub fn coarse(motion: &Motion) -> Self {
        let parts = motion.rotation.to_array();
        let largest =
            (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(3);
        let part = |at: usize| {
            (parts[(largest + at) % 4] * PER_UNIT.copysign(parts[largest])).round() as i16
        };
        Self::Coarse {
            position: (motion.position * PER_METRE).round().to_array().map(|steps| steps as i32),
            rotation: [largest as i16, part(1), part(2), part(3)],
        }
    }

    pub fn exact(motion: &Motion) -> Self {
        let mut parts = [0.0; 13];
        motion.position.write_to_slice(&mut parts[..3]);
        motion.velocity.write_to_slice(&mut parts[3..6]);
        motion.angular_velocity.write_to_slice(&mut parts[6..9]);
        motion.rotation.write_to_slice(&mut parts[9..]);
        Self::Exact(Rc::new(parts.map(|part| part.to_bits() as i32)))
    }

    /// Finite and of unit rotation, whatever was sent. A coarse one has no velocity.
    pub fn motion(&self) -> Motion {
        let unit = |rotation: Quat| match rotation.length_squared() {
            length if (length - 1.0).abs() < 1e-5 => rotation,
            length if length > 0.1 => rotation.normalize(),
            _ => Quat::IDENTITY,
        };
        match self {
            Self::Coarse { position, rotation } => {
                let (largest, mut parts) = (rotation[0] as usize % 4, [0.0f32; 4]);
                (1..4)
                    .for_each(|at| parts[(largest + at) % 4] = f32::from(rotation[at]) / PER_UNIT);
                parts[largest] =
                    (1.0 - parts.iter().map(|part| part * part).sum::<f32>()).max(0.0).sqrt();
                let position = Vec3::from(position.map(|steps| steps as f32)) / PER_METRE;
                Motion { position, rotation: unit(Quat::from_array(parts)), ..Motion::default() }
            }
            Self::Exact(bits) => {
                let sane = |part: f32| if part.abs() < 1e12 { part } else { 0.0 };
                let parts = bits.map(|bits| sane(f32::from_bits(bits as u32)));
                Motion {
                    position: Vec3::from_slice(&parts[..3]),
                    velocity: Vec3::from_slice(&parts[3..6]),
                    angular_velocity: Vec3::from_slice(&parts[6..9]),
                    rotation: unit(Quat::from_slice(&parts[9..])),
                }
            }
        }
    }
}
