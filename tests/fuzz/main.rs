//! Fuzzes the target that `FUZZ_TARGET` names. A panic does not end the run: the shortest input that reaches each
//! place is kept in `FUZZ_FAULTS`, so that one fault hides no other.

#![no_main]

mod targets;

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use libfuzzer_sys::{Corpus, fuzz_target};

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set");
    targets::ALL.into_iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a target").1
});
/// A file's name for the place of the last panic, and its message.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn remember(panic: &panic::PanicHookInfo<'_>) {
    let place = panic.location().map(|place| {
        let last_parts: Vec<&str> = place.file().rsplit('/').take(2).collect();
        format!("{}-{}", last_parts.into_iter().rev().collect::<Vec<_>>().join("-"), place.line())
    });
    *LAST_PANIC.lock().unwrap() = (place.unwrap_or_default(), panic.to_string());
}

fn keep(input: &[u8]) {
    let (place, message) = LAST_PANIC.lock().unwrap().clone();
    let folder = PathBuf::from(env::var_os("FUZZ_FAULTS").expect("FUZZ_FAULTS is set"));
    let path = folder.join(&place);
    if !fs::metadata(&path).is_ok_and(|kept| kept.len() <= input.len() as u64) {
        fs::write(path, input).unwrap();
        fs::write(folder.join(format!("{place}.message")), message).unwrap();
    }
}

fuzz_target!(
    init: {
        LazyLock::force(&TARGET);
        panic::set_hook(Box::new(remember));
    },
    |input: &[u8]| -> Corpus {
        if panic::catch_unwind(|| TARGET(&String::from_utf8_lossy(input))).is_ok() {
            return Corpus::Keep;
        }
        keep(input);
        Corpus::Reject
    }
);
