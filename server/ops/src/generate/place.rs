//! Where a test file belongs, and how it names the code under test from there.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use heck::{ToSnakeCase, ToUpperCamelCase};
use utf_engine::source::{Module, tokens};
use utf_engine::{Dialect, Language};
use utf_scaffold::{Framework, Target, TestType};

use super::sources::SourceFile;
use crate::detect::detect;
use crate::project::{Project, folder_of, relative, upwards};

pub(super) struct Placer<'a> {
    pub project: &'a Project,
    pub source: &'a SourceFile,
    pub module: Option<&'a Module>,
    pub test_type: TestType,
}

fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

fn stem_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// For a test file at `path` that is about no source. `asked` is a framework, in place of the project's.
pub(crate) fn target_at(project: &Project, path: &str, asked: Option<&str>) -> Result<Target> {
    let dialect =
        Dialect::of_path(Path::new(path)).with_context(|| format!("{path} is not the name of a source file"))?;
    let source = SourceFile { name: path.to_owned(), is_named: false, dialect, text: "".into() };
    let placer = Placer { project, source: &source, module: None, test_type: TestType::Unit };
    let mut target = placer.target(path, placer.framework(asked, detect(project, "", Some(path)).framework)?);
    match target.language {
        Language::Java => {
            target.package = folder_of(path).rsplit_once("src/test/java/").map(|(_, inner)| inner.replace('/', "."));
            let is_name = |name: &str| name.starts_with(char::is_alphabetic) && tokens(name).eq([name]);
            let mut names = target.package.iter().flat_map(|package| package.split('.')).chain([target.suite.as_str()]);
            ensure!(names.all(is_name), "{path} is not the path of a Java class");
        }
        Language::Go => {
            let folder = project.root.join(folder_of(path));
            let files = project.list(std::slice::from_ref(&folder)).files.into_iter();
            let mut beside = files.filter(|file| folder_of(file) == folder_of(path) && file.ends_with(".go"));
            let package_of = |file: String| SourceFile::read(project, &file).ok()?.module(project, false).ok()?.package;
            target.package = beside.find_map(package_of).or(target.package);
        }
        _ => target.suite = target.suite.trim_end_matches(".test").trim_end_matches(".spec").to_owned(),
    }
    Ok(target)
}

impl Placer<'_> {
    fn language(&self) -> Language {
        self.source.dialect.language()
    }

    fn has(&self, folder: &str, name: &str) -> bool {
        self.project.root.join(folder).join(name).exists()
    }

    /// The nearest folder upward that has one of these files.
    fn home(&self, manifests: &[&str]) -> &str {
        upwards(folder_of(&self.source.name))
            .find(|folder| manifests.iter().any(|name| self.has(folder, name)))
            .unwrap_or_default()
    }

    fn manifest_has(&self, manifests: &[&str], wanted: &str) -> bool {
        let text = |name: &&str| self.project.text(&joined(&[self.home(manifests), name])).ok();
        manifests.iter().filter_map(text).any(|text| text.replace(' ', "").contains(wanted))
    }

    /// The framework that is asked for, or else the project's if that can be written.
    pub fn framework(&self, asked: Option<&str>, detected: &str) -> Result<Framework> {
        let all = Framework::all_for(self.language());
        if let Some(name) = asked {
            let names = all.iter().map(|framework| framework.name()).collect::<Vec<_>>().join(", ");
            return Framework::named(name, self.language()).with_context(|| {
                format!("cannot write `{name}` tests in {}; choose from {names}", self.language().name())
            });
        }
        Ok(match Framework::named(detected, self.language()).unwrap_or(all[0]) {
            _ if self.test_type == TestType::E2e && self.language().is_script() => Framework::Playwright,
            Framework::Junit if self.manifest_has(&["pom.xml", "build.gradle", "build.gradle.kts"], "assertj") => {
                Framework::AssertJ
            }
            framework => framework,
        })
    }

    fn stem(&self) -> String {
        let class = self.module.and_then(|module| module.classes.first()).filter(|_| !self.source.is_named);
        match (class, stem_of(&self.source.name)) {
            (Some(class), _) if self.language() == Language::Java => class.path[0].clone(),
            (_, "__init__" | "index") if !folder_of(&self.source.name).is_empty() => {
                stem_of(folder_of(&self.source.name)).to_owned()
            }
            (_, stem) => stem.to_owned(),
        }
    }

    /// The usual path, or if that is taken, one like `test_cart_more.py`.
    pub fn free_path(&self, framework: Framework) -> String {
        let marks =
            [None, Some("more".to_owned())].into_iter().chain((2..).map(|number| Some(format!("more{number}"))));
        let mut paths = marks.map(|mark| self.path(framework, mark.as_deref()));
        paths.find(|path| self.project.root.join(path).symlink_metadata().is_err()).expect("the names do not end")
    }

    /// From the project root. `mark` sets it apart from another file of the same source and type.
    pub fn path(&self, framework: Framework, mark: Option<&str>) -> String {
        let (folder, stem) = (folder_of(&self.source.name), self.stem());
        let words = || (self.test_type != TestType::Unit).then(|| self.test_type.name()).into_iter().chain(mark);
        let kind = |joint: &str| words().map(|word| format!("{joint}{word}")).collect::<String>();
        let tests_in = |home: &str, usual: &'static str| {
            ["tests", "test"].into_iter().find(|name| self.has(home, name)).unwrap_or(usual)
        };
        match self.language() {
            Language::Python => {
                let home = self.home(&["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"]);
                // Two test files of one name cannot be collected together, so subpackages go into the name.
                let module = self.dotted_module();
                let name = module.split_once('.').map_or(module.as_str(), |(_, inner)| inner).to_snake_case();
                joined(&[home, tests_in(home, "tests"), &format!("test_{name}{}.py", kind("_"))])
            }
            Language::TypeScript | Language::JavaScript => {
                let home = self.home(&["package.json"]);
                let ending = self.source.name.rsplit('.').next().unwrap_or_default();
                let inner = folder.strip_prefix(home).unwrap_or(folder).trim_start_matches('/');
                let inner =
                    inner.split('/').skip_while(|part| matches!(*part, "src" | "lib")).collect::<Vec<_>>().join("/");
                let name = format!("{stem}{}.test.{ending}", kind("."));
                match tests_in(home, "") {
                    _ if framework == Framework::Playwright => {
                        joined(&[home, "e2e", &inner, &name.replace(".e2e.", ".").replace(".test.", ".spec.")])
                    }
                    _ if self.has(folder, "__tests__") => joined(&[folder, "__tests__", &name]),
                    "" => joined(&[folder, &name]),
                    tests => joined(&[home, tests, &inner, &name]),
                }
            }
            Language::Java => {
                let name = format!("{}{}Test.java", stem.to_upper_camel_case(), kind("_").to_upper_camel_case());
                let package =
                    self.module.and_then(|module| module.package.as_deref()).unwrap_or_default().replace('.', "/");
                let home = folder.split_once("src/main/").map_or_else(
                    || self.home(&["pom.xml", "build.gradle", "build.gradle.kts"]),
                    |(home, _)| home.trim_end_matches('/'),
                );
                joined(&[home, "src/test/java", &package, &name])
            }
            Language::Go if self.module.is_none() => {
                joined(&["e2e", &format!("{stem}{}_test.go", mark.unwrap_or_default())])
            }
            // The type comes first, since a name that ends in a system's, as `file_linux` does, is built only there.
            Language::Go => joined(&[
                folder,
                &format!("{}{stem}_test.go", words().map(|word| format!("{word}_")).collect::<String>()),
            ]),
            Language::Cpp => {
                let name = format!("{stem}{}_test.cc", kind("_"));
                let home = upwards(folder).find(|home| !tests_in(home, "").is_empty());
                home.map_or_else(|| joined(&[folder, &name]), |home| joined(&[home, tests_in(home, ""), &name]))
            }
        }
    }

    fn dotted_module(&self) -> String {
        let home = self.home(&["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"]);
        let packages = upwards(folder_of(&self.source.name))
            .filter(|folder| !folder.is_empty() && self.has(folder, "__init__.py"));
        let is_source_root =
            |folder: &&str| matches!(stem_of(folder), "src" | "lib") && !self.has(folder, "__init__.py");
        let source_root = upwards(folder_of(&self.source.name)).find(is_source_root);
        let base = packages.last().map(folder_of).or(source_root).unwrap_or(home);
        let inner = self.source.name.strip_prefix(base).unwrap_or(&self.source.name).trim_start_matches(['/', '.']);
        inner.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".")
    }

    /// The names of the tests in the other files of a Go package.
    fn tests_beside(&self, path: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.project.root.join(folder_of(path))).into_iter().flatten().flatten();
        let others = entries
            .map(|entry| self.project.name_of(&entry.path()))
            .filter(|name| name.ends_with("_test.go") && name != path);
        let outlines = others.filter_map(|name| self.project.read(&name).ok());
        outlines.flat_map(|outline| outline.tests.iter().map(|test| test.name.clone()).collect::<Vec<_>>()).collect()
    }

    pub fn target(&self, path: &str, framework: Framework) -> Target {
        let language = self.language();
        let interface = self.source.interface(self.project);
        let from_test = relative(&self.project.root.join(&interface), &self.project.root.join(folder_of(path)));
        let is_es_package = self.manifest_has(&["package.json"], "\"type\":\"module\"");
        let module = match language {
            Language::Python => self.dotted_module(),
            Language::TypeScript | Language::JavaScript => {
                let (base, ending) = from_test.rsplit_once('.').unwrap_or((&from_test, ""));
                let ending = match ending {
                    "ts" | "tsx" if is_es_package => ".js".to_owned(),
                    "ts" | "tsx" => String::new(),
                    "js" | "jsx" if !is_es_package => String::new(),
                    other => format!(".{}", other.replace("ts", "js")),
                };
                format!("{}{base}{ending}", if base.starts_with("..") { "" } else { "./" })
            }
            _ => interface.rsplit_once("include/").map_or(from_test, |(_, inner)| inner.to_owned()),
        };
        let package = match (language, self.module) {
            (Language::Python, _) if self.source.name.ends_with("__init__.py") => Some(module.clone()),
            (Language::Python, _) => module.rsplit_once('.').map(|(package, _)| package.to_owned()),
            (Language::Go, None) => Some(stem_of(folder_of(path)).to_snake_case()).filter(|name| !name.is_empty()),
            (_, module) => module.and_then(|module| module.package.clone()),
        };
        let own_name = stem_of(path);
        let is_plain_script =
            language == Language::JavaScript && framework != Framework::Vitest && !path.ends_with(".mjs");
        Target {
            language,
            framework,
            module,
            suite: match language {
                Language::Java => own_name.to_owned(),
                Language::Cpp => utf_scaffold::syntax::test_name(own_name, language),
                _ => self.stem(),
            },
            package,
            taken: if language == Language::Go { self.tests_beside(path) } else { Vec::new() },
            uses_es_modules: !is_plain_script
                || (is_es_package && !path.ends_with(".cjs"))
                || self.module.is_some_and(|module| module.uses_es_modules),
        }
    }
}
