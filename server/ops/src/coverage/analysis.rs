//! What `analyze_coverage` answers.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::Language;
use utf_engine::source::{ErrorPath, Module};
use utf_engine::words::counted;
use utf_scaffold::TestType;

use super::reach::Reach;
use crate::measured::{FileFigures, Totals};
use crate::mutate::KnownMutants;
use crate::style::{FAINT, UNSURE, printable};
use crate::{Exit, Outcome, Page, Paging};

const NOTE: &str =
    "Read from names in the source. Nothing was run, so there is no percentage, and reached does not mean tested.";

#[derive(Serialize, JsonSchema)]
pub struct Analysis {
    pub summary: String,
    pub test_type: &'static str,
    pub total_tests_analyzed: usize,
    /// Public functions, methods and routes that no test names, nor anything that a test names.
    pub uncovered_symbols: Vec<String>,
    /// Those, and each error that no test expects, with their places.
    pub unreached: Vec<Unreached>,
    pub covered_paths: Vec<String>,
    /// What the given contracts say that they leave out.
    pub all_gaps_identified: Vec<String>,
    pub estimated_coverage: Measured,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured: Option<Totals>,
    /// Those that were measured, with the most uncovered lines first.
    pub files: Vec<FileFigures>,
    /// Source with functions that a measurement leaves out.
    pub unmeasured_files: Vec<String>,
    pub thresholds: Thresholds,
    /// Absent until one of the files has been through `mutate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutation: Option<KnownMutants>,
    pub coverage_tools_to_run: Vec<&'static str>,
    pub recommendations: Vec<String>,
    /// Files that could not be read.
    pub errors: Vec<String>,
    pub note: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
    #[serde(skip)]
    is_complete: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Unreached {
    pub file: Option<String>,
    pub line: u32,
    pub symbol: String,
    /// The error or status that no test expects. Null where the symbol itself is not reached.
    pub error: Option<String>,
    pub condition: Option<String>,
    /// A run showed it. Otherwise it is judged by names.
    pub measured: bool,
}

/// Null unless it was measured.
#[derive(Default, Serialize, JsonSchema)]
pub struct Measured {
    pub line_pct: Option<f64>,
    pub branch_pct: Option<f64>,
    pub meets_line_threshold: Option<bool>,
    pub meets_branch_threshold: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Thresholds {
    pub line_coverage_minimum: serde_json::Number,
    pub branch_coverage_minimum: serde_json::Number,
}

impl Unreached {
    /// A symbol itself.
    pub(super) fn at(file: &Option<String>, line: u32, symbol: String, measured: bool) -> Self {
        Self { file: file.clone(), line, symbol, error: None, condition: None, measured }
    }
}

/// An error's line, title and condition.
type Missed = (u32, String, Option<String>);

pub(super) fn missed(error: &ErrorPath) -> Missed {
    (error.line, error.title().to_owned(), error.condition.clone())
}

/// The percentages of lines and of branches to aim for.
pub(crate) fn usual_targets(test_type: TestType) -> (u8, u8) {
    match test_type {
        TestType::Unit => (90, 85),
        TestType::Integration => (75, 65),
        _ => (80, 70),
    }
}

impl Analysis {
    pub(super) fn new(test_type: TestType, languages: &BTreeSet<Language>) -> Self {
        let (line_coverage_minimum, branch_coverage_minimum) = usual_targets(test_type);
        let tool = |language: &Language| match language {
            Language::Python => "pytest --cov --cov-branch",
            Language::TypeScript | Language::JavaScript => "jest --coverage, or vitest run --coverage",
            Language::Java => "mvn test, with the JaCoCo plugin",
            Language::Go => "go test -cover ./...",
            Language::Cpp => "gcovr, after a build with --coverage",
        };
        let mut tools: Vec<&str> = languages.iter().map(tool).collect();
        tools.dedup();
        Self {
            summary: String::new(),
            test_type: test_type.name(),
            total_tests_analyzed: 0,
            uncovered_symbols: Vec::new(),
            unreached: Vec::new(),
            covered_paths: Vec::new(),
            all_gaps_identified: Vec::new(),
            estimated_coverage: Measured::default(),
            thresholds: Thresholds {
                line_coverage_minimum: line_coverage_minimum.into(),
                branch_coverage_minimum: branch_coverage_minimum.into(),
            },
            mutation: None,
            coverage_tools_to_run: tools,
            recommendations: Vec::new(),
            errors: Vec::new(),
            note: NOTE.to_owned(),
            measured: None,
            files: Vec::new(),
            unmeasured_files: Vec::new(),
            pages: BTreeMap::new(),
            is_complete: true,
        }
    }

    pub(super) fn note(&mut self, symbol: Unreached, is_reached: bool, errors: impl Iterator<Item = Missed>) {
        self.unreached.extend((!is_reached).then(|| symbol.clone()));
        let place = |(line, error, condition)| Unreached { line, error: Some(error), condition, ..symbol.clone() };
        self.unreached.extend(errors.map(place));
        if is_reached { &mut self.covered_paths } else { &mut self.uncovered_symbols }.push(symbol.symbol);
    }

    pub(super) fn add_by_names(&mut self, file: &Option<String>, module: &Module, reach: &Reach<'_>) {
        let public = module.symbols.iter().filter(|symbol| symbol.is_public);
        for symbol in public.filter(|symbol| module.routes.iter().all(|route| route.span != symbol.span)) {
            let errors = reach.missed_errors(symbol).into_iter().map(missed);
            self.note(Unreached::at(file, symbol.line, symbol.title(), false), reach.reaches(symbol), errors);
        }
        for route in &module.routes {
            let statuses = route.failures.iter().filter(|status| !reach.expects_status(route, status.code));
            let errors = statuses.map(|it| (route.line, format!("status {}", it.code), it.condition.clone()));
            self.note(Unreached::at(file, route.line, route.title(), false), reach.reaches_route(route), errors);
        }
    }

    pub(super) fn finish(mut self, errors: Vec<String>, paging: Paging) -> Self {
        let (uncovered, total) =
            (self.uncovered_symbols.len(), self.uncovered_symbols.len() + self.covered_paths.len());
        self.summary = match total {
            0 => "There is no public function, method or route to analyse; give paths or source_code.".to_owned(),
            _ => format!(
                "Tests reach {} of {}, and leave {} untried.",
                total - uncovered,
                counted(total, if self.measured.is_some() { "symbol" } else { "public symbol" }),
                counted(self.unreached.len() - uncovered, "error path")
            ),
        };
        self.recommendations.extend(
            (!self.unreached.is_empty()).then(|| {
                "Scaffold tests for what is unreached with generate_tests, or `utf generate FILE`.".to_owned()
            }),
        );
        (self.is_complete, self.errors) = ((total > 0 || !self.files.is_empty()) && errors.is_empty(), errors);
        self.pages = Page::by_list([
            ("uncovered_symbols", paging.cut(&mut self.uncovered_symbols)),
            ("unreached", paging.cut(&mut self.unreached)),
            ("covered_paths", paging.cut(&mut self.covered_paths)),
            ("all_gaps_identified", paging.cut(&mut self.all_gaps_identified)),
            ("files", paging.cut(&mut self.files)),
            ("unmeasured_files", paging.cut(&mut self.unmeasured_files)),
            ("errors", paging.cut(&mut self.errors)),
        ]);
        self
    }
}

impl Outcome for Analysis {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for Unreached { file, line, symbol, error, condition, measured } in &self.unreached {
            let [reaches, expects] = if *measured { ["ran", "met"] } else { ["reaches", "expects"] };
            let when = condition.as_ref().map_or_else(String::new, |condition| format!(" when {condition}"));
            let finding = error.as_ref().map_or_else(
                || format!("no test {reaches} {symbol}"),
                |error| format!("no test {expects} {error} of {symbol}{when}"),
            );
            writeln!(
                out,
                "{FAINT}{}:{line}{FAINT:#} {}",
                printable(file.as_deref().unwrap_or("source")),
                printable(&finding)
            )?;
        }
        self.render_figures(out)?;
        if let Some(known) = &self.mutation {
            known.score.render_survivors(out)?;
            writeln!(out, "{}", known.summary)?;
        }
        self.errors.iter().try_for_each(|error| writeln!(out, "{UNSURE}unread:{UNSURE:#} {}", printable(error)))?;
        writeln!(out, "{}\n{FAINT}{}{FAINT:#}", self.summary, self.note)
    }

    fn exit(&self) -> Exit {
        if self.is_complete { Exit::Done } else { Exit::Incomplete }
    }
}
