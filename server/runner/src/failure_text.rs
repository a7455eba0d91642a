//! Reads the message, the compared values and the places out of what a runner printed of a failure.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Failure, FailureKind, Transcript, shortened, without_colours};

const VALUE_BYTES: usize = 2_000;
const MOST_FRAMES: usize = 100;

fn compiled<const N: usize>(patterns: [&str; N]) -> [Regex; N] {
    patterns.map(|pattern| Regex::new(pattern).expect("a valid pattern"))
}

/// Only wordings that say which value is which.
static COMPARISONS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
    compiled([
        // JUnit 4 and 5.
        r"(?s)expected: ?<(?<expected>.*?)> but was: ?<(?<actual>.*)>",
        // TestNG.
        r"expected \[(?<expected>.*)\] but found \[(?<actual>.*)\]",
        // Jest, Playwright, testify, AssertJ, Hamcrest and gMock.
        r"(?mi)^\s*expected[a-z ]*: +(?<expected>.+)\n\s*(?:received[a-z ]*|actual *|but was|but): +(?<actual>.+)",
        // GoogleTest's `EXPECT_TRUE`.
        r"(?m)^\s*Actual: (?<actual>.+)\nExpected: (?<expected>.+)",
        // GoogleTest's `EXPECT_EQ`, whose documentation puts the expected value last.
        r"these values:\n(?:  .+\n    Which is: |  )(?<actual>.+)\n(?:  .+\n    Which is: |  )(?<expected>.+)",
        // Go's conventions.
        r"(?m)(?:\bgot:?| =) (?<actual>.+?)[,;]? (?:want|wanted|expected):? (?<expected>.+)$",
        r"(?m)\b(?:want|expected):? (?<expected>.+?)[,;]? (?:but )?got:? (?<actual>.+)$",
        // pytest, in a log.
        r"(?m)^(?:E +)?(?:AssertionError: )?assert (?<actual>.+) == (?<expected>.+)$",
    ])
});

static PLACES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    compiled([
        r"at (?:\S*/)?(?<package>(?:[\w$]+\.)*)[\w$]+\.[\w$<>]+\((?<file>\w+\.java):(?<line>\d+)\)",
        r"(?m)(?:^\s*(?:at (?:async )?)?|\()(?:file://)?(?<file>(?:[A-Z]:)?[^\s:()][^:()\n]*\.\w{1,4}):(?<line>\d+)",
    ])
});

impl Failure {
    /// The message is what comes before the stack.
    pub fn of_text(kind: FailureKind, text: &str) -> Self {
        Self { kind, trace: text.to_owned(), ..Self::default() }.completed()
    }

    /// Bounded, without colours, and with what the runner did not give apart taken from its text.
    pub(crate) fn completed(self) -> Self {
        let trace = Transcript::of(&without_colours(&self.trace)).text();
        let message = without_colours(if self.message.is_empty() { &trace } else { &self.message });
        let is_stack = |line: &str| line.starts_with([' ', '\t']) && line.trim_start().starts_with("at ");
        let message: Vec<&str> = message.lines().take_while(|line| !is_stack(line)).collect();
        let message = shortened(message.join("\n").trim(), 4 * VALUE_BYTES);
        let (expected, actual) = match (self.expected, self.actual) {
            (None, None) if self.kind == FailureKind::Assertion => compared(&message).unzip(),
            given => given,
        };
        let [expected, actual] =
            [expected, actual].map(|value| Some(shortened(&without_colours(&value?), VALUE_BYTES)));
        let frames = if self.frames.is_empty() { frames(&trace) } else { self.frames };
        Self { kind: self.kind, message, expected, actual, trace, frames }
    }
}

fn compared(message: &str) -> Option<(String, String)> {
    let found = COMPARISONS.iter().find_map(|pattern| pattern.captures(message))?;
    Some((found["expected"].trim().to_owned(), found["actual"].trim().to_owned()))
}

/// Java gives a file's name alone, so its package supplies the folders.
fn frames(trace: &str) -> Vec<(String, u32)> {
    let places = trace.lines().filter_map(|line| PLACES.iter().find_map(|pattern| pattern.captures(line)));
    let frames = places.filter_map(|place| {
        let folders = place.name("package").map_or_else(String::new, |package| package.as_str().replace('.', "/"));
        Some((folders + &place["file"], place["line"].parse().ok()?))
    });
    frames.take(MOST_FRAMES).collect()
}
