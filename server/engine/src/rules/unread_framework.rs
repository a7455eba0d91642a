use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::Finding;
use crate::discover::Source;
use crate::language::is_within;

pub(crate) const ABOUT: About = About {
    name: "unread-framework",
    group: Group::Upkeep,
    severity: Severity::Note,
    blocks: false,
    summary: "A file uses a framework whose tests utf does not read.",
    reason: "Ginkgo's specs and gocheck's suites are neither found nor judged, so a clean check says nothing of them.",
    file: "cart_test.go",
    bad: r#"package cart

import . "github.com/onsi/ginkgo/v2"

var _ = It("adds", func() { Expect(Total(2, 3)).To(Equal(5)) })
"#,
    good: r#"package cart

import "testing"

func TestAdds(t *testing.T) { assert.Equal(t, 5, Total(2, 3)) }
"#,
};

pub(crate) fn check(Source { form, found }: &Source<'_>) -> Option<Finding> {
    let unread = &form.language.vocabulary().unread_frameworks;
    let module = found.imports.iter().map(|import| &import.module).find(|module| is_within(module, unread))?;
    let span = form.text.find(module).map_or_else(Span::default, |at| Span::new(at, at + module.len()));
    Some(Finding::new(
        Rule::UnreadFramework,
        span,
        format!("the tests that use {module} are not read, and so not judged"),
    ))
}
