//! The colours of text output, and how users' text is kept from being anything but text in it.

use anstyle::{AnsiColor, Style};

use crate::ledger::Status;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

/// A user's text with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// A user's text as one line of Markdown that shows just that text.
pub fn markdown_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    printable(text).chars().map(escaped).collect()
}

pub fn of_status(status: Status) -> Style {
    match status {
        Status::Uncovered | Status::Failing | Status::Blocked => BAD,
        Status::Stale | Status::NotRun => UNSURE,
        Status::Verified => GOOD,
    }
}
