use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::Finding;

pub(crate) const ABOUT: About = About {
    name: "unreadable-file",
    group: Group::Upkeep,
    severity: Severity::Error,
    blocks: false,
    summary: "A test file cannot be read, or is over a limit.",
    reason: "Its tests were not judged, so the check is incomplete and exits with 3. A file may have 8 MB and \
        2,000 levels of nesting. Leave a generated one out with `exclude` in the settings.",
    file: "test_cart.py",
    bad: "\
TABLE = [...]  # 9 MB of rows
",
    good: r#"TABLE = load_rows("table.csv")
"#,
};

pub fn finding(span: Span, reason: &dyn std::fmt::Display) -> Finding {
    Finding::new(Rule::UnreadableFile, span, format!("this file was not checked: {reason}"))
}
