//! `math.random` for rules, on a generator whose state a checkpoint can hold.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kumpu_pack::Hash;
use mlua::{Lua, Table, Value};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Serialize;

use super::args::arg;
use crate::{PlayerId, State, Tick, fail};

pub(crate) struct Dice {
    /// Never leaves the host.
    pub secret: RefCell<Pcg64>,
    /// While predicted code runs: all that its numbers depend on, and its generator once it has drawn.
    occasion: Cell<Option<(u32, Tick, Stream)>>,
    open: RefCell<Option<Pcg64>>,
}

/// Whose numbers they are within a tick. An entity goes by its [`crate::Entity::key`].
#[derive(Clone, Copy, Serialize)]
pub(crate) enum Stream {
    Loading,
    Control(PlayerId),
    Tick(u64),
    Handler(u64),
}

impl Dice {
    pub fn new() -> Rc<Self> {
        let secret = RefCell::new(Pcg64::seed_from_u64(0));
        Rc::new(Self { secret, occasion: Cell::new(None), open: RefCell::new(None) })
    }

    /// Runs `script` with the host's own numbers until it turns to others. Any predicted code that
    /// it runs in the middle of goes on with its own afterwards.
    pub fn apart<R>(&self, script: impl FnOnce() -> R) -> R {
        let (occasion, open) = (self.occasion.take(), self.open.take());
        let result = script();
        self.occasion.set(occasion);
        self.open.replace(open);
        result
    }

    /// Within [`Dice::apart`], goes on with numbers that every peer can work out.
    pub fn turn_to(&self, state: &State, stream: Stream) {
        self.occasion.set(Some((state.salt, state.tick, stream)));
        self.open.take();
    }

    /// A script must load to the same result, whenever a peer first needs it.
    pub fn while_loading<R>(&self, script: impl FnOnce() -> R) -> R {
        self.apart(|| {
            self.occasion.set(Some((0, Tick(0), Stream::Loading)));
            script()
        })
    }

    pub fn is_predictable(&self) -> bool {
        self.occasion.get().is_some()
    }

    fn with<R>(&self, draw: impl FnOnce(&mut Pcg64) -> R) -> R {
        let Some(occasion) = self.occasion.get() else {
            return draw(&mut self.secret.borrow_mut());
        };
        let seeded = || {
            let mut room = [0; 32];
            Pcg64::from_seed(Hash::of(postcard::to_slice(&occasion, &mut room).expect("it fits")).0)
        };
        draw(self.open.borrow_mut().get_or_insert_with(seeded))
    }

    pub fn install(self: &Rc<Self>, lua: &Lua) -> mlua::Result<()> {
        let (math, dice) = (lua.globals().get::<Table>("math")?, self.clone());
        let random = move |_: &Lua, (first, second): (Value, Value)| {
            let bound = |value| arg::<Option<f64>>(value, "math.random");
            let (low, high) = match (bound(first)?, bound(second)?) {
                (None, _) => return Ok(dice.with(|rng| rng.random::<f64>())),
                (Some(high), None) => (1, high as i64),
                (Some(low), Some(high)) => (low as i64, high as i64),
            };
            if low > high {
                return fail(format!("math.random: there is no whole number from {low} to {high}"));
            }
            Ok(dice.with(|rng| rng.random_range(low..=high)) as f64)
        };
        math.set("random", lua.create_function(random)?)?;
        let dice = self.clone();
        let reseed = move |_: &Lua, seed: f64| {
            dice.with(|rng| *rng = Pcg64::seed_from_u64(seed.to_bits()));
            Ok(())
        };
        math.set("randomseed", lua.create_function(reseed)?)
    }
}
