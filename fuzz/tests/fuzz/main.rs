//! Keeps the fuzzers honest between runs.

mod limits;

use kumpu_fuzz::{TARGETS, Target};

#[test]
fn every_seed_reaches_the_heart_of_its_parser_and_no_input_does_not() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty() && !(target.run)(&[]), "{}", target.name);
        for (at, seed) in seeds.iter().enumerate() {
            assert!((target.run)(seed), "seed {at} of {}", target.name);
        }
    }
}

#[test]
fn every_target_has_a_fuzzer() {
    let listed = include_str!("../../targets/Cargo.toml");
    for Target { name, .. } in TARGETS {
        assert!(listed.contains(&format!("name = \"{name}\"")), "{name}");
    }
}
