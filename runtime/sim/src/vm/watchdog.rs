//! One thread that interrupts every running VM now and then.
//!
//! A standing interrupt would double the cost of a tight loop. The thread sleeps while no script
//! runs, so an idle menu wakes nothing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use mlua::InterruptHandle;

pub const PERIOD: Duration = Duration::from_millis(20);

static WATCHED: Mutex<Vec<Weak<InterruptHandle>>> = Mutex::new(Vec::new());
static BUSY: AtomicBool = AtomicBool::new(false);
static THREAD: LazyLock<Thread> = LazyLock::new(|| {
    let builder = thread::Builder::new().name("kumpu-watchdog".into());
    builder.spawn(watch).expect("scripts need a watchdog thread").thread().clone()
});

pub struct Watched(Arc<InterruptHandle>);

impl Watched {
    pub fn new(handle: InterruptHandle) -> Self {
        let handle = Arc::new(handle);
        WATCHED.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&handle));
        Self(handle)
    }

    pub fn arm(&self) {
        self.0.arm();
    }
}

/// Asks for one more round of interrupts.
#[inline]
pub fn keep_awake() {
    if !BUSY.load(Relaxed) && !BUSY.swap(true, Relaxed) {
        THREAD.unpark();
    }
}

fn watch() {
    loop {
        thread::sleep(PERIOD);
        // Cleared first: a script that this round interrupts sets it again.
        BUSY.store(false, Relaxed);
        let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
        watched.retain(|handle| handle.upgrade().is_some_and(|handle| handle.arm()));
        drop(watched);
        while !BUSY.load(Relaxed) {
            thread::park();
        }
    }
}
