//! What lies between the samples that a guest has of one object.

use kumpu_sim::{Motion, Vec3};

use crate::blend::blend;
use crate::wire::{Derived, Epoch, Flags, Placement, Point, Samples};

/// Seconds that a body glides on through a gap.
const MAX_GLIDE: f64 = 0.1;
/// Metres by which a body must fall short of its course to have bounced.
const MIN_BOUNCE: f32 = 0.03;
/// A falling body gets further than its last speed says.
const OVERSHOOT: f32 = 1.25;

pub type Track = Samples<Motion>;

impl Derived for Motion {
    fn of(placement: &Placement) -> Self {
        placement.motion()
    }
}

/// The moment to show.
#[derive(Clone, Copy)]
pub struct Moment {
    pub tick: f64,
    pub tick_rate: f64,
    /// Ticks between snapshots.
    pub interval: f64,
}

impl Track {
    /// The newest that was sent under this epoch's declarations.
    pub fn newest_of(&self, epoch: Epoch) -> Option<&Point<Motion>> {
        self.points.iter().rev().find(|point| point.epoch == epoch)
    }

    pub fn flags(&self) -> Flags {
        self.points.back().map(|point| point.sample.flags).unwrap_or_default()
    }

    /// As the host last sent it.
    pub fn newest(&self, tick_rate: f64) -> Motion {
        self.points
            .len()
            .checked_sub(1)
            .map(|last| self.motion_of(last, tick_rate))
            .unwrap_or_default()
    }

    /// The sample that a coarse one gets its speed from, and how many such steps make a second.
    fn step_to(&self, at: usize, tick_rate: f64) -> Option<(&Motion, f32)> {
        let (point, before) = (&self.points[at], &self.points[at.checked_sub(1)?]);
        let counts =
            before.leads_to(point) && !point.sample.flags.has(Flags::EXACT | Flags::RESTING);
        counts.then(|| (&before.motion, (tick_rate / (point.tick.0 - before.tick.0) as f64) as f32))
    }

    fn velocity_of(&self, at: usize, tick_rate: f64) -> Vec3 {
        let motion = &self.points[at].motion;
        self.step_to(at, tick_rate)
            .map_or(motion.velocity, |(before, rate)| (motion.position - before.position) * rate)
    }

    fn motion_of(&self, at: usize, tick_rate: f64) -> Motion {
        let mut motion =
            Motion { velocity: self.velocity_of(at, tick_rate), ..self.points[at].motion };
        if let Some((before, rate)) =
            self.step_to(at, tick_rate).filter(|(before, _)| before.rotation != motion.rotation)
        {
            let turn = motion.rotation * before.rotation.inverse();
            motion.angular_velocity = (turn * turn.w.signum()).to_scaled_axis() * rate;
        }
        motion
    }

    /// Its motion and its flags at a moment between samples, or a little past the last. Given a
    /// start and a way to go, `obstacle` says how much of it is free, and the normal there.
    pub fn at(
        &self,
        moment: Moment,
        obstacle: impl Fn(&Motion, Vec3) -> Option<(f32, Vec3)>,
    ) -> (Motion, Flags) {
        let Some(from) = self.points.iter().rposition(|point| point.tick.0 as f64 <= moment.tick)
        else {
            return self
                .points
                .front()
                .map(|first| (first.motion, first.sample.flags))
                .unwrap_or_default();
        };
        let point = &self.points[from];
        let (start, resting) = (point.tick.0 as f64, point.sample.flags.has(Flags::RESTING));
        let motion = match self.points.get(from + 1) {
            Some(next) if point.leads_to(next) => {
                // A body at rest is not sent, so it set off only just before its next sample.
                let end = next.tick.0 as f64;
                let start = if resting { start.max(end - moment.interval) } else { start };
                let share = ((moment.tick - start) / (end - start)).max(0.0) as f32;
                let mut motion =
                    blend(&point.motion, &self.motion_of(from + 1, moment.tick_rate), share);
                let course = self.velocity_of(from, moment.tick_rate)
                    * ((end - start) / moment.tick_rate) as f32;
                if let Some(position) =
                    by_way_of_bounce(&point.motion, course, next.motion.position, share, obstacle)
                {
                    motion.position = position;
                }
                motion
            }
            None if !resting => {
                let mut motion = self.motion_of(from, moment.tick_rate);
                let way = motion.velocity
                    * ((moment.tick - start) / moment.tick_rate).min(MAX_GLIDE) as f32;
                let into_wall = obstacle(&motion, way)
                    .map(|(free, normal)| normal * way.dot(normal).min(0.0) * (1.0 - free));
                motion.position += way - into_wall.unwrap_or_default();
                motion
            }
            _ => point.motion,
        };
        (motion, point.sample.flags)
    }
}

/// A body that was on `course` and did not end up there may have bounced. A straight line between
/// its samples would then cut the corner, and it would never be seen to touch.
fn by_way_of_bounce(
    from: &Motion,
    course: Vec3,
    to: Vec3,
    share: f32,
    obstacle: impl Fn(&Motion, Vec3) -> Option<(f32, Vec3)>,
) -> Option<Vec3> {
    // Only what fell well short of its course is worth asking the level about.
    let shortfall = (from.position + course - to).dot(course.try_normalize()?);
    let (free, _) = (shortfall > MIN_BOUNCE).then(|| obstacle(from, course * OVERSHOOT))??;
    let (corner, when) =
        (from.position + course * OVERSHOOT * free, (free * OVERSHOOT).clamp(0.1, 0.9));
    Some(if share < when {
        from.position.lerp(corner, share / when)
    } else {
        corner.lerp(to, (share - when) / (1.0 - when))
    })
}

impl Point<Motion> {
    /// Whether the object travelled from here to there, with no teleport.
    fn leads_to(&self, next: &Self) -> bool {
        self.sample.flags.jumps() == next.sample.flags.jumps()
    }
}
