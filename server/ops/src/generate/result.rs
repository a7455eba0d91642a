//! What a generation gives back.

use std::collections::BTreeMap;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::Requirement;
use utf_engine::words::counted;
use utf_scaffold::{Framework, HOLE, Scaffold, Suite, TestType};

use crate::detect::Detection;
use crate::ledger::rounded;
use crate::style::{BAD, FAINT, GOOD, UNSURE, printable};
use crate::validate::TestResult;
use crate::{Context, Exit, Outcome, Page, Paging};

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
    pub suite_validation: SuiteValidation,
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
pub struct BlockedTest {
    pub test_id: String,
    pub name: String,
    pub file: String,
    pub line: Option<u32>,
    /// What each hole asks for. With none, the test runs, and only its contract is unfinished.
    pub needs: Vec<String>,
    pub validation_score: f64,
    pub violations: Vec<String>,
    pub soft_recommendations: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReadyTest {
    pub test_id: String,
    pub name: String,
    #[serde(flatten)]
    pub sections: BTreeMap<&'static str, String>,
    pub rendered_code: String,
    pub validation_score: f64,
    pub validation_passed: bool,
    pub validation_violations: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    pub requirement_id: String,
    pub test_ids: Vec<String>,
    /// covered, partially_covered while any of its tests is blocked, or not_covered.
    pub coverage_status: &'static str,
    pub risk_level: &'static str,
    pub gaps: Vec<String>,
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

#[derive(Serialize, JsonSchema)]
pub struct SuiteValidation {
    pub suite_passed: bool,
    pub total_tests: usize,
    pub passed_tests: usize,
    pub failed_tests: usize,
    pub average_score: f64,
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
        let (mut tests, mut blocked_tests, mut files, mut scores) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
        let mut rows: Vec<Row> = promised.iter().map(|requirement| Row::empty(&requirement.id)).collect();
        for file in &generated {
            let (path, blocked_before) = (context.shown(&file.path), blocked_tests.len());
            for test in &file.suite.tests {
                let verdict = file.verdicts.iter().find(|verdict| verdict.test_id.as_ref() == Some(&test.id));
                let is_ready = test.needs.is_empty()
                    && !test.requirements.is_empty()
                    && verdict.is_some_and(|verdict| verdict.is_valid);
                scores += verdict.map_or(0.0, |verdict| verdict.score);
                for id in &test.requirements {
                    let at = rows.iter().position(|row| row.requirement_id == *id).unwrap_or(rows.len());
                    rows.extend((at == rows.len()).then(|| Row::empty(id)));
                    rows[at].add(test, is_ready);
                }
                match verdict.filter(|_| is_ready) {
                    Some(verdict) => tests.push(ReadyTest::of(test, verdict)),
                    None => blocked_tests.push(BlockedTest::of(test, verdict, &path)),
                }
            }
            let (tests, blocked) = (file.suite.tests.len(), blocked_tests.len() - blocked_before);
            files.push(TestFile { path, source: file.source.clone(), tests, blocked, written: file.is_written });
        }
        let uncovered = || rows.iter().filter(|row| row.test_ids.is_empty());
        gaps.extend(uncovered().map(|row| {
            format!(
                "No test is linked to {}: cite it in the comment of the function that serves it.",
                row.requirement_id
            )
        }));
        let (ready, blocked, uncovered) = (tests.len(), blocked_tests.len(), uncovered().count());
        let total = ready + blocked;
        let (is_valid, score) = (total > 0 && blocked == 0, rounded(scores / total.max(1) as f64));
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
        let code = |file: &TestFile| {
            let made = generated.iter().find(|made| context.shown(&made.path) == file.path)?;
            let marker = made.detection.dialect?.language().comment_marker();
            let heading = if suggested_path.is_some() {
                String::new()
            } else {
                format!("{marker} ==> {} <==\n", printable(&file.path))
            };
            Some(heading + &made.suite.code)
        };
        let mut generation = Self {
            suite_code: files.iter().filter_map(code).collect::<Vec<_>>().join("\n"),
            pages: Page::by_list([
                ("files", file_page),
                ("tests", paging.cut(&mut tests)),
                ("blocked_tests", paging.cut(&mut blocked_tests)),
                ("traceability_matrix", paging.cut(&mut rows)),
                ("gaps", paging.cut(&mut gaps)),
                ("validation_errors", paging.cut(&mut errors)),
            ]),
            all_tests_valid: is_valid,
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
            suite_validation: SuiteValidation {
                suite_passed: is_valid,
                total_tests: total,
                passed_tests: ready,
                failed_tests: blocked,
                average_score: score,
            },
            suite_contract_score: score,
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

impl Row {
    fn empty(id: &str) -> Self {
        Self {
            requirement_id: id.to_owned(),
            test_ids: Vec::new(),
            coverage_status: "not_covered",
            risk_level: "high",
            gaps: Vec::new(),
        }
    }

    fn add(&mut self, test: &Scaffold, is_ready: bool) {
        self.test_ids.push(test.id.clone());
        if !is_ready && self.gaps.is_empty() {
            self.gaps.push(format!("Not all of its tests are ready: the first blocked one is {}.", test.id));
        }
        (self.coverage_status, self.risk_level) =
            if self.gaps.is_empty() { ("covered", "low") } else { ("partially_covered", "medium") };
    }
}

impl ReadyTest {
    fn of(test: &Scaffold, verdict: &TestResult) -> Self {
        Self {
            test_id: test.id.clone(),
            name: test.name.clone(),
            sections: test.sections.iter().map(|(section, text)| (section.key(), text.clone())).collect(),
            rendered_code: test.code.clone(),
            validation_score: verdict.score,
            validation_passed: true,
            validation_violations: verdict.violations.clone(),
        }
    }
}

impl BlockedTest {
    fn of(test: &Scaffold, verdict: Option<&TestResult>, file: &str) -> Self {
        let found = verdict.into_iter().flat_map(|verdict| verdict.violations.iter().cloned());
        let (soft, mut violations): (Vec<String>, Vec<String>) =
            found.partition(|message| message.starts_with("[Soft]"));
        // What the rules say of a hole only repeats it at more length.
        if !test.needs.is_empty() {
            violations = test.needs.iter().map(|need| format!("{HOLE}: {need}")).collect();
        }
        if test.requirements.is_empty() {
            violations.retain(|message| !message.starts_with("low-score") && !message.contains("REQUIREMENT_MAPPING"));
            violations.push("cite the requirement that it verifies".to_owned());
        }
        Self {
            test_id: test.id.clone(),
            name: test.name.clone(),
            file: file.to_owned(),
            line: verdict.and_then(|verdict| verdict.line),
            needs: test.needs.clone(),
            validation_score: verdict.map_or(0.0, |verdict| verdict.score),
            violations,
            soft_recommendations: soft,
        }
    }
}

impl Outcome for Generation {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        // What is not saved is printed alone, so that it can be piped into a file.
        if self.exit != Exit::Refused && !self.suite_code.is_empty() && self.files.iter().all(|file| !file.written) {
            return out.write_all(self.suite_code.as_bytes());
        }
        for file in self.files.iter().filter(|file| file.written) {
            writeln!(
                out,
                "{GOOD}Wrote{GOOD:#} {}: {}, {} blocked",
                printable(&file.path),
                counted(file.tests, "test"),
                file.blocked
            )?;
            for test in self.blocked_tests.iter().filter(|test| test.file == file.path && !test.needs.is_empty()) {
                let place = format!("line {}", test.line.unwrap_or_default());
                writeln!(
                    out,
                    "  {FAINT}{place}{FAINT:#} {} needs: {}",
                    printable(&test.name),
                    printable(&test.needs.join("; "))
                )?;
            }
        }
        self.gaps
            .iter()
            .chain(&self.recommendations)
            .try_for_each(|note| writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(note)))?;
        self.validation_errors.iter().try_for_each(|error| writeln!(out, "{BAD}error:{BAD:#} {}", printable(error)))?;
        writeln!(out, "{}", self.next_steps)
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}
