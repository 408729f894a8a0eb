//! `math.random` for rules, on a generator whose state a checkpoint can hold.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use mlua::{Lua, Table, Value};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::args::arg;
use crate::fail;

pub(crate) struct Dice {
    /// Never leaves the host.
    pub secret: RefCell<Pcg64>,
    /// While predicted code runs: its seed, and its generator once it has drawn.
    seed: Cell<Option<u64>>,
    open: RefCell<Option<Pcg64>>,
}

impl Dice {
    pub fn new() -> Rc<Self> {
        let secret = RefCell::new(Pcg64::seed_from_u64(0));
        Rc::new(Self { secret, seed: Cell::new(None), open: RefCell::new(None) })
    }

    /// Runs `script` with numbers that depend on `occasion` alone, so that a guest gets the same.
    pub fn predictable<R>(&self, occasion: (u32, u64, u32), script: impl FnOnce() -> R) -> R {
        self.secretly(|| {
            self.turn_to(occasion);
            script()
        })
    }

    /// Within [`Dice::predictable`], goes on to another occasion.
    pub fn turn_to(&self, occasion: (u32, u64, u32)) {
        self.seed.set(Some(rustc_hash::FxBuildHasher.hash_one(occasion)));
        self.open.take();
    }

    /// Runs `script` with the host's own numbers, even in the middle of predicted code.
    pub fn secretly<R>(&self, script: impl FnOnce() -> R) -> R {
        let (seed, open) = (self.seed.take(), self.open.take());
        let result = script();
        self.seed.set(seed);
        self.open.replace(open);
        result
    }

    pub fn is_predictable(&self) -> bool {
        self.seed.get().is_some()
    }

    fn with<R>(&self, draw: impl FnOnce(&mut Pcg64) -> R) -> R {
        match self.seed.get() {
            Some(seed) => {
                draw(self.open.borrow_mut().get_or_insert_with(|| Pcg64::seed_from_u64(seed)))
            }
            None => draw(&mut self.secret.borrow_mut()),
        }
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
