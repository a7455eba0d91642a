//! The source around a failure. Only the project's own files are read, whatever a trace names.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::contract::Section;
use utf_model::LineMark;
use utf_runner::{Failure, shortened};

use crate::ledger::{Entry, Ledger};
use crate::project::Memo;

const LINES_EACH_SIDE: usize = 3;
const LINE_BYTES: usize = 160;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SourceContext {
    pub test_file: String,
    /// Where in that file it failed, or else where the test stands.
    pub test_line: u32,
    /// Where it was thrown, if that is in another of the project's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<u32>,
    /// Around `test_line`, as it was at the time of the run.
    pub code_snippet: String,
}

pub(super) struct Sources<'a> {
    ledger: &'a Ledger,
    files: OnceLock<Vec<String>>,
    texts: Memo<String, Option<Arc<str>>>,
    resolved: Memo<String, Arc<[String]>>,
}

impl<'a> Sources<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self { ledger, files: OnceLock::new(), texts: Memo::default(), resolved: Memo::default() }
    }

    fn text(&self, file: &str) -> Option<Arc<str>> {
        self.texts.get(file, || self.ledger.project.text(file).ok())
    }

    /// Nothing if the file has changed since the test was read from it.
    fn text_of(&self, entry: &Entry) -> Option<Arc<str>> {
        self.text(&entry.key.file).filter(|text| utf_engine::hash_text(text) == entry.outline.text_hash)
    }

    pub fn section(&self, entry: &Entry, section: Section) -> Option<String> {
        let text = self.text_of(entry)?;
        let block = entry.test().contract.as_ref()?.block(&text)?;
        let words: Vec<&str> = block.value(section).split_whitespace().collect();
        Some(words.join(" ")).filter(|value| !value.is_empty())
    }

    /// The project's files that a path in a trace may mean. Go and Java give only the end of one.
    fn resolve(&self, written: &str) -> Arc<[String]> {
        self.resolved.get(written, || {
            let project = &self.ledger.project;
            let files = self.files.get_or_init(|| project.list(std::slice::from_ref(&project.root)).files);
            let path = Path::new(written);
            let whole = path.is_absolute().then(|| project.name_of(path));
            let end = written.replace('\\', "/");
            let end = end.trim_start_matches("../").trim_start_matches("./");
            let fits = |file: &&String| whole.as_ref().map_or_else(|| Path::new(file).ends_with(end), |it| it == *file);
            files.iter().filter(fits).cloned().collect()
        })
    }

    /// The innermost line of the test itself that the failure passed through.
    pub fn failed_at(&self, failure: &Failure, entry: &Entry) -> Option<LineMark> {
        let text = self.text_of(entry)?;
        let mut frames = failure.frames.iter().filter(|(path, _)| self.resolve(path).contains(&entry.key.file));
        frames.find_map(|(_, line)| LineMark::of(&text, entry.test().span, *line))
    }

    /// `file` is the one that the case ran from, and `folder` its runner's.
    pub fn context(
        &self,
        failure: &Failure,
        file: Option<&str>,
        entry: Option<&Entry>,
        folder: &str,
    ) -> Option<SourceContext> {
        let is_tests = |other: &str| Some(other) == file || entry.is_some_and(|entry| entry.key.file == other);
        let places = failure.frames.iter().filter_map(|(path, line)| {
            let files = self.resolve(path);
            let inside: Vec<&String> = files.iter().filter(|file| Path::new(file).starts_with(folder)).collect();
            let only =
                inside.first().copied().filter(|_| inside.len() == 1).or(files.first().filter(|_| files.len() == 1));
            Some((files.iter().find(|file| is_tests(file)).or(only)?.clone(), *line))
        });
        let places: Vec<(String, u32)> = places.collect();
        let declared = || entry.map(|entry| (entry.key.file.clone(), entry.line()));
        let in_test = places.iter().find(|(file, _)| is_tests(file)).cloned();
        let (test_file, test_line) = in_test.or_else(declared).or_else(|| places.first().cloned())?;
        let (source_file, source_line) = places.into_iter().next().filter(|(file, _)| *file != test_file).unzip();
        let code_snippet = snippet(&self.text(&test_file)?, test_line as usize);
        Some(SourceContext { test_file, test_line, source_file, source_line, code_snippet })
    }
}

fn snippet(text: &str, line: usize) -> String {
    let (first, last) = (line.saturating_sub(LINES_EACH_SIDE).max(1), line + LINES_EACH_SIDE);
    let code = textwrap::dedent(&text.lines().take(last).skip(first - 1).collect::<Vec<_>>().join("\n"));
    let lines = (first..).zip(code.split('\n')).map(|(number, code)| {
        let (mark, width) = (if number == line { '>' } else { '|' }, last.ilog10() as usize + 1);
        format!("{number:width$}{mark}{}", shortened(code.trim_end(), LINE_BYTES))
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_has_seven_lines_and_marks_the_one_that_failed() {
        assert_eq!(snippet("a\nb\nc\nd\ne\nf\ng\nh\ni\n", 5), "2|b\n3|c\n4|d\n5>e\n6|f\n7|g\n8|h");
    }
}
