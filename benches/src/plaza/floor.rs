//! Plaza's floor: bare rapier, and one encrypted datagram each way for each guest and snapshot.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rapier3d::prelude::*;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use super::Loopback;
use crate::support::thread_time;

/// Bytes in a guest's datagram, less its tag.
const REPORT: usize = 16;
const TAG: usize = 16;

pub struct Floor {
    world: PhysicsWorld,
    /// Each with its home and its steering, as the game has them.
    balls: Vec<(RigidBodyHandle, Vector, Vector)>,
    key: LessSafeKey,
    random: Pcg32,
    ticks: usize,
}

impl Floor {
    pub fn new(players: usize) -> Self {
        let mut world = PhysicsWorld::default();
        let ground = ColliderBuilder::cuboid(2_000.0, 0.5, 2_000.0).friction(0.0);
        world.insert_collider(ground.translation(Vector::new(0.0, -0.5, 0.0)), None);
        let ball = |at: usize| {
            let home = Vector::new((at % 32) as f32 * 6.0, 0.0, (at / 32) as f32 * 6.0);
            let body = RigidBodyBuilder::dynamic().lock_rotations().linear_damping(0.5);
            let body = world.insert_body(body.translation(home + Vector::Y * 0.5));
            world.insert_collider(
                ColliderBuilder::ball(0.5).friction(0.0).restitution(0.5),
                Some(body),
            );
            (body, home, Vector::ZERO)
        };
        let balls = (0..players).map(ball).collect();
        let key = UnboundKey::new(&CHACHA20_POLY1305, &[7; 32]).expect("the key has its length");
        Self { world, balls, key: LessSafeKey::new(key), random: Pcg32::seed_from_u64(1), ticks: 0 }
    }

    /// The time in all, and that of it which the sockets took. `size` is that of a snapshot.
    pub fn tick(&mut self, loopback: &mut Loopback, size: usize) -> [Duration; 2] {
        for (body, home, steer) in &mut self.balls {
            if self.random.random_ratio(1, 38) {
                let (sin, cos) = self.random.random_range(0.0..std::f32::consts::TAU).sin_cos();
                *steer = Vector::new(cos, 0.0, sin);
            }
            let body = &mut self.world.bodies[*body];
            body.apply_impulse((*steer * 4.0 + (*home - body.translation()) * 0.1) / 60.0, true);
        }
        self.ticks += 1;
        let guests = if self.ticks.is_multiple_of(2) { self.balls.len() - 1 } else { 0 };
        let nonce = || Nonce::assume_unique_for_key([0; 12]);
        let seal = |datagram: &mut Vec<u8>| {
            self.key
                .seal_in_place_append_tag(nonce(), Aad::empty(), datagram)
                .expect("it is short");
        };
        let blank = |length: usize| {
            let mut datagram = vec![0; length + TAG];
            datagram.truncate(length);
            datagram
        };
        let mut inward: Vec<_> = (0..guests).map(|_| blank(REPORT)).collect();
        let mut outward: Vec<_> = (0..guests).map(|_| blank(size.saturating_sub(TAG))).collect();
        inward.iter_mut().for_each(seal);

        let receiving = loopback.receive(inward.iter());
        let began = thread_time();
        for datagram in &mut inward {
            self.key.open_in_place(nonce(), Aad::empty(), datagram).expect("it was sealed above");
        }
        self.world.step();
        outward.iter_mut().for_each(seal);
        let working = thread_time() - began;
        let sockets = receiving + loopback.send(outward.iter());
        [working + sockets, sockets]
    }
}
