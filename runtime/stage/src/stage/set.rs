//! What a view has put on its screen. It holds no Lua value, so it outlives a reload.

use std::cell::{Cell, Ref, RefCell};
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use kumpu_frame::{Color, Event, Sound, Vec2, Vec3};
use kumpu_pack::Version;
use kumpu_sim::{EntityId, Sight};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::camera::Camera;
use super::controls::Controls;
use super::look::Visual;
use super::thing::Thing;
use crate::Play;
use crate::read::Read;
use crate::ui::Feed;

const MAX_DRAWN: usize = 10_000;
const MAX_EFFECTS: usize = 1_000;
/// Of the sounds that start in one frame.
const MAX_SOUNDS: usize = 1_000;
const MOST_HEARD: usize = 16;

#[derive(Default)]
pub struct Set {
    play: RefCell<Option<(Arc<Version>, Sight)>>,
    pub camera: RefCell<Camera>,
    pub controls: RefCell<Controls>,
    /// By the entity's key, which stays when a predicted spawn merges with the host's.
    pub visuals: RefCell<FxHashMap<u64, Visual>>,
    pub drawn: RefCell<Vec<(u64, Thing)>>,
    /// How many things have been drawn under each name in this frame.
    repeats: RefCell<FxHashMap<u64, u32>>,
    pub effects: RefCell<VecDeque<Effect>>,
    effects_made: Cell<u64>,
    /// How many effects and sounds have started in this frame.
    new_effects: Cell<usize>,
    new_sounds: Cell<usize>,
    pub sounds: RefCell<Vec<Sound>>,
    pub music: RefCell<Option<(Arc<str>, f32)>>,
    pub capture_mouse: Cell<bool>,
    pub hide_chat_button: Cell<bool>,
    pub sky: Cell<Option<Color>>,
}

pub struct Effect {
    pub key: u64,
    pub thing: Thing,
    pub age: f32,
    seconds: f32,
}

impl Set {
    pub fn begin(&self, play: Play, dt: f32) {
        self.play.replace(Some((play.version.clone(), play.sight.clone())));
        self.camera.borrow_mut().advance(dt);
        self.new_effects.set(0);
        self.new_sounds.set(0);
        self.effects.borrow_mut().retain_mut(|effect| {
            effect.age += dt;
            if effect.age >= effect.seconds {
                effect.seconds += effect.thing.stop_emitting();
            }
            effect.age < effect.seconds
        });
    }

    pub fn take_input(&self, events: &[Event], feeds: &[Feed], still: bool, dt: f32) {
        let tilt = |feed: &Feed| match feed {
            Feed::Stick { input: None, tilt } => *tilt,
            _ => Vec2::ZERO,
        };
        let mut controls = self.controls.borrow_mut();
        controls.take(events, feeds.iter().map(tilt).sum(), self.capture_mouse.get(), dt);
        if still {
            controls.release();
        }
    }

    pub fn files(&self) -> Ref<'_, Arc<Version>> {
        Ref::map(self.playing(), |(files, _)| files)
    }

    pub fn sight(&self) -> Ref<'_, Sight> {
        Ref::map(self.playing(), |(_, sight)| sight)
    }

    fn playing(&self) -> Ref<'_, (Arc<Version>, Sight)> {
        Ref::map(self.play.borrow(), |it| {
            it.as_ref().expect("a view loads after a frame has begun")
        })
    }

    /// An entity's key and position, if it is still there.
    pub fn locate(&self, id: EntityId) -> Option<(u64, Vec3)> {
        let sight = self.sight();
        let state = sight.state.borrow();
        state.entities.get(id).map(|entity| (entity.key(), entity.motion.position))
    }

    /// `place` is the line that draws it.
    pub fn draw(&self, thing: Thing, place: (String, Option<u32>)) -> Read<()> {
        let mut drawn = self.drawn.borrow_mut();
        if drawn.len() == MAX_DRAWN {
            return Err(format!("game:draw: a frame holds at most {MAX_DRAWN} things."));
        }
        let name = FxBuildHasher.hash_one((place, &thing.id));
        let mut repeats = self.repeats.borrow_mut();
        let repeat = repeats.entry(name).and_modify(|count| *count += 1).or_default();
        drawn.push((local_key(("drawn", name, *repeat)), thing));
        Ok(())
    }

    pub fn forget_drawn(&self) {
        self.drawn.borrow_mut().clear();
        self.repeats.borrow_mut().clear();
    }

    pub fn start_effect(&self, thing: Thing, seconds: f32) -> Read<()> {
        if self.new_effects.replace(self.new_effects.get() + 1) >= MAX_EFFECTS {
            return Err(format!("game:effect: at most {MAX_EFFECTS} may start in a frame."));
        }
        let mut effects = self.effects.borrow_mut();
        if effects.len() == MAX_EFFECTS {
            effects.pop_front();
        }
        let key = local_key(("effect", self.effects_made.replace(self.effects_made.get() + 1)));
        effects.push_back(Effect { key, thing, age: 0.0, seconds });
        Ok(())
    }

    pub fn play_sound(&self, sound: Sound) -> Read<()> {
        if self.new_sounds.replace(self.new_sounds.get() + 1) >= MAX_SOUNDS {
            return Err(format!("game:sound: at most {MAX_SOUNDS} may start in a frame."));
        }
        let mut sounds = self.sounds.borrow_mut();
        if sounds.len() < MOST_HEARD {
            sounds.push(sound);
        }
        Ok(())
    }

    pub fn music(&self) -> Option<Sound> {
        let (path, volume) = self.music.borrow().clone()?;
        Some(Sound { files: self.files().clone(), path, position: None, volume, pitch: 1.0 })
    }
}

fn local_key(name: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(name)
}
