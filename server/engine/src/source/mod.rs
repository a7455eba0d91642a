//! Reads production code: its functions, methods and routes, and what its text alone says that they do.

mod cases;
mod collaborators;
mod declare;
mod errors;
mod evaluate;
mod exports;
mod heads;
mod macros;
mod mentions;
mod promises;
mod routes;
mod sabotage;
mod signature;
mod statuses;
mod symbol;
#[cfg(test)]
mod tests;
mod trial;
mod value;
mod visibility;

use line_index::LineIndex;
use utf_model::Span;

pub use cases::{Case, Ending, Purpose, is_credential};
pub use mentions::Mentions;
pub use routes::{Route, Status};
pub use sabotage::{Function, Instrumented, MOST_SITES, Site, instrument};
pub use value::{Sort, Value};

use crate::discover::Source;
use crate::form::{Form, Node};
use crate::{Dialect, Import, Language, Limit, PytestNames, position};

#[derive(Debug)]
pub struct Module {
    pub language: Language,
    pub package: Option<String>,
    pub imports: Vec<Import>,
    /// Every function and method that is not inside another, private ones too, in order.
    pub symbols: Vec<Symbol>,
    pub classes: Vec<Class>,
    pub routes: Vec<Route>,
    /// The names that its top level binds.
    pub globals: Vec<Global>,
    /// JavaScript's exports.
    pub exports: Vec<Export>,
    pub uses_es_modules: bool,
    /// The first line that the parser could not read.
    pub broken_line: Option<u32>,
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    /// What is called or constructed to give its value, such as `Flask`.
    pub made_by: Option<String>,
}

#[derive(Debug)]
pub struct Export {
    pub local: String,
    /// None for the default export.
    pub name: Option<String>,
}

#[derive(Debug)]
pub struct Class {
    /// With the classes around it, outermost first.
    pub path: Vec<String>,
    pub is_public: bool,
    /// It is concrete, and nothing inherited or generated stands in for a constructor.
    pub is_constructible: bool,
    /// The types that are declared inside it.
    pub nested: Vec<String>,
    pub is_generic: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Method,
    Static,
    Property,
    Constructor,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The class or Go type that it belongs to, with the classes around that.
    pub owner: Vec<String>,
    /// C++'s namespaces around it.
    pub namespace: Vec<String>,
    pub is_public: bool,
    pub is_async: bool,
    /// In Java, its `throws` clause is wider than `Exception`.
    pub throws_anything: bool,
    /// In Go and C++, it cannot be called without type arguments that only a person can choose.
    pub is_generic: bool,
    pub line: u32,
    /// With its decorators.
    pub span: Span,
    /// With its braces. An arrow function's may be a bare expression.
    pub body: Span,
    /// The comments above it, or its docstring.
    pub documentation: String,
    pub parameters: Vec<Parameter>,
    /// The types of its results as they are written, where they are. Only Go has several.
    pub results: Vec<String>,
    /// It gives a value, other than Go's error.
    pub returns_value: bool,
    /// How many ways lead out of it.
    pub exits: usize,
    pub errors: Vec<ErrorPath>,
    /// The constants that its parameters are compared against.
    pub limits: Vec<Bound>,
    /// The calls that it makes on fields, parameters and imported modules, such as `self.store.save`.
    pub collaborators: Vec<String>,
    /// Every name in its body.
    pub mentions: Vec<String>,
    /// Only from [`Module::with_cases`].
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, Default)]
pub struct Parameter {
    pub name: String,
    /// As it is written, with type variables erased in Java.
    pub type_name: Option<String>,
    pub sort: Sort,
    pub is_optional: bool,
    /// Its default, if that is a constant.
    pub default: Option<Value>,
    pub is_keyword_only: bool,
}

/// One place at which a function raises or returns an error.
#[derive(Debug, Clone)]
pub struct ErrorPath {
    pub kind: ErrorKind,
    /// The literal start of its message.
    pub message: Option<String>,
    /// The test that leads here, as it is written.
    pub condition: Option<String>,
    pub line: u32,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ErrorKind {
    /// An instance of this type.
    Type(String),
    /// This very value, or in Go one that wraps it.
    Sentinel(String),
    Panic,
    /// Made elsewhere, or with no type of its own.
    Unnamed,
}

/// A comparison of a parameter, or of its length, with a constant.
#[derive(Debug, Clone)]
pub struct Bound {
    pub parameter: usize,
    pub of_length: bool,
    pub constant: Value,
    /// The constant and the nearest value on the other side, if the comparison is an ordering.
    pub sides: Vec<Value>,
    pub text: String,
    pub span: Span,
}

impl Module {
    /// A C++ file's `header` tells what is public. It is read as if it followed the text, so its spans lie past that.
    pub fn read(dialect: Dialect, text: &str, header: Option<&str>) -> Result<Self, Limit> {
        Self::of(dialect, text, header, false)
    }

    /// Also looks for arguments that lead down each path.
    pub fn with_cases(dialect: Dialect, text: &str, header: Option<&str>) -> Result<Self, Limit> {
        Self::of(dialect, text, header, true)
    }

    fn of(dialect: Dialect, text: &str, header: Option<&str>, with_cases: bool) -> Result<Self, Limit> {
        let whole = header.map_or_else(|| text.to_owned(), |header| format!("{text}\n{header}"));
        let whole = if dialect == Dialect::Cpp { macros::blanked(&whole) } else { whole };
        let Source { form, found } = Source::read(dialect, &whole, &PytestNames::default(), None)?;
        let reader = Reader {
            form: &form,
            language: form.language,
            imports: &found.imports,
            lines: LineIndex::new(&whole),
            header_start: header.map(|_| text.len()),
            constants: evaluate::constants(&form),
            exports: exports::of(&form),
        };
        let (classes, symbols) = reader.declarations(with_cases);
        Ok(Self {
            language: form.language,
            routes: reader.routes(),
            globals: reader.globals(),
            uses_es_modules: exports::uses_es_modules(&form),
            broken_line: form.root().error().map(|error| reader.line(error)),
            classes,
            symbols,
            exports: reader.exports,
            package: found.package.clone(),
            imports: found.imports.clone(),
        })
    }

    pub fn class_of(&self, symbol: &Symbol) -> Option<&Class> {
        self.classes.iter().find(|class| class.path == symbol.owner)
    }

    pub fn import_of(&self, local: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.local == local)
    }

    pub fn global(&self, name: &str) -> Option<&Global> {
        self.globals.iter().find(|global| global.name == name)
    }

    pub fn export_of(&self, local: &str) -> Option<&Export> {
        self.exports.iter().find(|export| export.local == local)
    }
}

impl Symbol {
    /// `Cart.add`, or `Cart` for a constructor.
    pub fn title(&self) -> String {
        let own = (self.kind != SymbolKind::Constructor).then_some(&self.name);
        self.owner.iter().chain(own).map(String::as_str).collect::<Vec<_>>().join(".")
    }
}

impl ErrorPath {
    /// `ValueError`, `a panic` or `an error`.
    pub fn title(&self) -> &str {
        match &self.kind {
            ErrorKind::Type(name) | ErrorKind::Sentinel(name) => name,
            ErrorKind::Panic => "a panic",
            ErrorKind::Unnamed => "an error",
        }
    }
}

struct Reader<'f> {
    form: &'f Form<'f>,
    language: Language,
    imports: &'f [Import],
    lines: LineIndex,
    header_start: Option<usize>,
    constants: evaluate::Names<'f>,
    exports: Vec<Export>,
}

impl Reader<'_> {
    fn line(&self, span: Span) -> u32 {
        position(&self.lines, span.start).0
    }
}

/// The nodes of a function's own code, without those of the functions and classes inside it.
fn own_nodes(body: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    body.subtree_until(|node| matches!(node.kind(), crate::form::Kind::Function | crate::form::Kind::Class))
}

/// A short piece of code, to stand in a sentence.
pub fn quoted(code: &str) -> String {
    format!("`{}`", crate::words::excerpt(code).replace('`', "'"))
}

/// The identifiers and keywords in a piece of code.
pub fn tokens(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '$')).filter(|word| !word.is_empty())
}
