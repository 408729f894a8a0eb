//! Keeps the fuzzers honest between runs.

use std::{fs, path::Path};

use kumpu_fuzz::{TARGETS, Target};

fn folder(name: &str) -> Vec<fs::DirEntry> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap();
    entries.map(Result::unwrap).collect()
}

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
fn what_the_fuzzers_once_found_does_no_harm() {
    for target in folder("findings") {
        let name = target.file_name().into_string().unwrap();
        for finding in folder(&format!("findings/{name}")) {
            println!("{}", finding.path().display());
            (Target::named(&name).run)(&fs::read(finding.path()).unwrap());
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
