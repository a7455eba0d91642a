//! The names and strings in a test file, by which it may reach production code.

use rustc_hash::FxHashSet;
use utf_model::Span;

use super::tokens;
use crate::discover::Source;
use crate::form::Kind;
use crate::{Dialect, Limit, PytestNames};

#[derive(Debug, Default)]
pub struct Mentions {
    pub names: FxHashSet<String>,
    pub strings: Vec<String>,
    /// The numbers and names that may be HTTP statuses.
    pub statuses: Vec<u16>,
}

impl Mentions {
    /// Those of the code outside the tests, then those of each test. Comments and imports are left out, and so is
    /// a test that still has a hole, since that runs nothing.
    pub fn in_file(dialect: Dialect, text: &str, hole_mark: &str) -> Result<(Self, Vec<Self>), Limit> {
        let Source { form, found } = Source::read(dialect, text, &PytestNames::default(), None)?;
        let spans: Vec<Span> = found.tests.iter().map(|test| test.span).collect();
        let mut all: Vec<Self> = (0..=spans.len()).map(|_| Self::default()).collect();
        let is_require = |node: crate::form::Node<'_>| {
            node.is(Kind::Declare) && node.values().any(|value| value.text().starts_with("require("))
        };
        for node in form.root().subtree_until(is_require) {
            let latest = spans.partition_point(|span| span.start <= node.span().start);
            let own = &mut all[if latest > 0 && spans[latest - 1].contains(node.span()) { latest } else { 0 }];
            match node.kind() {
                Kind::Name | Kind::Type => own.names.extend(tokens(node.text()).map(str::to_owned)),
                Kind::Number => own.statuses.extend(node.text().parse::<u16>()),
                Kind::Text => own.strings.push(node.unquoted().to_owned()),
                Kind::Other if node.text().starts_with('/') => own.strings.push(node.text().to_owned()),
                _ => {}
            }
        }
        all.iter_mut()
            .for_each(|own| own.statuses.extend(own.names.iter().filter_map(|name| super::statuses::by_phrase(name))));
        let shared = all.remove(0);
        all.retain(|test| !test.strings.iter().any(|string| string.starts_with(hole_mark)));
        Ok((shared, all))
    }

    /// For a description of a test, or a piece of one.
    pub fn in_prose(text: &str) -> Self {
        Self {
            names: tokens(text).map(str::to_owned).collect(),
            strings: vec![text.to_owned()],
            statuses: tokens(text).flat_map(str::parse).collect(),
        }
    }
}
