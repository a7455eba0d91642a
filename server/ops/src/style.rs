//! The colours of text output, and how users' text is kept from being anything but text in it.

use std::borrow::Cow;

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

/// A user's text for a page or XML. A character that would be unseen, reorder its neighbours or be illegal there is
/// spelt out, as `\u{1b}`.
pub fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |letter: char| match letter {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => letter.is_control(),
    };
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        if is_hidden(letter) { shown.extend(letter.escape_unicode()) } else { shown.push(letter) }
    }
    shown.into()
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

/// A user's text as the message of one of GitHub's workflow commands.
pub fn github_text(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

pub fn github_property(text: &str) -> String {
    github_text(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn of_status(status: Status) -> Style {
    match status {
        Status::Uncovered | Status::Failing | Status::Blocked => BAD,
        Status::Stale | Status::NotRun => UNSURE,
        Status::Verified => GOOD,
    }
}
