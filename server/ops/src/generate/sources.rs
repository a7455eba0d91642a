//! The production code that a request is about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use utf_engine::source::Module;
use utf_engine::{Collects, Dialect, Language, is_support_name};

use crate::Context;
use crate::detect::{detect, stand_in_name};
use crate::project::Project;

const HEADER_ENDINGS: [&str; 4] = ["h", "hpp", "hh", "hxx"];
const BODY_ENDINGS: [&str; 3] = ["cc", "cpp", "cxx"];

pub(crate) struct SourceFile {
    /// From the project root. Made up for text that came without one.
    pub name: String,
    pub is_named: bool,
    pub dialect: Dialect,
    pub text: Arc<str>,
}

pub(crate) fn dialect_named(language: Option<&str>) -> Result<Option<Dialect>> {
    let name = language.map(str::trim).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("auto"));
    let known = || Language::ALL.map(Language::name).join(", ");
    name.map(|name| {
        Dialect::of_name(name).with_context(|| format!("there is no language `{name}`; there are {}", known()))
    })
    .transpose()
}

impl SourceFile {
    pub fn read(project: &Project, name: &str) -> Result<Self> {
        let dialect =
            Dialect::of_path(Path::new(name)).with_context(|| format!("{name} is in none of the six languages"))?;
        let text = project.text(name).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name: name.to_owned(), is_named: true, dialect, text })
    }

    /// `path` says where the text belongs, and need not exist.
    pub fn given(
        context: &Context<'_>,
        project: &Project,
        text: &str,
        path: Option<&Path>,
        dialect: Option<Dialect>,
    ) -> Result<Self> {
        let path = path.map(|path| context.working_dir.join(path));
        path.iter().try_for_each(|path| context.confine(path))?;
        let name = path.filter(|path| Dialect::of_path(path).is_some()).map(|path| project.name_of(&path));
        let text = text.trim_start_matches('\u{feff}');
        let by_name = name.as_ref().and_then(|name| Dialect::of_path(Path::new(name)));
        let dialect = by_name.or(dialect).or_else(|| detect(project, text, None).dialect);
        let dialect = dialect.context("the source is in none of the six languages; if it is, give `language`")?;
        let made_up = || stand_in_name(dialect).replace("given_test", "source");
        Ok(Self { is_named: name.is_some(), name: name.unwrap_or_else(made_up), dialect, text: text.into() })
    }

    /// The other half of a C++ file, with its name: a body's header, or a header's body.
    fn counterpart(&self, project: &Project) -> Option<(String, Arc<str>)> {
        let (stem, ending) = self.name.rsplit_once('.').filter(|_| self.dialect == Dialect::Cpp && self.is_named)?;
        let (endings, from, to) = match HEADER_ENDINGS.contains(&ending) {
            true => (&BODY_ENDINGS[..], "include", "src"),
            false => (&HEADER_ENDINGS[..], "src", "include"),
        };
        let base = stem.rsplit('/').next().unwrap_or(stem);
        let included = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix("#include")?.trim().trim_matches(['"', '<', '>']).rsplit_once('.'));
        let included = included.map(|(path, _)| path).filter(|path| path.rsplit('/').next() == Some(base));
        let roots = crate::project::upwards(crate::project::folder_of(&self.name)).collect::<Vec<_>>();
        let under_include = included.flat_map(|path| {
            roots.iter().map(move |root| format!("{root}/include/{path}").trim_start_matches('/').to_owned())
        });
        let stems = [stem.to_owned(), stem.replacen(from, to, 1)].into_iter().chain(under_include);
        let mut names = stems.flat_map(|stem| endings.iter().map(move |ending| format!("{stem}.{ending}")));
        names.find_map(|name| Some((project.text(&name).ok()?, name))).map(|(text, name)| (name, text))
    }

    /// Names the first space from `line` on that only looks like one, as text pasted from a page has.
    pub fn odd_space(&self, line: u32) -> String {
        let find = |(text, number): (&str, u32)| {
            let space = text.chars().find(|letter| letter.is_whitespace() && !letter.is_ascii())?;
            Some(format!(" (line {number} has U+{:04X}, which is no plain space)", u32::from(space)))
        };
        self.text.lines().zip(1..).filter(|(_, number)| *number >= line).find_map(find).unwrap_or_default()
    }

    pub fn is_header(&self) -> bool {
        self.name.rsplit_once('.').is_some_and(|(_, ending)| HEADER_ENDINGS.contains(&ending))
    }

    /// A header that stands for nothing but its body, which is read with it.
    pub fn has_body(&self, project: &Project) -> bool {
        self.is_header() && self.counterpart(project).is_some()
    }

    /// The file that a test must include or import.
    pub fn interface(&self, project: &Project) -> String {
        self.counterpart(project).filter(|_| !self.is_header()).map_or_else(|| self.name.clone(), |(name, _)| name)
    }

    pub fn module(&self, project: &Project, with_cases: bool) -> Result<Module> {
        let other = self.counterpart(project).map(|(_, text)| text);
        let (text, header) = match &other {
            Some(body) if self.is_header() => (body, Some(&*self.text)),
            header => (&self.text, header.as_deref()),
        };
        let read = || {
            if with_cases {
                Module::with_cases(self.dialect, text, header)
            } else {
                Module::read(self.dialect, text, header)
            }
        };
        // A fault of ours on one file must not cost the others.
        let module = std::panic::catch_unwind(read)
            .map_err(|_| anyhow!("utf failed on {}, which is a fault to report", self.name))?;
        module.map_err(|limit| anyhow!("cannot read {}: {limit}", self.name))
    }
}

/// The files at or under absolute paths that are neither tests nor there to serve tests, unless they are named.
pub(crate) fn production_files(project: &Project, paths: &[PathBuf]) -> Result<Vec<String>> {
    let mut files = project.list(paths).files;
    files.retain(|name| {
        let path = project.root.join(name);
        let below = paths.iter().find_map(|given| path.strip_prefix(given).ok()).unwrap_or(&path).to_string_lossy();
        let is_set_up = name.ends_with(".d.ts") || name.contains(".config.") || name.ends_with("setup.py");
        below.is_empty() || (project.collects(name) == Collects::Nothing && !is_support_name(&below) && !is_set_up)
    });
    ensure!(
        !files.is_empty() || paths.iter().all(|path| path.is_dir()),
        "that file is in none of the six languages, or check.exclude leaves it out"
    );
    Ok(files)
}
