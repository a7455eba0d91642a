//! The functions and error paths of a file that no test ran.

use std::path::Path;

use line_index::LineIndex;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::source::{ErrorPath, Module, Symbol};
use utf_engine::{Dialect, Language, position};
use utf_runner::coverage::{FileCoverage, Format};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Uncovered {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// What an error path raises or returns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What leads to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
}

/// The functions, and the error paths in functions that did run. What the report cannot tell is left out.
pub fn uncovered(file: &str, text: &str, coverage: &FileCoverage) -> (Vec<Uncovered>, Vec<Uncovered>) {
    let (mut functions, mut errors) = (Vec::new(), Vec::new());
    let Some(module) = Dialect::of_path(Path::new(file)).and_then(|dialect| Module::read(dialect, text).ok()) else {
        return (functions, errors);
    };
    let lines = LineIndex::new(text);
    for symbol in &module.symbols {
        let at = |line| Uncovered { file: file.to_owned(), line, function: symbol.title(), error: None, condition: None };
        let [first, last] = [symbol.body.start, symbol.body.end].map(|offset| position(&lines, offset).0);
        if never_ran(symbol, (first, last), module.language, coverage) {
            functions.push(at(symbol.line));
            continue;
        }
        errors.extend(symbol.errors.iter().filter(|error| is_untaken(error, coverage)).map(|error| Uncovered {
            error: Some(error.title().to_owned()),
            condition: error.condition.as_deref().map(utf_engine::words::excerpt),
            ..at(error.line)
        }));
    }
    (functions, errors)
}

fn never_ran(symbol: &Symbol, (first, last): (u32, u32), language: Language, coverage: &FileCoverage) -> bool {
    // The line of `const total = () => ...` runs when the file is loaded, so the report's own word comes first.
    let own = coverage.functions.range(symbol.line.min(first)..=first).next();
    if let Some((_, ran)) = own.filter(|_| language.is_script()) {
        return !ran.contains(&true);
    }
    let is_loaded_with_file = language.is_script() && first < last;
    let body = coverage.lines.range(first + u32::from(is_loaded_with_file)..=last.max(first));
    body.clone().next().is_some() && body.into_iter().all(|(_, ran)| !ran)
}

/// On a line that it shares with its condition, only a report of statements tells.
fn is_untaken(error: &ErrorPath, coverage: &FileCoverage) -> bool {
    let last_statement = coverage.statements.get(&error.line).filter(|_| coverage.format == Format::Istanbul);
    coverage.lines.get(&error.line) == Some(&false) || last_statement.is_some_and(|ran| ran[..] == [true, false])
}
