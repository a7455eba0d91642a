//! All that one file says by itself. An outline holds no text and no tree, so a whole project's fit in memory.

use std::ops::Range;

use globset::GlobSet;
use line_index::{LineIndex, WideEncoding};
use serde::{Deserialize, Serialize};
use utf_model::{Span, TestKey};
use xxhash_rust::xxh3::Xxh3;

use crate::body::{Body, Evidence, FileScope, Scope};
use crate::contract::{
    Block, Cited, Contract, RequirementPattern, Score, Scorecard, Section, Thresholds, block_of, comments_above,
    stray_block,
};
use crate::discover::{Declaration, Import, PytestNames, RunnerName, Source, Suite, container_of};
use crate::form::{Form, Kind};
use crate::helpers::Helpers;
use crate::language::is_support_name;
use crate::lines::{first_line, indent_at};
use crate::marks::{self, Mark, MarkKind};
use crate::naming::Namings;
use crate::parse::{Limit, ParseMemory};
use crate::retouch::EditMemory;
use crate::rules::*;
use crate::teardown::Teardowns;
use crate::waivers::Ignore;
use crate::{Dialect, Finding, Language, Place};

/// The settings that bear on a single file.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub thresholds: Thresholds,
    pub requirement_pattern: RequirementPattern,
    /// Names of calls that count as assertions, beyond the built-in ones.
    pub assertions: GlobSet,
}

/// What the frameworks' conventions say of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Collects {
    All,
    /// Named for unittest but not for pytest.
    OnlyTestCases,
    /// Its tests run only if a class elsewhere inherits them.
    Nothing,
}

#[derive(Clone, Copy)]
pub struct File<'a> {
    /// Relative to the project root, with forward slashes.
    pub path: &'a str,
    pub dialect: Dialect,
    pub text: &'a str,
    pub collects: Collects,
    pub pytest: &'a PytestNames,
    pub options: &'a Options,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outline {
    pub path: String,
    pub dialect: Dialect,
    pub collects: Collects,
    /// Not stored: see [`Self::with_lines`].
    #[serde(skip, default = "no_lines")]
    pub lines: LineIndex,
    pub text_hash: u64,
    /// A hash of the code outside the tests: imports, fixtures and helpers.
    pub shared_code_hash: u64,
    /// In Python, also the ones that no class collects. `judge` decides.
    pub tests: Vec<Test>,
    pub suites: Vec<Suite>,
    pub imports: Vec<Import>,
    pub package: Option<String>,
    pub namings: Namings,
    /// Findings that belong to no one test.
    pub(crate) findings: Vec<Finding>,
    pub(crate) ignores: Vec<Ignore>,
    pub(crate) helpers: Helpers,
    pub(crate) is_support: bool,
    pub(crate) runner_names: Vec<RunnerName>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    pub name_span: Span,
    /// The declaration, with its decorators and the comments above it.
    pub span: Span,
    pub suite: Option<usize>,
    pub contract: Option<Contract>,
    /// A hash of its code, without its name, comments and indentation.
    pub code_hash: u64,
    /// How many skips apply to it, conditional ones included.
    pub skips: usize,
    /// See [`Declaration::borrowed`].
    pub(crate) borrowed: Option<usize>,
    /// A block that a blank line keeps from being the test's.
    pub(crate) stray_block: Option<Span>,
    pub(crate) container: u32,
    pub(crate) named_for_pytest: bool,
    pub(crate) is_checked_afterwards: bool,
    /// It is always skipped, and has no code.
    pub(crate) is_skipped_stub: bool,
    /// It has no annotation, and so is a test only in a JUnit 3 `TestCase`.
    pub(crate) is_test_by_name: bool,
    pub(crate) findings: Vec<Finding>,
    pub(crate) evidence: Evidence,
}

impl Test {
    pub fn id(&self) -> Option<&str> {
        Some(&self.contract.as_ref()?.id.as_ref()?.id)
    }

    pub fn requirements(&self) -> &[Cited] {
        self.contract.as_ref().map_or(&[], |contract| &contract.requirements)
    }

    pub fn earned(&self, section: Section) -> Score {
        self.contract.as_ref().map_or(Score::ZERO, |contract| contract.earned[section as usize])
    }

    pub fn score(&self) -> Score {
        self.contract.as_ref().map_or(Score::ZERO, Contract::score)
    }
}

impl<'a> File<'a> {
    pub(crate) fn parse(&self, memory: Option<&mut ParseMemory>) -> Result<Source<'a>, Limit> {
        Source::read(self.dialect, self.text, self.pytest, memory)
    }

    /// Whether the file serves tests, by its path or by importing a test library. This needs no parse.
    pub fn is_support(&self) -> bool {
        let frameworks = &self.dialect.language().vocabulary().frameworks;
        let names_framework = |line: &str| {
            let is_import = ["import", "from", "require", "include", "\""].iter().any(|keyword| line.contains(keyword));
            let mut modules = line.split(|letter: char| letter.is_whitespace() || "\"'<>();,".contains(letter));
            is_import && modules.any(|module| crate::language::is_within(module, frameworks))
        };
        // Imports stand near the top, and Go's come one to a line with only quotes to tell them.
        self.collects != Collects::Nothing
            || is_support_name(self.path)
            || self.text.lines().take(120).any(names_framework)
    }
}

impl Outline {
    pub fn of(file: &File<'_>, memory: Option<&mut EditMemory>) -> Result<Self, Limit> {
        match memory {
            Some(memory) => memory.outline(file),
            None => Ok(Self::read(file, file.parse(None)?, |_| {})),
        }
    }

    pub(crate) fn read(file: &File<'_>, source: Source<'_>, with_scope: impl FnOnce(&mut FileScope<'_>)) -> Self {
        let Source { form, found } = &source;
        let mut scope = FileScope::new(&source, file.path, &file.options.assertions);
        with_scope(&mut scope);
        let mut helpers = Helpers::of(&scope);
        let mut findings: Vec<Finding> = found.unreadable.iter().copied().map(syntax_error::hiding_test).collect();

        findings.extend(unread_framework::check(&source));

        let mut suite_skips = Vec::<usize>::new();
        for suite in &found.suites {
            let marks = suite
                .node
                .map(|node| marks::on_declaration(form, form.node(node), &suite.name, suite.span))
                .unwrap_or_default();
            findings.extend(mark_findings(&marks, file.text));
            let inherited = suite.parent.map_or(0, |parent| suite_skips[parent]);
            suite_skips.push(inherited + count_skips(&marks) + usize::from(suite.name.starts_with("DISABLED_")));
        }
        let module_skips = usize::from(form.language == Language::Python && marks::skips_module(form));

        let teardowns = Teardowns::of(&scope);
        let mut tests = Vec::with_capacity(found.tests.len());
        for declaration in &found.tests {
            let mut test = read_test(file, &scope, declaration);
            test.is_checked_afterwards = teardowns.follow(declaration, found);
            test.skips += module_skips + declaration.suite.map_or(0, |suite| suite_skips[suite]);
            if matches!(form.language, Language::Python | Language::Java | Language::Go) {
                helpers.add_test(&test);
            }
            tests.push(test);
        }
        if found.unreadable.is_empty() {
            findings.extend(syntax_error::outside_tests(form, &tests));
        }

        let starts = [0].into_iter().chain(tests.iter().map(|test| test.span.end()));
        let between_tests = starts.zip(tests.iter().map(|test| test.span.start()).chain([file.text.len()]));
        // What a JavaScript test leaves behind is its statement's semicolon.
        let shared = between_tests.map(|(start, end)| (start + usize::from(file.text[start..].starts_with(';')))..end);
        let shared_code_hash = hash_code(form, shared, None);
        let ignores = Ignore::all_in(form);
        let namings = Namings::of(&source);
        let Source { found, .. } = source;
        let mut outline = Self {
            path: file.path.to_owned(),
            dialect: file.dialect,
            collects: file.collects,
            lines: LineIndex::new(file.text),
            text_hash: hash_text(file.text),
            shared_code_hash,
            tests,
            suites: found.suites,
            imports: found.imports,
            package: found.package,
            namings,
            findings,
            ignores,
            helpers,
            is_support: file.is_support(),
            runner_names: found.runner_names,
        };
        outline.compare_tests();
        outline
    }

    /// Applies the rules that set one test against another, in place of what they said before.
    pub(crate) fn compare_tests(&mut self) {
        for test in &mut self.tests {
            test.findings.retain(|finding| !matches!(finding.rule, Rule::DuplicateBody | Rule::ShadowedTest));
        }
        for (test, finding) in duplicate_body::check(self).into_iter().chain(shadowed_test::check(self)) {
            self.tests[test].findings.push(finding);
        }
    }

    /// Completes one that was deserialized.
    pub fn with_lines(self, lines: LineIndex) -> Self {
        Self { lines, ..self }
    }

    pub fn language(&self) -> Language {
        self.dialect.language()
    }

    /// Whether other files' tests could assert through this one.
    pub fn has_helpers(&self) -> bool {
        self.helpers.count()
            > if self.language().is_script() || self.language() == Language::Cpp { 0 } else { self.tests.len() }
    }

    pub fn place(&self, span: Span) -> Place {
        Place { file: self.path.clone(), line: position(&self.lines, span.start).0 }
    }

    /// The names of the suites around a test, outermost first.
    pub fn suite_names(&self, test: &Test) -> Vec<String> {
        let outwards = std::iter::successors(test.suite, |&suite| self.suites[suite].parent);
        let mut names: Vec<String> = outwards.map(|suite| self.suites[suite].name.clone()).collect();
        names.reverse();
        names
    }

    pub fn key(&self, test: &Test) -> TestKey {
        TestKey { file: self.path.clone(), suite: self.suite_names(test), name: test.name.clone() }
    }
}

fn no_lines() -> LineIndex {
    LineIndex::new("")
}

/// The line and the column in characters, both from 1.
pub fn position(lines: &LineIndex, offset: u32) -> (u32, u32) {
    let narrow = lines.try_line_col(offset.into());
    let wide = narrow.and_then(|narrow| lines.to_wide(WideEncoding::Utf32, narrow));
    wide.map_or((1, 1), |wide| (wide.line + 1, wide.col + 1))
}

/// The same for a file that differs only in its line endings.
pub fn hash_text(text: &str) -> u64 {
    let mut hasher = Xxh3::new();
    text.split('\r').for_each(|part| hasher.update(part.as_bytes()));
    hasher.digest()
}

fn read_test<'f>(file: &File<'_>, scope: &'f FileScope<'f>, declaration: &'f Declaration) -> Test {
    let (form, name_span) = (scope.form, declaration.name_span);
    let node = form.node(declaration.node);
    let body = Body::read(Scope::of_test(scope, declaration));
    let mut marks = marks::on_declaration(form, node, &declaration.name, name_span);
    marks.extend(marks::in_body(&body));
    let mut findings: Vec<Finding> = mark_findings(&marks, file.text).chain(body.unawaited()).collect();

    let contract = block_of(form, declaration).map(|block| {
        let card = Scorecard::new(&block, &file.options.requirement_pattern);
        findings.extend(block_findings(&block, &card, file.text, name_span, file.options.thresholds));
        findings.extend(outcome_mismatch::check(&block, &body));
        Contract::new(&block, &card)
    });

    let mut evidence = body.evidence();
    evidence.broken = evidence.broken.map(|error| first_line(file.text, error));
    let code = form.node(declaration.code).span();
    let parts = [declaration.span.start()..name_span.start(), name_span.end()..declaration.span.end()];
    let elsewhere = (!declaration.span.contains(code))
        .then(|| code.range())
        .filter(|_| form.node(declaration.code).is(Kind::Function));
    let first_comment = comments_above(form, declaration.span.start()).first();
    Test {
        name: declaration.name.clone(),
        name_span,
        span: first_comment.map_or(declaration.span, |comment| comment.cover(declaration.span)),
        suite: declaration.suite,
        code_hash: hash_code(form, parts.into_iter().chain(elsewhere), contract.as_ref()),
        stray_block: contract.is_none().then(|| stray_block(form, declaration)).flatten(),
        contract,
        borrowed: declaration.borrowed,
        skips: count_skips(&marks),
        container: container_of(node),
        named_for_pytest: file.pytest.names_function(&declaration.name),
        is_checked_afterwards: false,
        is_skipped_stub: marks::is_skipped_stub(node),
        is_test_by_name: form.language == Language::Java
            && !form.language.test_start().is_match(&file.text[declaration.span.start()..name_span.start()]),
        findings,
        evidence,
    }
}

/// What the scorer has to say of one block.
pub fn block_findings(block: &Block, card: &Scorecard, text: &str, name: Span, thresholds: Thresholds) -> Vec<Finding> {
    let mut findings = missing_section::check(block, card, name);
    findings.extend(misspelt_label::check(block, text));
    findings.extend(placeholder_section::check(block, card));
    findings.extend(rejected_section::check(block, card));
    findings.extend(weak_section::check(block, card));
    findings.extend(low_score::check(card.score(), thresholds, name));
    findings
}

fn mark_findings<'m>(marks: &'m [Mark], text: &'m str) -> impl Iterator<Item = Finding> + 'm {
    marks.iter().filter_map(move |mark| focused_test::check(mark, text).or_else(|| skip_without_reason::check(mark)))
}

fn count_skips(marks: &[Mark]) -> usize {
    marks.iter().filter(|mark| mark.kind != MarkKind::Focus).count()
}

fn hash_code(form: &Form<'_>, parts: impl Iterator<Item = Range<usize>>, contract: Option<&Contract>) -> u64 {
    let mut code = Vec::with_capacity(512);
    for part in parts.filter(|part| !part.is_empty()) {
        let mut left_out = form.comments_in(part.clone().into()).to_vec();
        left_out.extend(
            contract.iter().flat_map(|contract| &contract.pieces).filter(|piece| part.contains(&piece.start())),
        );
        left_out.sort_unstable();
        left_out.push(Span::empty_at(part.end));
        let (indent, mut start) = (indent_at(form.text, part.start), part.start);
        for gap in left_out {
            for line in form
                .text
                .get(start..gap.start())
                .unwrap_or_default()
                .lines()
                .map(str::trim_end)
                .filter(|line| !line.is_empty())
            {
                code.extend_from_slice(line.strip_prefix(indent).unwrap_or(line).as_bytes());
                code.push(b'\n');
            }
            start = start.max(gap.end());
        }
    }
    xxhash_rust::xxh3::xxh3_64(&code)
}
