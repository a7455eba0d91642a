//! `analyze_coverage`: which functions, routes and error paths no test reaches, measured where there is a
//! measurement, and else read from the source.

mod measuring;
mod reach;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utf_engine::source::{Mentions, Module};
use utf_engine::words::counted;
use utf_engine::{Collects, Dialect, Language, is_support_name};
use utf_scaffold::{HOLE, TestType};

use crate::generate::sources::{SourceFile, dialect_named, production_files};
use crate::generate::{filled, test_type_named};
use crate::measured::{Evidence, FileFigures, Totals};
use crate::mutate::KnownMutants;
use crate::project::Project;
use crate::style::{FAINT, UNSURE, printable};
use crate::validate::as_text;
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};
use reach::{Reach, Witness};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// Source files or folders. Default: the working folder.
    #[serde(deserialize_with = "crate::operation::one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Default: the latest run with coverage.
    pub run_id: Option<String>,
    /// Coverage files, in place of a run.
    pub reports: Vec<PathBuf>,
    pub source_code: Option<String>,
    /// Test code or contracts, in place of the project's tests.
    pub tests: Option<Vec<Value>>,
    pub test_type: Option<String>,
    pub language: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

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

#[derive(Serialize, JsonSchema)]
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

/// The percentages of lines and of branches to aim for.
pub(crate) fn usual_targets(test_type: TestType) -> (u8, u8) {
    match test_type {
        TestType::Unit => (90, 85),
        TestType::Integration => (75, 65),
        _ => (80, 70),
    }
}

/// What one test file says outside its tests, and in each.
type TestFile = (Mentions, Vec<Mentions>);

impl Operation for Coverage {
    type Output = Analysis;

    const EFFECT: Effect = Effect::Read;

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    fn run(self, context: &Context<'_>) -> Result<Analysis> {
        let project = context.open_project()?;
        let (test_type, dialect) =
            (test_type_named(self.test_type.as_deref())?, dialect_named(self.language.as_deref())?);
        let is_of_project = filled(&self.source_code).is_none() && self.tests.is_none();
        let names_measurement = self.run_id.is_some() || !self.reports.is_empty();
        ensure!(
            is_of_project || !names_measurement,
            "a measurement is of the project's files; leave out source_code and tests"
        );
        let evidence = is_of_project.then(|| Evidence::find(&self.reports, self.run_id.as_deref(), &project, context));
        let evidence = evidence.transpose()?.flatten();
        let mut errors = Vec::new();
        // Each module, with its file if it has one, and whether it was asked about. The rest may only lead to it.
        let modules: Vec<(Option<String>, Module, bool)> = match filled(&self.source_code) {
            Some(text) => {
                vec![(None, SourceFile::given(context, &project, text, None, dialect)?.module(&project, false)?, true)]
            }
            None => self.project_modules(context, &project, dialect, &mut errors)?,
        };
        let languages: std::collections::BTreeSet<Language> =
            modules.iter().filter(|(.., is_asked)| *is_asked).map(|(_, module, _)| module.language).collect();
        let mut analysis = Analysis::new(test_type, &languages);
        let mut families: Vec<Language> = languages.iter().copied().map(family).collect();
        families.dedup();
        for language in families {
            context.stop_if_cancelled()?;
            let files = match &self.tests {
                Some(tests) => tests.iter().map(|test| given_test(test, language)).collect(),
                None => project_tests(&project, language, &mut errors),
            };
            let witnesses = files
                .iter()
                .flat_map(|(shared, tests)| tests.iter().map(move |own| Witness { own, shared: Some(shared) }));
            let mut witnesses: Vec<Witness<'_>> = witnesses.collect();
            // Given tests are read again for each language.
            let earlier = if self.tests.is_some() { 0 } else { analysis.total_tests_analyzed };
            analysis.total_tests_analyzed = analysis.total_tests_analyzed.max(earlier + witnesses.len());
            let helpers = files.iter().filter(|(_, tests)| tests.is_empty() && analysis.total_tests_analyzed > 0);
            witnesses.extend(helpers.map(|(own, _)| Witness { own, shared: None }));
            let own = || modules.iter().filter(|(_, module, _)| family(module.language) == language);
            let reach = Reach::new(&witnesses, &own().map(|(_, module, _)| module).collect::<Vec<_>>());
            for (file, module, _) in own().filter(|(.., is_asked)| *is_asked) {
                match evidence.as_ref().zip(file.as_ref()).and_then(|(it, file)| it.of_file(file, &project, context)) {
                    Some(ran) => analysis.add_measured(file, module, &ran),
                    None => {
                        analysis.add(file, module, &reach);
                        analysis
                            .unmeasured_files
                            .extend(file.clone().filter(|_| evidence.is_some() && !module.symbols.is_empty()));
                    }
                }
            }
        }
        if let Some(evidence) = &evidence {
            let mut asked: Vec<PathBuf> =
                Context { progress: &crate::Silent, working_dir: context.working_dir.clone(), ..context.at_root() }
                    .each_existing(&self.paths)?
                    .0;
            asked
                .extend(Some(context.usual_folder()).filter(|folder| self.paths.is_empty() && *folder != project.root));
            let is_wanted = |file: &str| {
                let is_in_language = |wanted: Dialect| {
                    Dialect::of_path(Path::new(file))
                        .is_some_and(|it| family(it.language()) == family(wanted.language()))
                };
                (asked.is_empty() || asked.iter().any(|path| project.root.join(file).starts_with(path)))
                    && dialect.is_none_or(is_in_language)
            };
            analysis.add_figures(
                evidence,
                evidence.figures(is_wanted, &project, context),
                &project.settings.values.coverage,
            );
            errors.extend_from_slice(evidence.notes());
        }
        if let Some(tests) = &self.tests {
            analysis.total_tests_analyzed = analysis.total_tests_analyzed.max(tests.len());
            analysis.all_gaps_identified =
                tests.iter().map(|test| as_text(&test["gaps_missing"])).filter(|gap| !gap.is_empty()).collect();
        }
        let is_asked =
            |file: &str| modules.iter().any(|(name, _, is_asked)| *is_asked && name.as_deref() == Some(file));
        analysis.mutation = KnownMutants::of(&project, context, is_asked, self.paging);
        Ok(analysis.finish(errors, self.paging))
    }
}

impl Coverage {
    fn project_modules(
        &self,
        context: &Context<'_>,
        project: &Project,
        dialect: Option<Dialect>,
        errors: &mut Vec<String>,
    ) -> Result<Vec<(Option<String>, Module, bool)>> {
        let whole = std::slice::from_ref(&project.root);
        let asked =
            if self.paths.is_empty() { vec![context.usual_folder()] } else { context.each_existing(&self.paths)?.0 };
        let mut asked = production_files(project, &asked)?;
        let family_of = |name: &String| Dialect::of_path(Path::new(name)).map(|dialect| family(dialect.language()));
        asked.retain(|name| dialect.is_none_or(|dialect| family_of(name) == Some(family(dialect.language()))));
        let families: std::collections::BTreeSet<_> = asked.iter().map(family_of).collect();
        let mut names = production_files(project, whole)?;
        names.retain(|name| asked.binary_search(name).is_err() && families.contains(&family_of(name)));
        names.splice(0..0, asked.iter().cloned());
        context.progress.stage("Reading source", names.len());
        let read = |name: &String| {
            context.stop_if_cancelled()?;
            context.progress.step();
            let source = SourceFile::read(project, name)?;
            let is_read_with_body = source.has_body(project) && asked.len() > 1;
            (!is_read_with_body).then(|| source.module(project, false)).transpose()
        };
        let mut modules = Vec::new();
        for (index, module) in names.par_iter().map(read).collect::<Vec<_>>().into_iter().enumerate() {
            match module {
                Ok(module) => modules
                    .extend(module.map(|module| (Some(context.shown(&names[index])), module, index < asked.len()))),
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        context.stop_if_cancelled()?;
        Ok(modules)
    }
}

/// Tests in JavaScript reach TypeScript, and the other way round.
fn family(language: Language) -> Language {
    if language.is_script() { Language::TypeScript } else { language }
}

fn project_tests(project: &Project, language: Language, errors: &mut Vec<String>) -> Vec<TestFile> {
    let read = |name: &String| {
        let dialect = Dialect::of_path(Path::new(name)).filter(|dialect| family(dialect.language()) == language)?;
        (project.collects(name) != Collects::Nothing || is_support_name(name)).then(|| {
            let text = project.text(name).map_err(|error| format!("cannot read {name}: {error}"))?;
            Mentions::in_file(dialect, &text, HOLE).map_err(|limit| format!("cannot read {name}: {limit}"))
        })
    };
    let files: Vec<_> = project.list(std::slice::from_ref(&project.root)).files.par_iter().filter_map(read).collect();
    files.into_iter().filter_map(|file| file.map_err(|error| errors.push(error)).ok()).collect()
}

/// Its code if it has any, and else what its contract says that it does.
fn given_test(test: &Value, language: Language) -> TestFile {
    let code =
        test.as_str().or_else(|| ["rendered_code", "code", "test_content"].iter().find_map(|key| test[key].as_str()));
    let dialect = Dialect::of_name(language.name());
    let parsed = code.zip(dialect).and_then(|(code, dialect)| Mentions::in_file(dialect, code, HOLE).ok());
    match parsed {
        Some((shared, tests)) if !tests.is_empty() || code.is_some_and(|code| code.contains(HOLE)) => (shared, tests),
        Some((whole, _)) => (Mentions::default(), vec![whole]),
        None => {
            let told = test.as_object().into_iter().flatten().filter(|(key, _)| *key != "gaps_missing");
            (
                Mentions::default(),
                vec![Mentions::in_prose(&told.map(|(_, value)| as_text(value)).collect::<Vec<_>>().join(" "))],
            )
        }
    }
}

impl Analysis {
    fn new(test_type: TestType, languages: &std::collections::BTreeSet<Language>) -> Self {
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
            thresholds: Thresholds { line_coverage_minimum: line_coverage_minimum.into(), branch_coverage_minimum: branch_coverage_minimum.into() },
            mutation: None,
            coverage_tools_to_run: tools,
            recommendations: Vec::new(),
            errors: Vec::new(),
            note: "Read from names in the source. Nothing was run, so there is no percentage, and reached does not mean tested.".to_owned(),
 measured: None, files: Vec::new(), unmeasured_files: Vec::new(),
            pages: BTreeMap::new(),
            is_complete: true,
        }
    }

    fn add(&mut self, file: &Option<String>, module: &Module, reach: &Reach<'_>) {
        let mut note = |symbol: String, line: u32, is_reached: bool, missed: Vec<(u32, String, Option<String>)>| {
            let place = |line, error, condition| Unreached {
                file: file.clone(),
                line,
                symbol: symbol.clone(),
                error,
                condition,
                measured: false,
            };
            self.unreached.extend((!is_reached).then(|| place(line, None, None)));
            self.unreached
                .extend(missed.into_iter().map(|(line, error, condition)| place(line, Some(error), condition)));
            if is_reached { &mut self.covered_paths } else { &mut self.uncovered_symbols }.push(symbol);
        };
        for symbol in module
            .symbols
            .iter()
            .filter(|symbol| symbol.is_public && module.routes.iter().all(|route| route.span != symbol.span))
        {
            let missed = reach
                .missed_errors(symbol)
                .into_iter()
                .map(|error| (error.line, error.title().to_owned(), error.condition.clone()));
            note(symbol.title(), symbol.line, reach.reaches(symbol), missed.collect());
        }
        for route in &module.routes {
            let missed = route.failures.iter().filter(|status| !reach.expects_status(route, status.code));
            let missed = missed.map(|status| (route.line, format!("status {}", status.code), status.condition.clone()));
            note(route.title(), route.line, reach.reaches_route(route), missed.collect());
        }
    }

    fn finish(mut self, errors: Vec<String>, paging: Paging) -> Self {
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
