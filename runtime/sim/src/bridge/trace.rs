//! Finds the line of a bad write, by running the tick again one instruction at a time.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{Lua, ffi};

use super::Bridge;
use super::read::Reader;
use super::stack::{Stack, with_stack};
use crate::{EntityId, PlayerId};

/// A declared field, by its place in its record.
#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Match(usize),
    Player(PlayerId, usize),
    Entity(EntityId, usize),
}

type Place = (String, u32);

struct Trace {
    bridge: Rc<Bridge>,
    spot: Spot,
    /// The line that is running, and the one after which the field last turned bad.
    running: Option<Place>,
    culprit: Option<Place>,
    /// The write has been undone, and later lines are not to blame.
    is_over: bool,
}

thread_local! {
    static TRACE: RefCell<Option<Trace>> = const { RefCell::new(None) };
}

impl Bridge {
    /// The line in `scripts` that leaves a bad value at `spot`.
    pub fn trace(self: &Rc<Self>, lua: &Lua, spot: Spot, scripts: impl FnOnce()) -> Option<Place> {
        let single_step = |on: bool| {
            // SAFETY: mlua leaves this callback alone.
            with_stack::<()>(lua, (), |stack| unsafe {
                (*ffi::lua_callbacks(stack.raw())).debugstep = Some(step);
                ffi::lua_singlestep(stack.raw(), on.into());
            })
        };
        single_step(true).ok()?;
        TRACE.set(Some(Trace {
            bridge: self.clone(),
            spot,
            running: None,
            culprit: None,
            is_over: false,
        }));
        scripts();
        let trace = TRACE.take()?;
        single_step(false).ok()?;
        trace.culprit.or(trace.running.filter(|_| trace.is_over))
    }

    fn is_bad(&self, spot: Spot) -> Option<bool> {
        self.read(|state| {
            let (ty, table, before, at) = match spot {
                Spot::Match(at) => {
                    (&state.schema.state, self.fields.borrow().as_ref()?.table, &state.fields, at)
                }
                Spot::Player(id, at) => {
                    (&state.schema.player, self.roster.table(id)?, &state.player(id)?.fields, at)
                }
                Spot::Entity(id, at) => {
                    let script = state.entities.get(id)?.script.as_ref()?;
                    (
                        &script.behaviour.state,
                        self.entities.get(id)?.state_table()?,
                        &script.state,
                        at,
                    )
                }
            };
            let (field, shape) = (ty.fields().get(at)?, self.metatables.known(ty)?);
            let mut notes = self.notes.borrow_mut();
            notes.begin();
            let mut reader = Reader::new(self, state, &mut notes);
            Some(reader.read(&field.ty, table.get(shape.keys[at]), &before.items()[at]).is_err())
        })
    }
}

pub(super) fn before_settling() {
    TRACE.with_borrow_mut(|trace| {
        if let Some(trace) = trace {
            trace.is_over |= trace.bridge.is_bad(trace.spot) == Some(true);
        }
    });
}

unsafe extern "C-unwind" fn step(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Luau calls this between two instructions of a protected call.
    let stack = unsafe { Stack::new(state) };
    TRACE.with_borrow_mut(|trace| {
        let (Some(trace), here @ Some(_)) = (trace, stack.place(0)) else { return };
        if here != trace.running && !trace.is_over {
            let before = std::mem::replace(&mut trace.running, here);
            let bad = trace.bridge.is_bad(trace.spot) == Some(true);
            trace.culprit = trace.culprit.take().or(before).filter(|_| bad);
        }
    });
}
