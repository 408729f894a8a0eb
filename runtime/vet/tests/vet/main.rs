//! Each limit, just under, just over and at ten times. That what passes is safe for Fyrox is tested
//! in `kumpu-scene`.

mod games;
mod models;
mod pictures;
mod scenes;
mod sounds;
mod svgs;

use std::alloc::System;

use cap::Cap;
use kumpu_pack::Problem;

/// A check that believed a file would end these tests.
#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, 2 << 30);

/// `check` must pass `limit`, and refuse more with those `words`.
#[track_caller]
fn assert_limit(limit: u64, words: &str, check: impl Fn(u64) -> Result<(), Problem>) {
    assert_eq!(check(limit), Ok(()));
    for over in [limit + 1, 10 * limit] {
        assert_refused(check(over), words);
    }
}

#[track_caller]
fn assert_refused(outcome: Result<(), Problem>, words: &str) {
    let problem = outcome.expect_err(words);
    assert!(problem.message.contains(words), "{problem}");
}

fn times(count: u64, item: impl Fn(u64) -> String) -> String {
    (0..count).map(item).collect()
}
