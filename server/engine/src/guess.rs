//! Which language a text is in, when it has no file name.

use tree_sitter::Tree;
use utf_model::Span;

use crate::Dialect;
use crate::parse::Input;

/// Where several grammars read a text, the earlier is the likelier: C++ takes `function f() {}`, and Java a bare C
/// function.
const BY_LIKELIHOOD: [Dialect; 6] =
    [Dialect::Python, Dialect::JavaScript, Dialect::TypeScript, Dialect::Go, Dialect::Cpp, Dialect::Java];
/// With more of it unreadable than this, a text is not source at all.
const MOST_BROKEN: f64 = 0.3;
/// A wrong grammar is slow to recover from its errors, so each is shown only the start.
const SAMPLE_BYTES: usize = 16 << 10;

/// Parts of the names that all six grammars give their nodes.
const DECLARING: [&str; 5] = ["_definition", "_declaration", "import", "include", "package_clause"];
const ACTING: [&str; 5] = ["call", "invocation", "assignment", "assert", "return"];
const TYPING: [&str; 6] =
    ["type_annotation", "interface_", "type_alias", "enum_declaration", "as_expression", "type_arguments"];

#[derive(Debug, Clone)]
pub struct Guess {
    pub dialect: Dialect,
    /// The share of the text that its grammar could not read.
    pub broken: f64,
    /// It declares or imports something.
    pub declares: bool,
    /// It holds more than comments and strings.
    pub has_code: bool,
    pub comments: Vec<Span>,
}

impl Guess {
    /// Gives nothing for prose. An empty text, or one of comments alone, is source.
    pub fn of(text: &str) -> Option<Self> {
        let sample = match text.len() {
            0..=SAMPLE_BYTES => text,
            _ => &text[..text[..text.floor_char_boundary(SAMPLE_BYTES)].rfind("\n\n").unwrap_or(text.len())],
        };
        let has_tests = |dialect: &Dialect| dialect.language().may_declare_tests(text);
        let (with_tests, others): (Vec<Dialect>, Vec<Dialect>) = BY_LIKELIHOOD.into_iter().partition(has_tests);
        let mut readings = Vec::new();
        for (dialect, shows_tests) in
            with_tests.iter().map(|one| (*one, true)).chain(others.iter().map(|one| (*one, false)))
        {
            match Self::reading(dialect, sample) {
                Some(guess) if guess.broken == 0.0 && (guess.declares || shows_tests) => return Some(guess),
                Some(guess) if shows_tests => readings.push((0, guess)),
                Some(guess) if guess.broken == 0.0 => readings.push((if guess.has_code { 1 } else { 3 }, guess)),
                Some(guess) if guess.declares && guess.broken <= MOST_BROKEN => readings.push((2, guess)),
                _ => {}
            }
        }
        let best = readings.into_iter().min_by(|a, b| a.0.cmp(&b.0).then(a.1.broken.total_cmp(&b.1.broken)));
        best.map(|(_, guess)| guess)
    }

    /// As one grammar reads it. Gives nothing for bare words, such as `this is not code`, which is valid Python.
    pub fn reading(dialect: Dialect, text: &str) -> Option<Self> {
        let tree = Input::new(dialect, text).and_then(|input| input.parse(None)).ok()?;
        let mut guess = Self { dialect, broken: 0.0, declares: false, has_code: false, comments: Vec::new() };
        let (mut broken_bytes, mut has_words) = (0, false);
        visit(&tree, |node| {
            let is_any = |parts: &[&str]| node.is_named() && parts.iter().any(|part| node.kind().contains(part));
            if node.is_error() || node.is_missing() {
                // A missing semicolon has no width, and prose lacks one after every second word.
                broken_bytes += node.byte_range().len().max(8);
                return false;
            }
            guess.comments.extend(is_any(&["comment"]).then(|| Span::from(node.byte_range())));
            guess.declares |= is_any(&DECLARING);
            guess.has_code |= guess.declares || is_any(&ACTING);
            has_words |= is_any(&["identifier", "number", "integer", "literal"]);
            if dialect == Dialect::JavaScript && is_any(&TYPING) {
                guess.dialect = Dialect::Tsx;
            }
            true
        });
        guess.broken = (broken_bytes as f64 / text.len().max(1) as f64).min(1.0);
        (guess.has_code || !has_words || guess.broken > 0.0).then_some(guess)
    }
}

/// `enter` says whether to go into a node.
fn visit(tree: &Tree, mut enter: impl FnMut(tree_sitter::Node<'_>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syntax_tells_the_language() {
        for (text, expected) in [
            ("def total(lines):\n    return sum(lines)\n", "python"),
            ("    def test_a(self):\n        assert f(\n", "python"),
            ("LIMIT = 3\n", "python"),
            ("// def f(): pass\nfunction f(a) { return a; }", "javascript"),
            ("it('adds', () => {\n  expect(add(1)).toBe(2)\n})", "javascript"),
            ("export const f = (a: number) => <b>{a}</b>;", "typescript"),
            ("function f(a: unknown) { return <number>a; }", "typescript"),
            ("package cart\n\nfunc Total(a []int) int { return 0 }", "go"),
            ("public class Cart { public int total() { return 0; } }", "java"),
            ("@Test void adds() { assertEquals(2, add(1)); }", "java"),
            ("#include <vector>\n", "cpp"),
            ("TEST(Cart, Adds)\n{\n  EXPECT_EQ(add(1), 2);\n}", "cpp"),
            ("this is not code", "none"),
            ("Please check the tests for my cart, and tell me what you think of them.", "none"),
            ("fn main() { let mut a: Vec<u8> = vec![]; match a { _ => {} } }", "none"),
        ] {
            assert_eq!(Guess::of(text).map_or("none", |guess| guess.dialect.language().name()), expected, "{text}");
        }
    }
}
