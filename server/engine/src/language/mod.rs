//! The six languages, and the data under `queries/` that describes each.

mod files;
mod grammar;
mod vocabulary;

use std::path::Path;
use std::sync::OnceLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use files::{FileConventions, is_support_name};
pub(crate) use grammar::{Grammar, Syntax};
pub(crate) use vocabulary::{Demand, Names, Vocabulary, is_within};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    TypeScript,
    JavaScript,
    Java,
    Go,
    Cpp,
}

/// A language with the grammar that reads it. TypeScript has two, since `<T>x` and JSX exclude each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Java,
    Go,
    Cpp,
}

/// One folder of `queries/`. Each part is parsed when it is first needed.
struct Folder {
    declarations: &'static str,
    syntax: Data<Syntax>,
    vocabulary: Data<Vocabulary>,
    files: Data<FileConventions>,
    test_start: OnceLock<Regex>,
}

struct Data<T> {
    yaml: &'static str,
    parsed: OnceLock<T>,
}

impl<T: DeserializeOwned> Data<T> {
    const fn new(yaml: &'static str) -> Self {
        Self { yaml, parsed: OnceLock::new() }
    }

    fn get(&self) -> &T {
        self.parsed.get_or_init(|| serde_saphyr::from_str(self.yaml).expect("the built-in language data is valid"))
    }
}

macro_rules! folder {
    ($name:literal) => {{
        static FOLDER: Folder = Folder {
            declarations: include_str!(concat!("../../../../queries/", $name, "/declarations.scm")),
            syntax: Data::new(include_str!(concat!("../../../../queries/", $name, "/syntax.yaml"))),
            vocabulary: Data::new(include_str!(concat!("../../../../queries/", $name, "/vocabulary.yaml"))),
            files: Data::new(include_str!(concat!("../../../../queries/", $name, "/files.yaml"))),
            test_start: OnceLock::new(),
        };
        &FOLDER
    }};
}

impl Language {
    pub const ALL: [Language; 6] = [Self::Python, Self::TypeScript, Self::JavaScript, Self::Java, Self::Go, Self::Cpp];

    fn folder(self) -> &'static Folder {
        match self {
            Self::Python => folder!("python"),
            Self::TypeScript | Self::JavaScript => folder!("javascript"),
            Self::Java => folder!("java"),
            Self::Go => folder!("go"),
            Self::Cpp => folder!("cpp"),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::TypeScript => "typescript",
            Self::JavaScript => "javascript",
            Self::Java => "java",
            Self::Go => "go",
            Self::Cpp => "cpp",
        }
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::TypeScript | Self::JavaScript)
    }

    pub fn files(self) -> &'static FileConventions {
        self.folder().files.get()
    }

    /// Whether a module belongs to a test library that utf knows.
    pub fn is_framework(self, module: &str) -> bool {
        self.vocabulary().is_framework(module)
    }

    /// What opens a line comment.
    pub fn comment_marker(self) -> &'static str {
        &self.syntax().comment
    }

    /// Whether the text has anything that looks like the start of a test. Far cheaper than a parse.
    pub fn may_declare_tests(self, text: &str) -> bool {
        self.test_start().is_match(text)
    }

    pub(crate) fn syntax(self) -> &'static Syntax {
        self.folder().syntax.get()
    }

    pub(crate) fn vocabulary(self) -> &'static Vocabulary {
        self.folder().vocabulary.get()
    }

    pub(crate) fn test_start(self) -> &'static Regex {
        self.folder()
            .test_start
            .get_or_init(|| Regex::new(&self.syntax().test_start).expect("a valid built-in pattern"))
    }
}

impl Dialect {
    pub const ALL: [Dialect; 7] =
        [Self::Python, Self::TypeScript, Self::Tsx, Self::JavaScript, Self::Java, Self::Go, Self::Cpp];

    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "py" => Self::Python,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "java" => Self::Java,
            "go" => Self::Go,
            "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "inc" | "inl" | "ipp" => Self::Cpp,
            _ => return None,
        })
    }

    /// From a language's name, or the identifier that an editor gives it.
    pub fn of_name(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "python" => Self::Python,
            "typescript" => Self::TypeScript,
            "typescriptreact" | "tsx" => Self::Tsx,
            "javascript" | "javascriptreact" | "jsx" => Self::JavaScript,
            "java" => Self::Java,
            "go" => Self::Go,
            "cpp" | "c++" => Self::Cpp,
            _ => return None,
        })
    }

    pub fn language(self) -> Language {
        match self {
            Self::Python => Language::Python,
            Self::TypeScript | Self::Tsx => Language::TypeScript,
            Self::JavaScript => Language::JavaScript,
            Self::Java => Language::Java,
            Self::Go => Language::Go,
            Self::Cpp => Language::Cpp,
        }
    }

    pub(crate) fn grammar(self) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; 6] = [const { OnceLock::new() }; 6];
        let (slot, parser) = match self {
            Self::Python => (0, tree_sitter_python::LANGUAGE),
            Self::TypeScript => (1, tree_sitter_typescript::LANGUAGE_TYPESCRIPT),
            Self::Tsx | Self::JavaScript => (2, tree_sitter_typescript::LANGUAGE_TSX),
            Self::Java => (3, tree_sitter_java::LANGUAGE),
            Self::Go => (4, tree_sitter_go::LANGUAGE),
            Self::Cpp => (5, tree_sitter_cpp::LANGUAGE),
        };
        let folder = self.language().folder();
        GRAMMARS[slot].get_or_init(|| Grammar::new(parser.into(), folder.syntax.get(), folder.declarations))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_query_compiles_and_every_table_names_real_syntax() {
        for dialect in Dialect::ALL {
            let (language, grammar) = (dialect.language(), dialect.grammar());
            let query = grammar.declarations();
            assert!((0..query.pattern_count()).all(|pattern| query.general_predicates(pattern).is_empty()));
            assert!(!language.vocabulary().demands.is_empty());
            assert!(!language.may_declare_tests("x = 1"));

            let syntax = language.syntax();
            for kind in syntax.kinds.values().flatten().chain(&syntax.declarations) {
                assert_ne!(grammar.parser.id_for_node_kind(kind, true), 0, "{dialect:?} has no node {kind}");
            }
            for field in syntax.roles.values().flatten() {
                assert!(grammar.parser.field_id_for_name(field).is_some(), "{dialect:?} has no field {field}");
            }
        }
    }
}
