//! `validate_test_contract`: judges source, Markdown or objects that are given, and are in no file.

mod result;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use utf_engine::contract::{Block, Scorecard, Section};
use utf_engine::rules::undefined_requirement;
use utf_engine::words::counted;
use utf_engine::{
    Census, Collects, Contribution, Dialect, File, Finding, Guess, Library, Outline, block_findings, judge, position,
};
use utf_model::Span;

pub use result::{SectionResult, SuiteResult, TestResult, Validation};

use crate::detect::stand_in_name;
use crate::project::Project;
use crate::{Context, Effect, Operation, Paging};

const SNIPPET_CHARACTERS: usize = 100;
/// With fewer labels, a comment outside any test is not taken for a block.
const FEWEST_LABELS: usize = 2;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Validate {
    /// Source in any of the six languages, or one contract in Markdown.
    pub test_content: Option<String>,
    /// One contract, by section key.
    pub test_dict: Option<Map<String, Value>>,
    /// Several contracts: texts or objects.
    pub tests_list: Vec<Value>,
    /// Where the source will be saved, so that its imports are followed.
    pub file_path: Option<PathBuf>,
    #[serde(flatten)]
    pub paging: Paging,
}

/// Gathers the tests of everything that was given.
struct Validator<'p> {
    project: &'p Project,
    tests: Vec<TestResult>,
    violations: Vec<String>,
    /// By ID, the first test of an earlier item that has it.
    holders: FxHashMap<String, usize>,
    /// Some test may be there that could not be judged.
    is_incomplete: bool,
}

impl Operation for Validate {
    type Output = Validation;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Validation> {
        let project = context.open_project()?;
        let name = self.file_path.map(|path| project.name_of(&context.working_dir.join(path)));
        let mut validator = Validator::new(&project);
        for item in &self.tests_list {
            let first = validator.tests.len();
            match item {
                Value::Object(members) => validator.add_object(members),
                Value::String(text) => validator.add_text(text, None),
                _ => Err(anyhow!("it is neither text nor an object")),
            }
            .unwrap_or_else(|error| validator.add_unreadable(&error));
            validator.compare_ids(first);
        }
        match (self.test_dict.filter(|members| !members.is_empty()), self.test_content) {
            _ if !self.tests_list.is_empty() => {}
            (Some(members), _) => validator.add_object(&members)?,
            (_, Some(text)) => validator.add_text(&text, name.as_deref())?,
            _ => bail!("give test_content, test_dict or tests_list"),
        }
        Ok(validator.finish(!self.tests_list.is_empty(), self.paging))
    }
}

/// Judges `text` as the file `name` of the project. IDs are compared only within it.
pub fn validate_source(project: &Project, name: &str, text: &str, paging: Paging) -> Result<Validation> {
    let mut validator = Validator::new(project);
    validator.add_source(name, text)?;
    Ok(validator.finish(true, paging))
}

impl<'p> Validator<'p> {
    fn new(project: &'p Project) -> Self {
        Self { project, tests: Vec::new(), violations: Vec::new(), holders: FxHashMap::default(), is_incomplete: false }
    }

    fn add_text(&mut self, text: &str, name: Option<&str>) -> Result<()> {
        let text = text.trim_start_matches('\u{feff}');
        ensure!(text.len() <= utf_engine::MAX_FILE_BYTES, "{}", utf_engine::Limit::Size);
        if let Ok(members) = serde_json::from_str(text) {
            return self.add_object(&members);
        }
        let named = name.and_then(|name| Some((name.to_owned(), Dialect::of_path(Path::new(name))?)));
        let guess = match &named {
            Some((_, dialect)) => Guess::reading(*dialect, text),
            None => Guess::of(text),
        };
        let count = self.tests.len();
        let name = named.map(|(name, _)| name).or_else(|| guess.as_ref().map(|guess| stand_in_name(guess.dialect)));
        name.as_ref().map(|name| self.add_source(name, text)).transpose()?;
        if self.tests.len() > count || self.is_incomplete {
            return Ok(());
        }
        // In code, `expected: int` is a field and not a label.
        let is_code = guess.as_ref().is_some_and(|guess| guess.has_code && guess.broken == 0.0);
        let in_comments = guess.iter().find_map(|guess| Block::in_comments(text, &guess.comments));
        let in_prose = (!is_code).then(|| Block::in_prose(text)).flatten();
        let blocks = in_comments.into_iter().chain(in_prose).filter(|block| block.entries().count() >= FEWEST_LABELS);
        match blocks.max_by_key(|block| block.entries().count()) {
            Some(block) => self.add_block(&block, text),
            None => ensure!(
                name.is_some(),
                "this is neither source in one of the six languages nor a contract; a contract has the sections {}",
                Section::ALL.map(Section::label).join(", ")
            ),
        }
        Ok(())
    }

    /// It fails as one test, so that the rest of a list is still judged.
    fn add_unreadable(&mut self, error: &anyhow::Error) {
        let result = self.add(&Block::default(), &[], describe);
        result.is_valid = false;
        result.violations.push(format!("{error:#}"));
    }

    fn add_object(&mut self, members: &Map<String, Value>) -> Result<()> {
        let texts: Vec<(&str, String)> = members.iter().map(|(key, value)| (key.as_str(), as_text(value))).collect();
        let block = Block::from_members(texts.iter().map(|(key, text)| (*key, text.as_str())));
        ensure!(
            block.entries().count() > 0,
            "no key is a section; they are {}",
            Section::ALL.map(Section::key).join(", ")
        );
        self.add_block(&block, "");
        Ok(())
    }

    fn add_block(&mut self, block: &Block, text: &str) {
        let settings = &self.project.settings.compiled;
        let card = Scorecard::new(block, &settings.options.requirement_pattern);
        let mut findings = block_findings(block, &card, text, Span::default(), settings.options.thresholds);
        let requirements = self.project.requirements();
        findings
            .extend(card.requirements.iter().filter_map(|cited| undefined_requirement::check(cited, &requirements)));
        findings.retain(|finding| settings.selection.has(finding.rule));
        self.add(block, &findings, describe);
    }

    fn add_source(&mut self, name: &str, text: &str) -> Result<()> {
        let project = self.project;
        let outline =
            project.with_file(name, text, |file| Outline::of(&File { collects: Collects::All, ..file }, None));
        let outline =
            Arc::new(outline.context("it is in none of the six languages")?.map_err(|limit| anyhow!("{limit}"))?);
        let mut census = Census::default();
        census.set(name, Contribution::of(&outline, project));
        let mut judgement = judge(&outline, project.surroundings(&census));
        judgement.apply(Some(&outline), &project.settings.compiled.selection);

        let line_of = |span: Span| position(&outline.lines, span.start).0;
        let describe = |finding: &Finding| format!("{} (line {})", describe(finding), line_of(finding.span));
        self.violations.extend(judgement.findings.iter().filter(|finding| !finding.waived).map(describe));
        self.is_incomplete |= judgement.findings.iter().any(Finding::leaves_unjudged);
        for verdict in &judgement.tests {
            let test = &outline.tests[verdict.index];
            let block = test.contract.as_ref().and_then(|contract| contract.block(text)).unwrap_or_default();
            let result = self.add(&block, &verdict.findings, describe);
            (result.name, result.line) = (Some(test.name.clone()), Some(line_of(test.name_span)));
            result.hollow = Some(verdict.hollow);
        }
        Ok(())
    }

    fn add(&mut self, block: &Block, findings: &[Finding], describe: impl Fn(&Finding) -> String) -> &mut TestResult {
        let card = Scorecard::new(block, &self.project.settings.compiled.options.requirement_pattern);
        let findings = || findings.iter().filter(|finding| !finding.waived);
        let section = |section: Section| {
            let is_about_it = |finding: &&Finding| finding.message.contains(section.label());
            SectionResult {
                id: section as usize + 1,
                name: section.title(),
                present: !block.value(section).is_empty(),
                valid: card.earned(section).fraction() > 0.0,
                score: card.earned(section).fraction(),
                violations: findings().filter(is_about_it).map(&describe).collect(),
                value_snippet: block.value(section).chars().take(SNIPPET_CHARACTERS).collect(),
            }
        };
        let sections = Vec::from(Section::ALL.map(section));
        let result = TestResult {
            test_index: self.tests.len(),
            test_id: Some(block.value(Section::TestId).to_owned()).filter(|id| !id.is_empty()),
            name: None,
            line: None,
            is_valid: !findings().any(stands_in_the_way),
            score: card.score().fraction(),
            hollow: None,
            missing_sections: sections.iter().filter(|section| !section.present).map(|section| section.name).collect(),
            violations: findings().map(&describe).collect(),
            sections,
        };
        self.tests.push_mut(result)
    }

    /// Between the tests from `first` on and those of earlier items. Within one source, the census has done it.
    fn compare_ids(&mut self, first: usize) {
        let ids: Vec<(String, usize)> =
            self.tests[first..].iter().filter_map(|test| Some((test.test_id.clone()?, test.test_index))).collect();
        for (id, index) in ids {
            let twin = *self.holders.entry(id.clone()).or_insert(index);
            if twin < first {
                let message = format!("duplicate-id: {id} is used by tests {twin} and {index}");
                for holder in [twin, index] {
                    self.tests[holder].is_valid = false;
                    self.tests[holder].violations.push(message.clone());
                }
                self.violations.push(message);
            }
        }
    }

    fn finish(self, is_list: bool, paging: Paging) -> Validation {
        let Self { project, mut tests, violations, is_incomplete, .. } = self;
        let lowest = tests.iter().map(|test| test.score).reduce(f64::min);
        let is_lacked = |title: &&str| tests.iter().any(|test| test.missing_sections.contains(title));
        let missing_sections = Section::ALL.map(Section::title).into_iter().filter(is_lacked).collect();
        let is_single = tests.len() == 1 && !is_list;
        let sections = if is_single { std::mem::take(&mut tests[0].sections) } else { Vec::new() };
        let suite = SuiteResult::of(tests, violations, !is_incomplete, paging);
        let (is_valid, score) = (suite.suite_passed, lowest.unwrap_or(suite.average_score));
        let mut violation_messages = suite.suite_violations.clone();
        violation_messages.extend(suite.test_results.iter().flat_map(|test| test.violations.clone()));
        violation_messages.truncate(paging.limit.unwrap_or(usize::MAX));
        Validation {
            is_valid,
            score,
            summary: match suite.total_tests {
                _ if is_incomplete => "Part of the source cannot be parsed, and may hold a test.".to_owned(),
                0 => "This is source with neither a test nor a contract, so there is nothing to judge.".to_owned(),
                _ => format!(
                    "{} of {} valid; the lowest score is {score}.",
                    suite.passed_tests,
                    counted(suite.total_tests, "test")
                ),
            },
            recommendation: if is_valid {
                "Nothing must change."
            } else {
                "Mend each violation that is not marked [Soft], and validate again."
            },
            mode: if is_single { "single" } else { "suite" },
            minimum_score: project.settings.values.contract.min_score,
            missing_sections,
            violation_messages,
            sections,
            suite,
        }
    }
}

fn stands_in_the_way(finding: &Finding) -> bool {
    finding.blocks || finding.leaves_unjudged()
}

fn describe(finding: &Finding) -> String {
    let soft = if stands_in_the_way(finding) { "" } else { "[Soft] " };
    format!("{soft}{}: {}", finding.rule.about().name, finding.message)
}

/// A section may be given as a list, such as of requirement IDs, or as its steps by name.
pub(crate) fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(", "),
        Value::Object(parts) => {
            parts.iter().map(|(key, part)| format!("{key} {}", as_text(part))).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}
