//! Names and values as the text of a cell or a message.

use serde_json::Value;

fn is_unseen(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// JSON, with nothing in it that a terminal would act on.
pub fn spelt(value: &Value) -> String {
    let escaped = |letter| if is_unseen(letter) { format!("\\u{:04x}", letter as u32) } else { letter.to_string() };
    value.to_string().chars().map(escaped).collect()
}

pub fn quoted(text: &str) -> String {
    spelt(&text.into())
}

/// The text itself where a cell gives it back unchanged, and else its JSON.
pub fn of_text(text: &str) -> String {
    let is_plain = !text.is_empty() && text.trim() == text && !text.starts_with(['"', '\'']);
    if is_plain && !text.contains(is_unseen) { text.to_owned() } else { quoted(text) }
}

pub fn of_value(value: &Value) -> String {
    value.as_str().map_or_else(|| spelt(value), of_text)
}

/// Equal for equal values: `1` and `1.0` are one number, but `1`, `true` and `"1"` are three values.
pub(crate) fn identity(value: &Value) -> String {
    match value.as_f64() {
        Some(real) if value.is_f64() && real.fract() == 0.0 && real.abs() < 2e19 => (real as i128).to_string(),
        _ => value.to_string(),
    }
}
