//! The least of a file that lets one test be read as it is in the whole.

use utf_model::Span;

use crate::Language;
use crate::body::FileScope;
use crate::discover::Declaration;
use crate::form::{Form, Kind, Node, Role};
use crate::lines::{line_start, next_line_start};

/// The parts of the file that an excerpt has around a test's own lines.
pub(super) struct Frame {
    /// The statements that give assertions other names.
    aliases: Vec<Span>,
    /// What opens and what closes each suite, innermost first.
    suites: Vec<(Span, Span)>,
}

impl Frame {
    pub fn of(file: &FileScope<'_>, test: &Declaration) -> Option<Self> {
        let (form, node) = (file.form, file.form.node(test.node));
        let is_whole = test.function.is_some_and(|function| test.span.contains(form.node(function).span()));
        if !is_whole || !form.root().holds(node) {
            return None;
        }
        let mut levels = node.path_to(form.root()).filter(|(_, outer)| is_list(*outer));
        let (statement, mut list) = levels.next()?;
        if statement.span().start() < line_start(form.text, test.span.start()) {
            return None;
        }
        let suites = levels.map(|(suite, outer)| ends_of(form, suite, std::mem::replace(&mut list, outer))).collect();
        let lines =
            |alias: Span| Span::new(line_start(form.text, alias.start()), next_line_start(form.text, alias.end()));
        Some(Self { aliases: file.aliases.declared_around(node).map(lines).collect(), suites })
    }

    /// The excerpt, and where `test` stands in it. `text` is the one that the frame was made of.
    pub fn around(&self, text: &str, test: &str) -> (String, Span) {
        let aliases = self.aliases.iter().map(|alias| text[alias.range()].trim());
        let openings = self.suites.iter().rev().map(|(opening, _)| text[opening.range()].trim_end());
        let mut excerpt: String = aliases.chain(openings).flat_map(|part| [part, "\n\n"]).collect();
        let within = Span::new(excerpt.len(), excerpt.len() + test.len());
        excerpt.push_str(test);
        excerpt.extend(self.suites.iter().flat_map(|(_, closing)| [&text[closing.range()], "\n"]));
        (excerpt, within)
    }
}

/// Whether its children are statements or members, any of which can be left out.
fn is_list(node: Node<'_>) -> bool {
    node.is(Kind::Block) || (node.is(Kind::Other) && node.role() == Role::Body) || node.parent().is_none()
}

/// What a suite has before and after the members in its `list`.
fn ends_of(form: &Form<'_>, suite: Node<'_>, list: Node<'_>) -> (Span, Span) {
    let brace = usize::from(form.language != Language::Python && list.text().starts_with('{'));
    let mut opening = Span::new(line_start(form.text, suite.span().start()), list.span().start() + brace);
    // The block of a Python class's first test stands before the list.
    for comment in form.comments_in(opening).iter().rev() {
        if form.text.get(comment.end()..opening.end()).is_some_and(|gap| gap.trim().is_empty()) {
            opening.end = comment.start;
        }
    }
    (opening, Span::new(list.span().end() - brace * usize::from(list.text().ends_with('}')), suite.span().end()))
}
