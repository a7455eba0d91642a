//! Runs `declarations.scm` at one node at a time.

use tree_sitter::{Query, QueryCursor, StreamingIterator};

use crate::language::Grammar;

/// The one vocabulary of captures that all languages' queries share.
#[derive(Default)]
pub(super) struct Captures<'t> {
    pub test_name: Option<&'t str>,
    pub test_suite: Option<&'t str>,
    pub test_arguments: Option<&'t str>,
    pub suite_name: Option<&'t str>,
    pub module: Option<&'t str>,
    pub name: Option<&'t str>,
    pub alias: Option<&'t str>,
    pub all: bool,
    pub package: Option<&'t str>,
}

pub(super) struct Matcher<'t> {
    query: &'static Query,
    cursor: QueryCursor,
    text: &'t str,
}

impl<'t> Matcher<'t> {
    pub fn new(grammar: &'static Grammar, text: &'t str) -> Self {
        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(0));
        Self { query: grammar.declarations(), cursor, text }
    }

    pub fn each_match(&mut self, node: tree_sitter::Node<'_>, mut visit: impl FnMut(Captures<'t>)) {
        let mut matches = self.cursor.matches(self.query, node, self.text.as_bytes());
        while let Some(found) = matches.next() {
            let mut captures = Captures::default();
            for capture in found.captures() {
                let text = Some(&self.text[capture.node.byte_range()]);
                match self.query.capture_names()[capture.index as usize] {
                    "test.name" => captures.test_name = text,
                    "test.suite" => captures.test_suite = text,
                    "test.arguments" => captures.test_arguments = text,
                    "suite.name" => captures.suite_name = text,
                    "import.module" => captures.module = text,
                    "import.name" => captures.name = text,
                    "import.alias" => captures.alias = text,
                    "import.all" => captures.all = true,
                    "package" => captures.package = text,
                    _ => {}
                }
            }
            visit(captures);
        }
    }
}
