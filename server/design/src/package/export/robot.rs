//! A Robot Framework suite, with a keyword for each step.

use rustc_hash::FxHashMap;
use utf_engine::words::is_any_of;

use super::unimplemented_step;
use crate::package::Scenario;

pub fn robot(title: &str, scenarios: &[Scenario]) -> String {
    let mut suite =
        format!("*** Settings ***\nDocumentation    Test package: {}\n\n\n*** Test Cases ***", escaped(title));
    let mut keywords = Keywords::default();
    for scenario in scenarios {
        // A tag of this name would stand for no tag.
        let tags: Vec<&str> = scenario.tags.iter().map(String::as_str).filter(|tag| *tag != "none").collect();
        suite += &format!("\n{}\n    [Tags]    {}\n", escaped(&scenario.name), tags.join("    "));
        suite.extend(scenario.steps().map(|step| format!("    {} {}\n", step.keyword, keywords.name_of(step.text))));
    }
    suite + "\n\n*** Keywords ***" + &keywords.definitions
}

#[derive(Default)]
struct Keywords<'a> {
    by_text: FxHashMap<&'a str, String>,
    /// How many texts came to each name, as Robot compares names.
    uses: FxHashMap<String, usize>,
    definitions: String,
}

impl<'a> Keywords<'a> {
    /// A name cannot be escaped, so it keeps only the step's words, and its message has the whole text.
    fn name_of(&mut self, text: &'a str) -> &str {
        self.by_text.entry(text).or_insert_with(|| {
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
            let mut words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            if words.first().is_none_or(|first| is_any_of(first, &["given", "when", "then", "and", "but"])) {
                words.insert(0, "step");
            }
            let uses = self.uses.entry(words.concat().to_lowercase().to_uppercase()).or_default();
            *uses += 1;
            let name = if *uses == 1 { words.join(" ") } else { format!("{} ({uses})", words.join(" ")) };
            // By its full name, since a step may be called "fail".
            self.definitions += &format!("\n{name}\n    BuiltIn.Fail    {}\n", escaped(&unimplemented_step(text)));
            name
        })
    }
}

/// Robot expands `${...}` and its kin almost anywhere, and runs Python in `${{...}}`.
fn escaped(text: &str) -> String {
    ["\\", "${", "@{", "&{", "%{", "*{"]
        .iter()
        .fold(text.to_owned(), |text, mark| text.replace(mark, &format!("\\{mark}")))
}
