//! What a generation gives back.

mod matrix;
mod render;
mod scaffolds;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::Requirement;
use utf_scaffold::{Framework, HOLE, Suite, TestType};

use crate::detect::Detection;
use crate::style::printable;
use crate::validate::{SuiteResult, TestResult};
use crate::{Context, Exit, Page, Paging};
use matrix::{Matrix, Row};
use scaffolds::{BlockedTest, ReadyTest, Scaffolds};

/// A paged result keeps to about this size, which clients accept, or to more where the limit is high.
const USUAL_BYTES: usize = 60_000;
const BYTES_PER_ITEM: usize = 2_400;

/// The tests for one source file.
pub(super) struct Generated {
    pub source: Option<String>,
    /// From the project root.
    pub path: String,
    pub suite: Suite,
    pub verdicts: Vec<TestResult>,
    pub detection: Detection,
    pub framework: Framework,
    pub is_written: bool,
    pub is_refused: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Generation {
    pub all_tests_valid: bool,
    /// Some test is blocked.
    pub blocked: bool,
    pub total_tests_generated: usize,
    /// Those that need nothing more. None has been run.
    pub passing_tests_count: usize,
    pub blocked_tests_count: usize,
    pub blocked_count: usize,
    pub next_steps: String,
    /// Where suite_code belongs. Null if it holds several files, each after a comment with its path.
    pub suggested_path: Option<String>,
    pub suite_code: String,
    pub files: Vec<TestFile>,
    pub blocked_tests: Vec<BlockedTest>,
    /// Those that are not blocked.
    pub tests: Vec<ReadyTest>,
    pub traceability_matrix: Vec<Row>,
    pub coverage_summary: Summary,
    pub suite_validation: SuiteResult,
    pub suite_contract_score: f64,
    pub gaps: Vec<String>,
    pub recommendations: Vec<String>,
    /// Files that could not be read or written.
    pub validation_errors: Vec<String>,
    pub detected_language: &'static str,
    pub detected_framework: &'static str,
    pub detection_confidence: f64,
    /// Always null: generation writes no report.
    pub report_path: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
    #[serde(skip)]
    exit: Exit,
}

#[derive(Serialize, JsonSchema)]
pub struct TestFile {
    pub path: String,
    pub source: Option<String>,
    pub tests: usize,
    pub blocked: usize,
    pub written: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    pub test_type: &'static str,
    pub tests_generated: usize,
    pub tests_blocked: usize,
    pub requirements_covered: usize,
    pub requirements_not_covered: usize,
    pub line_coverage_target: u8,
    pub branch_coverage_target: u8,
    pub risk_level: &'static str,
    pub language: &'static str,
    pub framework: &'static str,
}

impl Generation {
    /// `promised` are the requirements that were given, each of which has a row even if no test cites it.
    pub(super) fn of(
        context: &Context<'_>,
        test_type: TestType,
        generated: Vec<Generated>,
        promised: &[Requirement],
        mut gaps: Vec<String>,
        mut errors: Vec<String>,
        paging: Paging,
    ) -> Self {
        let (mut scaffolds, mut matrix, mut files) = (Scaffolds::default(), Matrix::promising(promised), Vec::new());
        for file in &generated {
            let (path, blocked_before) = (context.shown(&file.path), scaffolds.blocked.len());
            scaffolds.add(file, &path, &mut matrix);
            let (tests, blocked) = (file.suite.tests.len(), scaffolds.blocked.len() - blocked_before);
            files.push(TestFile { path, source: file.source.clone(), tests, blocked, written: file.is_written });
        }
        let unlinked =
            |id| format!("No test is linked to {id}: cite it in the comment of the function that serves it.");
        gaps.extend(matrix.uncovered().map(unlinked));
        let Scaffolds { ready: mut tests, blocked: mut blocked_tests, results } = scaffolds;
        let (ready, blocked, total) = (tests.len(), blocked_tests.len(), results.len());
        let (uncovered, mut rows) = (matrix.uncovered().count(), matrix.rows);
        let violations = (total == 0).then(|| "no test was generated".to_owned());
        let suite_validation = SuiteResult::of(results, violations.into_iter().collect(), total > 0, paging);
        let first = generated.first();
        let (language, framework) =
            first.map_or(("unknown", "unknown"), |file| (file.detection.language, file.framework.name()));
        let (line_coverage_target, branch_coverage_target) = crate::coverage::usual_targets(test_type);
        let recommendations = recommendations(&generated);
        let exit = match () {
            _ if generated.iter().any(|file| file.is_refused) => Exit::Refused,
            _ if total == 0 || !errors.is_empty() => Exit::Incomplete,
            _ => Exit::Done,
        };
        let coverage_summary = Summary {
            test_type: test_type.name(),
            tests_generated: total,
            tests_blocked: blocked,
            requirements_covered: rows.len() - uncovered,
            requirements_not_covered: uncovered,
            line_coverage_target,
            branch_coverage_target,
            risk_level: if uncovered > 0 || ready == 0 {
                "high"
            } else if blocked > 0 {
                "medium"
            } else {
                "low"
            },
            language,
            framework,
        };
        let suggested_path = files.first().filter(|_| files.len() == 1).map(|file| file.path.clone());
        // A single file is whole on every page of its tests.
        let file_page = if files.len() > 1 { paging.cut(&mut files) } else { None };
        let code = |(file, made): (&TestFile, &Generated)| {
            let marker = made.detection.dialect?.language().comment_marker();
            let heading = if suggested_path.is_some() {
                String::new()
            } else {
                format!("{marker} ==> {} <==\n", printable(&file.path))
            };
            Some(heading + &made.suite.code)
        };
        let on_page = generated.iter().skip(file_page.as_ref().map_or(0, |page| page.offset));
        let mut generation = Self {
            suite_code: files.iter().zip(on_page).filter_map(code).collect::<Vec<_>>().join("\n"),
            pages: Page::by_list([
                ("files", file_page),
                ("tests", paging.cut(&mut tests)),
                ("blocked_tests", paging.cut(&mut blocked_tests)),
                ("traceability_matrix", paging.cut(&mut rows)),
                ("gaps", paging.cut(&mut gaps)),
                ("validation_errors", paging.cut(&mut errors)),
            ]),
            all_tests_valid: suite_validation.suite_passed,
            blocked: blocked > 0,
            total_tests_generated: total,
            passing_tests_count: ready,
            blocked_tests_count: blocked,
            blocked_count: blocked,
            next_steps: match (total, blocked) {
                (0, _) => "Nothing to test was found; the gaps say why.".to_owned(),
                (_, 0) => {
                    "Run the tests. Their expected values are the source's own, so hold them against the requirements."
                        .to_owned()
                }
                _ => format!("Fill each {HOLE} and TODO from the requirements, then check the file and run it."),
            },
            suggested_path,
            files,
            blocked_tests,
            tests,
            traceability_matrix: rows,
            coverage_summary,
            suite_contract_score: suite_validation.average_score,
            suite_validation,
            gaps,
            recommendations,
            validation_errors: errors,
            detected_language: language,
            detected_framework: framework,
            detection_confidence: first.map_or(0.0, |file| file.detection.confidence),
            report_path: None,
            exit,
        };
        paging.limit.into_iter().for_each(|limit| generation.fit(limit, paging.offset));
        generation
    }

    /// Gives up ready tests, since they repeat the code. That stays whole: part of a file would be of no use.
    fn fit(&mut self, limit: usize, offset: usize) {
        let most = limit.saturating_mul(BYTES_PER_ITEM).max(USUAL_BYTES);
        let mut bare = size(&*self) - self.tests.iter().skip(1).map(size).sum::<usize>();
        let fitting = self.tests.iter().skip(1).map(size).take_while(|bytes| {
            bare += bytes;
            bare <= most
        });
        let kept = fitting.count() + 1;
        if kept < self.tests.len() {
            self.tests.truncate(kept);
            self.pages
                .insert("tests", Page { total: self.passing_tests_count, offset, next_offset: Some(offset + kept) });
        }
    }
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}

fn recommendations(generated: &[Generated]) -> Vec<String> {
    let any = |holds: fn(&Generated) -> bool| generated.iter().any(holds);
    let advice = [
        (
            any(|file| file.suite.tests.iter().any(|test| test.requirements.is_empty())),
            "Some tests cite no requirement. Give requirements with IDs, or cite an ID in the function's comment.",
        ),
        (
            any(|file| file.source.is_some() && file.suite.tests.iter().any(|test| !test.requirements.is_empty())),
            "A test cites the requirement that its function seems to serve. Confirm that it verifies it.",
        ),
        (any(|file| file.suite.code.contains("(benchmark):")), "These tests need pytest-benchmark."),
        (any(|file| file.framework == Framework::GoogleTest), "Add the file to a test target that links GoogleTest."),
        (any(|file| file.suite.code.contains("page.goto(")), "Set baseURL in Playwright's configuration."),
    ];
    advice.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
}
