//! Whether a test may fail by chance, going by what its code calls. Such a test must show more for a verdict.

use std::sync::LazyLock;

use regex::Regex;

use crate::ledger::Entry;
use crate::project::{Memo, Project};

/// Random numbers, clocks and threads.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let random = r"(?:Random|(?i:u?random|rand|shuffle|uuid|faker|secrets))\w*(?:(?:\.|::)\w+)*\(|mt19937";
    let clock = r"(?:[nN]ow|time|time_ns|monotonic|perf_counter|nanoTime|currentTimeMillis|[sS]leep|setTimeout)\(";
    let others = r"new Date\(\)|Thread\w*\(|go func\(|std::thread|getpid\(";
    Regex::new(&format!(r"(?-u:\b|_)(?:{random}|{clock}|{others})|Random\w*[.(]")).expect("a valid pattern")
});

pub fn is_in(code: &str) -> bool {
    CALL.is_match(code)
}

#[derive(Default)]
pub struct SharedCode(Memo<String, bool>);

impl SharedCode {
    /// Whether it is in the fixtures and helpers of a test's file.
    pub fn has_chance(&self, entry: &Entry, project: &Project) -> bool {
        self.0.get(&entry.key.file, || {
            let (text, tests) = (project.text(&entry.key.file).unwrap_or_default(), &entry.outline.tests);
            let is_shared = |at: usize| !tests.iter().any(|test| (test.span.start()..test.span.end()).contains(&at));
            CALL.find_iter(&text).any(|call| is_shared(call.start()))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn calls_count_and_imports_and_longer_words_do_not() {
        let calls = ["random.choice(a)", "Math.random()", "rand.Intn(2)", "ThreadLocalRandom.current()", "time.Now()"];
        assert_eq!(calls.map(super::is_in), [true; 5]);
        assert_eq!(["import random", "\"math/rand\"", "operand(1)", "know(it)"].map(super::is_in), [false; 4]);
    }
}
