//! Files that runners load. Every step in them fails until a person implements it, and users' text stays text.

mod behave;
mod gherkin;
mod pytest;
mod robot;

pub use behave::behave_steps;
pub use gherkin::gherkin;
pub use pytest::pytest;
pub use robot::robot;

use super::Scenario;

struct Step<'a> {
    /// Given, When or Then.
    kind: &'static str,
    /// That, or And.
    keyword: &'static str,
    text: &'a str,
}

impl Scenario {
    fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        [("Given", &self.given), ("When", &self.when), ("Then", &self.then)].into_iter().flat_map(|(kind, texts)| {
            let keywords = std::iter::once(kind).chain(std::iter::repeat("And"));
            texts.iter().zip(keywords).map(move |(text, keyword)| Step { kind, keyword, text })
        })
    }
}

fn python_string(text: &str) -> String {
    utf_scaffold::syntax::string(text, utf_engine::Language::Python)
}

/// The message with which a step fails.
fn unimplemented_step(text: &str) -> String {
    format!("{}: implement this step: {text}", utf_scaffold::HOLE)
}
