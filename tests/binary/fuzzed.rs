//! The invariants of `tests/fuzz`, without the fuzzer.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use crate::sandbox::Sandbox;

fn holds(target: &str, input: &str) -> bool {
    let (_, read) = targets::ALL.into_iter().find(|(name, _)| *name == target).expect("a target of that name");
    std::panic::catch_unwind(|| read(input)).is_ok()
}

#[test]
fn the_invariants_hold_of_the_examples() {
    let examples = Sandbox::copy_of("examples");
    for file in examples.files() {
        let input = format!("{file}\n{}", examples.read(&file));
        for (target, _) in targets::ALL {
            assert!(holds(target, &input), "{target} fails on {file}");
        }
    }
}

#[test]
fn what_fuzzing_found_stays_mended() {
    let kept = Sandbox::copy_of("fuzz/regressions");
    for file in kept.files() {
        let (target, _) = file.split_once('/').expect("a target's folder");
        let input = std::fs::read(kept.root.join(&file)).unwrap();
        assert!(holds(target, &String::from_utf8_lossy(&input)), "{file} fails again");
    }
}
