//! Every fuzzer is this file, built under the name of its target.

#![no_main]

use std::alloc::System;

use cap::Cap;
use kumpu_fuzz::Target;

const NAME: &str = env!("CARGO_BIN_NAME");

/// Without a sanitizer, libFuzzer sees only the memory that has been touched.
#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, 1 << 30);

fn prepare() {
    // libFuzzer's hook would abort on a panic that the product catches. One that escapes still does.
    drop(std::panic::take_hook());
    if let Some(corpus) = std::env::var_os("KUMPU_CORPUS") {
        let target = Target::named(NAME);
        target.sow(corpus.as_ref()).expect("the corpus is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input| {
    (Target::named(NAME).run)(input);
});
