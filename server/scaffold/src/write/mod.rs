//! Scenarios to one test file. `steps` decides what a test does, and a [`Writer`] for each language spells it.

mod cases;
mod cpp;
mod go;
mod java;
mod python;
mod script;
mod steps;
mod used;

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use utf_engine::contract::Section;
use utf_engine::source::{ErrorPath, Module, Parameter, Route, Symbol, tokens};
use utf_engine::{Language, block_comment};

use crate::plan::Plan;
use crate::syntax::{self, indented};
use crate::{Target, contract};

pub use cases::Cases;
use used::Used;

pub struct Suite {
    pub code: String,
    pub tests: Vec<Scaffold>,
}

pub struct Scaffold {
    pub id: String,
    /// Its function's name, or in JavaScript its title.
    pub name: String,
    /// The symbol, route or requirement that it is about.
    pub subject: String,
    pub sections: BTreeMap<Section, String>,
    pub requirements: Vec<String>,
    pub code: String,
    /// What each of its holes asks for.
    pub needs: Vec<String>,
}

/// One test while it is being written.
#[derive(Default)]
pub(crate) struct Body {
    /// These come first, so that an unfinished test runs no code under test with made-up arguments.
    holes: Vec<String>,
    lines: Vec<String>,
    is_async: bool,
    throws_anything: bool,
    fixture: Option<&'static str>,
    pub needs: Vec<String>,
    pub given: Vec<String>,
    pub when: String,
    /// None where the source does not settle it.
    pub outcome: Option<String>,
}

enum Expect<'a> {
    /// An expression, and whether it is a plain number, truth or text.
    Equal(String, bool),
    Null,
    Error(&'a ErrorPath),
    NoError,
    /// A person must add the assertion.
    Effect,
    /// An expression for the milliseconds.
    Within(String),
}

struct Request<'a> {
    route: &'a Route,
    path: String,
    body: Option<&'static str>,
    authorization: Option<&'static str>,
    /// An expression.
    status: String,
    keys: &'a [String],
}

/// What the writers of all languages know.
#[derive(Clone, Copy)]
struct Setting<'a> {
    target: &'a Target,
    module: Option<&'a Module>,
}

trait Writer {
    /// How deep a test stands in the file, and one step of indentation.
    fn indentation(&self) -> (usize, &'static str);

    /// An argument that the call never looks at, if the language can pass one.
    fn unused(&self, parameter: &Parameter) -> Option<String>;

    /// An expression that makes an instance.
    fn construct(&self, class: &str, arguments: &str) -> String {
        format!("new {class}({arguments})")
    }

    fn declare(&self, name: &str, type_name: &str, value: &str) -> String;

    fn check(&self, symbol: &Symbol, call: &str, expect: Expect<'_>, body: &mut Body);

    fn request(&self, request: &Request<'_>, body: &mut Body);

    /// The lines that open and close a test.
    fn frame(&self, name: &str, body: &Body) -> (String, &'static str);

    /// The whole file. `used` is its tests' code without strings and comments.
    fn file(&self, tests: &str, used: &Used) -> String;
}

impl Body {
    fn say(&mut self, code: impl Into<String>) {
        self.lines.push(code.into());
    }

    fn hole(&mut self, need: String, language: Language) {
        self.holes.push(syntax::hole(&need, language));
        self.needs.push(need);
    }

    fn hole_variable(&mut self, name: &str, type_name: &str, need: String, language: Language) {
        self.holes.push(syntax::hole_variable(name, type_name, &need, language));
        self.needs.push(need);
    }
}

impl Suite {
    pub fn write(
        plan: &Plan<'_>,
        module: Option<&Module>,
        target: &Target,
        next_id: &mut dyn FnMut() -> String,
    ) -> Self {
        let (setting, language) = (Setting { target, module }, target.language);
        let writer = setting.writer();
        let (depth, step) = writer.indentation();
        let (outer, inner) = (step.repeat(depth), step.repeat(depth + 1));
        let (mut tests, mut used, mut names) = (Vec::new(), String::new(), target.taken.iter().cloned().collect());
        for scenario in &plan.scenarios {
            let (body, id) = (steps::body(scenario, setting, &*writer), next_id());
            let name = unique_name(format!("{} {}", scenario.subject, scenario.claim), language, &mut names);
            let value = |section| {
                contract::section(section, scenario, &body)
                    .replace(|letter: char| letter.is_control() && letter != '\n', " ")
            };
            let (opening, closing) = writer.frame(&name, &body);
            let statements =
                body.holes.iter().chain(&body.lines).map(|code| indented(code, &inner)).collect::<String>();
            used.push_str(&syntax::without_strings(&format!("{opening}\n{statements}")));
            let block = block_comment(language, &inner, "\n", &id, &value);
            tests.push(Scaffold {
                code: format!("{}{block}{statements}{}", indented(&opening, &outer), indented(closing, &outer)),
                sections: Section::ALL[1..]
                    .iter()
                    .map(|section| (*section, value(*section).replace('\n', " ")))
                    .collect(),
                requirements: scenario.requirements.iter().map(|cited| cited.id.clone()).collect(),
                subject: scenario.subject.clone(),
                needs: body.needs,
                id,
                name,
            });
        }
        let between = if language == Language::Python { "\n\n" } else { "\n" };
        let all = tests.iter().map(|test| test.code.as_str()).collect::<Vec<_>>().join(between);
        Self { code: writer.file(&all, &Used::by(used)), tests }
    }
}

fn unique_name(words: String, language: Language, taken: &mut BTreeSet<String>) -> String {
    let (name, joint) = match language {
        _ if language.is_script() => (words, " #"),
        Language::Python => (syntax::test_name(&words, language), "_"),
        _ => (syntax::test_name(&words, language), "Case"),
    };
    let mut numbered = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}{joint}{number}")));
    numbered.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

impl<'a> Setting<'a> {
    fn writer(self) -> Box<dyn Writer + 'a> {
        match self.target.language {
            Language::Python => Box::new(python::Python(self)),
            Language::TypeScript | Language::JavaScript => Box::new(script::Script(self)),
            Language::Java => Box::new(java::Java(self)),
            Language::Go => Box::new(go::Go(self)),
            Language::Cpp => Box::new(cpp::Cpp(self)),
        }
    }

    fn string(self, text: &str) -> String {
        syntax::string(text, self.target.language)
    }

    /// The name under which to import one that the test file uses itself, or that pytest would collect.
    fn alias(self, name: &str) -> Option<String> {
        match self.target.language {
            Language::Python if name.starts_with("Test") => Some(format!("Source{name}")),
            Language::Python if name.starts_with("test") || python::OWN_NAMES.contains(&name) => {
                Some(format!("source_{name}"))
            }
            language if language.is_script() && script::OWN_NAMES.contains(&name) => {
                Some(format!("source{}", name.to_upper_camel_case()))
            }
            _ => None,
        }
    }

    /// The module's own name for one that is an alias.
    fn behind_alias(self, alias: &str) -> Option<String> {
        let alias = Some(alias).filter(|alias| alias.starts_with("source") || alias.starts_with("Source"))?;
        let mut names = self.module?.symbols.iter().map(|symbol| symbol.owner.first().unwrap_or(&symbol.name));
        names.find(|name| self.alias(name).as_deref() == Some(alias)).cloned()
    }

    /// A dotted path into the module, as the test file spells it.
    fn imported(self, path: &str) -> String {
        let root = path.split('.').next().unwrap_or(path);
        self.alias(root).map_or_else(|| path.to_owned(), |alias| alias + &path[root.len()..])
    }

    /// A type as it is named outside the class that declares it.
    fn qualified(self, type_name: &str) -> String {
        let joint = match self.target.language {
            Language::Java => ".",
            Language::Cpp => "::",
            _ => return type_name.to_owned(),
        };
        let (mut qualified, mut copied) = (String::new(), 0);
        for word in tokens(type_name) {
            let at = word.as_ptr() as usize - type_name.as_ptr() as usize;
            let mut classes = self.module.iter().flat_map(|module| &module.classes);
            let holder = classes.rfind(|class| class.nested.iter().any(|nested| nested == word));
            if let Some(class) = holder.filter(|_| !type_name[..at].ends_with(['.', ':'])) {
                qualified.extend([&type_name[copied..at], &class.path.join(joint), joint]);
                copied = at;
            }
        }
        qualified + &type_name[copied..]
    }

    /// An error's message, unless its class is the project's own, which may reword it.
    fn message(self, error: &ErrorPath) -> Option<String> {
        let is_own = |name: &str| {
            let root = tokens(name).next().unwrap_or_default();
            match self.target.language {
                Language::Cpp => root != "std",
                Language::Java => ![
                    "Illegal",
                    "Unsupported",
                    "Runtime",
                    "NullPointer",
                    "Arithmetic",
                    "NoSuch",
                    "IOE",
                    "IndexOut",
                    "NumberFormat",
                ]
                .iter()
                .any(|start| root.starts_with(start)),
                _ => {
                    self.module.is_some_and(|module| module.global(root).is_some() || module.import_of(root).is_some())
                }
            }
        };
        let is_reworded = matches!(&error.kind, utf_engine::source::ErrorKind::Type(name) if is_own(name));
        error.message.clone().filter(|_| !is_reworded)
    }
}

/// The parts that are not empty, with blank lines between.
fn paragraphs<T: AsRef<str>>(parts: impl IntoIterator<Item = T>, gap: &str) -> String {
    let parts: Vec<T> = parts.into_iter().collect();
    let kept = parts.iter().map(|part| part.as_ref().trim_end()).filter(|part| !part.is_empty());
    kept.collect::<Vec<_>>().join(gap) + "\n"
}

/// Sorted, each once and on a line of its own.
fn sorted_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<BTreeSet<_>>().into_iter().map(|line| line + "\n").collect()
}

const NEEDS_SERVICE: &str = "connect the tests to the service, in the helper that they share";
