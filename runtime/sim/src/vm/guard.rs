//! Runs scripts within their limits, and collects what they print and get wrong.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use kumpu_pack::Problem;
use mlua::{Function, InterruptHandle, Lua, VmState};
use rustc_hash::FxHashSet;

use super::{Output, caller, errors, fail, place, watchdog};
use crate::limits;

/// How long a handler may run. It is counted in the watchdog's visits, so that a machine that
/// sleeps or is starved in the middle of a handler does not count against it.
const TIME: Duration = Duration::from_millis(400);
const VISITS: u32 = (TIME.as_millis() / watchdog::PERIOD.as_millis()) as u32;
/// The same for all handlers of one tick together, or for the events of one frame.
const ROUND: Duration = Duration::from_secs(2);
const ROUND_VISITS: u32 = (ROUND.as_millis() / watchdog::PERIOD.as_millis()) as u32;
/// Slow library calls can keep visits away. After a few, the clock decides.
const FEW_VISITS: u32 = 3;
const LONGEST: Duration = Duration::from_secs(3);
/// Prints that wait to be taken, and different errors in one version.
const MAX_OUTPUT: usize = 1_000;

#[derive(Default)]
pub(crate) struct Guard {
    interrupt: RefCell<Option<watchdog::Watched>>,
    depth: Cell<u32>,
    visits: Cell<u32>,
    first_visit: Cell<Option<Instant>>,
    /// Visits in the round that is running, if one is.
    round: Cell<Option<u32>>,
    /// The least memory in use since `make_room` last collected.
    kept: Cell<usize>,
    off: RefCell<Vec<Function>>,
    output: RefCell<Vec<Output>>,
    shown: RefCell<FxHashSet<(String, Option<u32>, String)>>,
    errors: RefCell<Vec<Problem>>,
    /// The last read of a field that was never declared: a likely cause of an error on its line.
    pub miss: RefCell<Option<Problem>>,
}

pub(crate) struct Failure {
    error: Box<mlua::Error>,
    /// Whether it ran out of time or memory.
    spent: bool,
    miss: Option<Problem>,
}

impl Failure {
    pub fn at(self, fallback: (String, Option<u32>)) -> Problem {
        let mut problem = errors::problem(&self.error, fallback);
        let here = |miss: &Problem| miss.file == problem.file && miss.line == problem.line;
        if let Some(miss) = self.miss.filter(|miss| here(miss) && problem.message.contains("nil")) {
            problem.message = format!("{} ({})", miss.message, problem.message);
        }
        problem
    }
}

impl Guard {
    pub fn install(lua: &Lua) -> Rc<Self> {
        let guard = Rc::new(Self::default());
        let visited = guard.clone();
        let handle: InterruptHandle = lua.set_interrupt_oneshot(move |lua| visited.visit(lua));
        *guard.interrupt.borrow_mut() = Some(watchdog::Watched::new(handle));
        lua.set_app_data(guard.clone());
        guard
    }

    pub fn of(lua: &Lua) -> Rc<Self> {
        lua.app_data_ref::<Rc<Self>>().expect("every VM has a guard").clone()
    }

    fn visit(&self, lua: &Lua) -> mlua::Result<VmState> {
        if self.depth.get() == 0 {
            return Ok(VmState::Continue);
        }
        watchdog::keep_awake();
        let since = self.first_visit.get().unwrap_or_else(Instant::now);
        self.first_visit.set(Some(since));
        let overdue = self.visits.get() >= FEW_VISITS && since.elapsed() > LONGEST;
        // One that is being stopped is visited at every step on its way out.
        self.round
            .set(self.round.get().map(|visits| visits + u32::from(self.visits.get() < VISITS)));
        self.visits.set(if overdue || self.is_round_over() {
            VISITS
        } else {
            VISITS.min(self.visits.get() + 1)
        });
        if self.visits.get() < VISITS {
            return Ok(VmState::Continue);
        }
        // `pcall` can catch this, so it is raised again until control is back with us.
        self.arm();
        let (file, line) = caller(lua);
        let place = line.map(|line| format!("{file}:{line}: ")).unwrap_or_default();
        if self.is_round_over() {
            let limit = ROUND.as_secs();
            return fail(format!(
                "{place}stopped, since the handlers of one tick ran for {limit} s in all. The rest were left out."
            ));
        }
        fail(format!(
            "{place}stopped after running for {} ms. Does a loop never end?",
            TIME.as_millis()
        ))
    }

    /// Runs handlers that share a limit of time. `spent` carries their count from call to call.
    pub fn round<R>(&self, spent: &Cell<u32>, handlers: impl FnOnce() -> R) -> R {
        let outer = self.round.replace(Some(spent.get()));
        let result = handlers();
        spent.set(self.round.replace(outer).unwrap_or_default());
        result
    }

    fn is_round_over(&self) -> bool {
        self.round.get() >= Some(ROUND_VISITS)
    }

    fn arm(&self) {
        self.interrupt.borrow().iter().for_each(|watched| watched.arm());
    }

    /// Runs `script` within the limits. A handler that another one sets off has time of its own.
    pub fn attempt<R>(
        &self,
        lua: &Lua,
        script: impl FnOnce() -> mlua::Result<R>,
    ) -> Result<R, Failure> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let (visits, first_visit) = (self.visits.take(), self.first_visit.take());
        // The limit is lifted in between, so that our own tables fit however full the VM is.
        let limit = |bytes| depth == 0 && lua.set_memory_limit(bytes).is_ok();
        watchdog::keep_awake();
        if depth == 0 {
            self.make_room(lua);
        }
        limit(limits::MEMORY);
        let result = errors::contain(script).unwrap_or_else(fail);
        limit(0);
        let late = self.visits.get() >= VISITS && result.is_err();
        self.depth.set(depth);
        self.first_visit.set(first_visit);
        self.visits.set(if late { visits } else { visits + self.visits.get() });
        if depth > 0 && self.visits.get() >= VISITS {
            self.arm();
        }
        result.map_err(|error| {
            let full = errors::is_out_of_memory(&error);
            if full {
                let _ = lua.gc_collect();
            }
            Failure { error: Box::new(error), spent: late || full, miss: self.miss.take() }
        })
    }

    /// Luau does not collect before it gives up on an allocation, and its collector falls behind
    /// large ones. The garbage of earlier handlers should not count against this one.
    fn make_room(&self, lua: &Lua) {
        let (used, kept) = (lua.used_memory(), self.kept.get());
        if used > (limits::MEMORY / 2).max(kept + limits::MEMORY / 8) {
            let _ = lua.gc_collect();
            self.kept.set(lua.used_memory());
        } else if used < kept {
            self.kept.set(used);
        }
    }

    /// As [`Guard::attempt`], for a `script` that runs `handler`.
    pub fn handle<R>(
        &self,
        lua: &Lua,
        handler: &Function,
        script: impl FnOnce() -> mlua::Result<R>,
    ) -> Option<R> {
        if self.is_off(handler) {
            return None;
        }
        let failure = match self.attempt(lua, script) {
            Ok(result) => return Some(result),
            Err(failure) => failure,
        };
        let spent = failure.spent;
        let mut problem = failure.at(place(handler));
        if spent {
            self.off.borrow_mut().push(handler.clone());
            problem.message += " This handler is off until the next save.";
        }
        self.report(problem);
        None
    }

    pub fn is_off(&self, handler: &Function) -> bool {
        self.is_round_over() || self.off.borrow().contains(handler)
    }

    pub fn print(&self, text: String, (file, line): (String, Option<u32>)) {
        let mut output = self.output.borrow_mut();
        let text = match output.len() {
            ..MAX_OUTPUT => text,
            MAX_OUTPUT => format!("(over {MAX_OUTPUT} prints at once: the rest are left out)"),
            _ => return,
        };
        output.push(Output::Print { text, file, line });
    }

    /// Whether it is new. One line is one error, whatever numbers and strings its message holds.
    pub fn is_new(&self, problem: &Problem) -> bool {
        let shown = self.shown.borrow();
        shown.len() < MAX_OUTPUT && !shown.contains(&identity(problem))
    }

    pub fn report(&self, problem: Problem) {
        if self.is_new(&problem) {
            self.silence(&problem);
            self.errors.borrow_mut().push(problem.clone());
            self.output.borrow_mut().push(Output::Error(problem));
        }
    }

    pub fn silence(&self, problem: &Problem) {
        self.shown.borrow_mut().insert(identity(problem));
    }

    /// Whether the version `before` had the same error, on whatever line an edit has moved it to. If
    /// so, this version has had it too, should another come before it has run.
    pub fn inherit(&self, before: &Guard, problem: &Problem) -> bool {
        let same = |had: &Problem| had.file == problem.file && gist(had) == gist(problem);
        let is_old = before.errors.borrow().iter().any(same);
        self.errors.borrow_mut().extend(is_old.then(|| problem.clone()));
        is_old
    }

    pub fn take_output(&self) -> Vec<Output> {
        self.output.take()
    }

    /// Runs `work` and drops what it prints.
    pub fn quietly<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.output.take();
        let result = work();
        let during = self.output.replace(before);
        self.output
            .borrow_mut()
            .extend(during.into_iter().filter(|o| matches!(o, Output::Error(_))));
        result
    }
}

fn identity(problem: &Problem) -> (String, Option<u32>, String) {
    (problem.file.clone(), problem.line, gist(problem))
}

/// A message less the values in it.
fn gist(problem: &Problem) -> String {
    let cause = problem.message.split(", got ").next().unwrap_or_default();
    let cause = cause.split(": 0x").next().unwrap_or_default();
    cause.chars().filter(|c| !c.is_ascii_digit() && !matches!(c, '.' | '-')).collect()
}

/// Gives the running script its whole time again, for a test that has just played a match.
pub fn restart_clock(lua: &Lua) {
    let guard = Guard::of(lua);
    guard.visits.set(0);
    guard.first_visit.set(None);
}
