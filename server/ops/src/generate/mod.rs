//! `generate_tests` and `suggest_test_types`.

mod place;
mod result;
pub(crate) mod sources;
mod suggest;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use line_index::LineIndex;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use utf_engine::words::counted;
use utf_engine::{Dialect, FreeIds, Language, Requirement, position};
use utf_scaffold::{Linker, Suite, TestType, plan};

pub use result::Generation;
pub use suggest::Suggest;

use crate::detect::{detect, stand_in_name};
use crate::project::{Project, Survey};
use crate::requirements::RequirementFiles;
use crate::text_file::write_atomically;
use crate::validate::validate_source;
use crate::{Context, Effect, Operation, Paging, Refusal};
use place::Placer;
pub(crate) use place::target_at;
use result::Generated;
use sources::{SourceFile, dialect_named, production_files};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Generate {
    /// unit (default), integration, api, e2e, security, performance or contract.
    pub test_type: Option<String>,
    pub source_code: Option<String>,
    /// A source file or folder. With source_code, only where that belongs.
    pub file_path: Option<PathBuf>,
    pub requirements_text: Option<String>,
    pub language: Option<String>,
    pub framework: Option<String>,
    /// [first, last] of the source.
    #[schemars(with = "Option<Vec<usize>>")]
    pub lines: Option<(usize, usize)>,
    pub output_path: Option<PathBuf>,
    /// Suggest a path that is free.
    pub new_file: bool,
    /// Save to suggested_path. Overwrites only with force.
    pub write: bool,
    pub force: bool,
    #[serde(flatten)]
    pub paging: Paging,
}

pub(crate) fn test_type_named(name: Option<&str>) -> Result<TestType> {
    let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) else { return Ok(TestType::Unit) };
    let known = TestType::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
    known.with_context(|| {
        format!("there is no test type `{name}`; there are {}", TestType::ALL.map(TestType::name).join(", "))
    })
}

/// Blank text is no text: clients send it for an argument that they leave out.
pub(crate) fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.trim().is_empty())
}

struct Job<'a> {
    request: &'a Generate,
    context: &'a Context<'a>,
    project: &'a Project,
    test_type: TestType,
    linker: &'a Linker<'a>,
    ids: FreeIds,
    gaps: Vec<String>,
}

impl Operation for Generate {
    type Output = Generation;

    const EFFECT: Effect = Effect::Write;

    fn paths(&self) -> &[PathBuf] {
        self.file_path.as_slice()
    }

    fn run(mut self, context: &Context<'_>) -> Result<Generation> {
        self.file_path.take_if(|path| path.as_os_str().is_empty());
        self.output_path.take_if(|path| path.as_os_str().is_empty());
        self.framework.take_if(|name| name.trim().is_empty() || name.eq_ignore_ascii_case("auto"));
        for path in self.file_path.iter().chain(&self.output_path) {
            context.confine(&context.working_dir.join(path))?;
        }
        let project = context.open_project()?;
        let census = Survey::of_project(&project, context.progress)?.census;
        let (requirements, gap) = self.requirements(&project);
        let mut job = Job {
            request: &self,
            context,
            project: &project,
            test_type: test_type_named(self.test_type.as_deref())?,
            linker: &Linker::new(&requirements, filled(&self.requirements_text).is_some()),
            ids: FreeIds::after(census.ids()),
            gaps: gap.into_iter().collect(),
        };
        let (mut files, mut errors) = (Vec::<Generated>::new(), Vec::new());
        let dialect = dialect_named(self.language.as_deref())?;
        let is_draft_of_requirements = !self.write && filled(&self.requirements_text).is_some();
        let is_yet_to_come = |path: &Path| Dialect::of_path(path).is_some() && context.existing(path).is_err();
        match (filled(&self.source_code), &self.file_path) {
            (None, Some(path)) if is_draft_of_requirements && is_yet_to_come(path) && !requirements.is_empty() => {
                warn(
                    &self,
                    context,
                    &mut job.gaps,
                    format!("{} does not exist, so the tests come from the requirements alone.", path.display()),
                );
                files.extend(job.file(&job.stand_in(dialect.or(Dialect::of_path(path))), false)?)
            }
            (Some(text), path) => {
                files.extend(job.file(&SourceFile::given(context, &project, text, path.as_deref(), dialect)?, true)?)
            }
            (None, Some(path)) if context.existing(path)?.is_dir() => {
                ensure!(self.output_path.is_none(), "a folder gives several files, so it takes no output path");
                let names = production_files(&project, &[context.existing(path)?])?;
                context.progress.stage("Writing tests", names.len());
                let mut paths = FxHashSet::default();
                for name in names {
                    context.stop_if_cancelled()?;
                    context.progress.step();
                    let is_wanted = |source: &SourceFile| {
                        !source.has_body(&project)
                            && dialect.is_none_or(|dialect| dialect.language() == source.dialect.language())
                    };
                    match SourceFile::read(&project, &name)
                        .and_then(|source| if is_wanted(&source) { job.file(&source, true) } else { Ok(None) })
                    {
                        Ok(Some(file)) if !paths.insert(file.path.clone()) => {
                            errors.push(format!(
                                "{name}: its tests would go to {} too; generate it alone, with an output path",
                                file.path
                            ));
                        }
                        Ok(file) => files.extend(file),
                        Err(error) => errors.push(format!("{error:#}")),
                    }
                }
            }
            (None, Some(path)) => {
                files.extend(job.file(&SourceFile::read(&project, &project.name_of(&context.existing(path)?))?, true)?)
            }
            (None, None) if requirements.is_empty() => match filled(&self.requirements_text) {
                Some(_) => bail!(
                    "no requirement has {}, and none is made up",
                    project.settings.compiled.options.requirement_pattern.describe()
                ),
                None => bail!("give source_code, file_path or requirements_text"),
            },
            (None, None) => files.extend(job.file(&job.stand_in(dialect), false)?),
        }
        let is_single = files.len() == 1;
        for file in files.iter_mut().filter(|_| self.write) {
            match job.save(file) {
                Err(error) if is_single => return Err(error),
                Err(error) => {
                    file.is_refused = error.is::<Refusal>();
                    errors.push(format!("{error:#}"));
                }
                Ok(()) => file.is_written = true,
            }
        }
        // Printed code has no room for them.
        errors.iter().filter(|_| !self.write).for_each(|error| context.progress.warn(error));
        let promised = if filled(&self.requirements_text).is_some() { &requirements[..] } else { &[] };
        Ok(Generation::of(context, job.test_type, files, promised, job.gaps, errors, self.paging))
    }
}

impl Generate {
    /// Those that were given, or else the project's. With them, the gap if the given text holds none.
    fn requirements(&self, project: &Project) -> (Vec<Requirement>, Option<String>) {
        let pattern = &project.settings.compiled.options.requirement_pattern;
        let defined = project.requirement_files().requirements.clone();
        let Some(text) = filled(&self.requirements_text) else { return (defined.all().to_vec(), None) };
        // A bare ID stands for the project's requirement of that ID.
        let in_full = |given: &Requirement| {
            let is_bare = pattern.find(&given.text).len() >= given.text.split_whitespace().count();
            defined.get(&given.id).filter(|_| is_bare).unwrap_or(given).clone()
        };
        let given: Vec<Requirement> = RequirementFiles::in_text(text, pattern).all().iter().map(in_full).collect();
        let gap = || format!("No requirement that was given has {}, so no test cites one.", pattern.describe());
        let gap = given.is_empty().then(gap);
        (given, gap)
    }
}

/// Notes a gap that must be seen even where only the code is printed.
fn warn(request: &Generate, context: &Context<'_>, gaps: &mut Vec<String>, gap: String) {
    if !request.write {
        context.progress.warn(&gap);
    }
    gaps.push(gap);
}

impl Job<'_> {
    /// With no source, the language is the one that is asked for, or else the one that the project has most of.
    fn stand_in(&self, asked: Option<Dialect>) -> SourceFile {
        let framework = filled(&self.request.framework);
        let suits = |dialect: &Dialect| {
            framework.is_none_or(|name| utf_scaffold::Framework::named(name, dialect.language()).is_some())
        };
        let commonest = || {
            let files = self.project.list(std::slice::from_ref(&self.project.root)).files;
            let count = |dialect: &Dialect| {
                files.iter().filter(|file| Dialect::of_path(Path::new(file)) == Some(*dialect)).count()
            };
            Dialect::ALL.into_iter().rev().filter(suits).max_by_key(count)
        };
        let dialect = asked.or_else(commonest).unwrap_or(Dialect::Python);
        SourceFile {
            name: stand_in_name(dialect).replace("given_test", "requirements"),
            is_named: false,
            dialect,
            text: "".into(),
        }
    }

    fn file(&mut self, source: &SourceFile, has_code: bool) -> Result<Option<Generated>> {
        let Self { project, context, request, test_type, .. } = *self;
        let module = has_code.then(|| source.module(project, true)).transpose()?;
        let mut plan = plan(test_type, module.as_ref(), self.linker, &project.settings.values.scenario_counts);
        // A header's spans are those of its body.
        let lines = request.lines.filter(|_| !source.has_body(project));
        if let Some((first, last)) = lines {
            let index = LineIndex::new(&source.text);
            let line = |offset: usize| position(&index, offset.min(source.text.len()) as u32).0 as usize;
            plan.keep_to(|span| line(span.start) <= last && first <= line(span.end));
        }
        let shown = context.shown(&source.name);
        self.gaps.extend(plan.gaps.iter().map(|gap| format!("{shown}: {gap}")));
        let fault = module.as_ref().and_then(|module| module.broken_line).map(|line| {
            format!("{shown}:{line}: this cannot be parsed{}, so something may be missed.", source.odd_space(line))
        });
        fault.into_iter().for_each(|fault| warn(request, context, &mut self.gaps, fault));
        if plan.is_empty() {
            let place = if lines.is_some() { " in those lines" } else { "" };
            self.gaps.push(format!("{shown} has no public function, method or route{place}."));
            return Ok(None);
        }
        let mut detection = detect(project, &source.text, Some(&source.name));
        if !source.is_named {
            detection.confidence =
                detect(project, &source.text, None).confidence.max(f64::from(u8::from(request.language.is_some())));
        }
        let placer = Placer { project, source, module: module.as_ref(), test_type };
        let framework = placer.framework(filled(&request.framework), detection.framework)?;
        let language = source.dialect.language();
        if request.framework.is_none() && utf_scaffold::Framework::named(detection.framework, language).is_none() {
            self.gaps.push(format!(
                "{} tests cannot be written, so these are for {}.",
                detection.framework,
                framework.name()
            ));
        }
        let path = match &request.output_path {
            Some(path) => project.name_of(&context.working_dir.join(path)),
            None if request.new_file => placer.free_path(framework),
            None => placer.path(framework, None),
        };
        let fits = |other: Language| other == language || (other.is_script() && language.is_script());
        let written_as = Dialect::of_path(Path::new(&path)).map(Dialect::language).filter(|other| fits(*other));
        let written_as = written_as.with_context(|| format!("{path} is not the name of a {} file", language.name()))?;
        let target = utf_scaffold::Target { language: written_as, ..placer.target(&path, framework) };
        if has_code && !source.is_named && !matches!(language, Language::Java | Language::Go) {
            self.gaps
                .push(format!("The source came without file_path, so the tests take it to be in {}.", source.name));
        }
        let stem = FreeIds::stem_for_path(&path);
        let suite = Suite::write(&plan, module.as_ref(), &target, &mut || self.ids.take(&stem));
        let unjudged = || format!("cannot judge the {} for {shown}", counted(suite.tests.len(), "test"));
        let judged = validate_source(project, &path, &suite.code, Paging::default()).with_context(unjudged)?;
        let verdicts = judged.suite.test_results;
        let source = source.is_named.then_some(shown);
        Ok(Some(Generated {
            source,
            path,
            suite,
            verdicts,
            detection,
            framework,
            is_written: false,
            is_refused: false,
        }))
    }

    fn save(&self, file: &Generated) -> Result<()> {
        let path = self.project.root.join(&file.path);
        self.context.confine(&path)?;
        let shown = self.context.shown(&file.path);
        ensure!(file.source.as_ref() != Some(&shown), "{shown} is the source itself");
        ensure!(self.request.force || path.symlink_metadata().is_err(), Refusal(shown.into()));
        path.parent().map(|folder| self.project.create_folder(folder)).transpose()?;
        write_atomically(&path, file.suite.code.as_bytes())
    }
}
