//! The inputs with which fuzzing once found a fault, under the same invariants. This also keeps its targets compiling.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use crate::sandbox::Sandbox;

#[test]
fn what_fuzzing_found_stays_mended() {
    let kept = Sandbox::copy_of("fuzz/regressions");
    for file in kept.files() {
        let target = targets::ALL.into_iter().find(|(name, _)| file.starts_with(&format!("{name}/")));
        let (_, read) = target.unwrap_or_else(|| panic!("{file} is in no target's folder"));
        let input = String::from_utf8_lossy(&std::fs::read(kept.root.join(&file)).unwrap()).into_owned();
        assert!(std::panic::catch_unwind(|| read(&input)).is_ok(), "{file} fails again");
    }
}
