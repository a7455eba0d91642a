//! C++ macros that stand where the grammar allows none, such as `LIB_API` or `LIB_NAMESPACE_BEGIN`.

use super::tokens;

/// The text with spaces in their place, so that the declarations around them parse.
pub(super) fn blanked(text: &str) -> String {
    text.split_inclusive('\n').map(blanked_line).collect()
}

fn blanked_line(line: &str) -> String {
    let code = line.trim_start();
    let after_keyword = ["class ", "struct "].iter().find_map(|keyword| code.strip_prefix(keyword));
    let start = after_keyword.unwrap_or(code);
    let (word, rest) = start.split_at(start.find(char::is_whitespace).unwrap_or(start.len()));
    let is_macro = word.contains('_') && word.bytes().all(|letter| letter.is_ascii_uppercase() || letter == b'_');
    // With only a name after it, the word is a type.
    let words_after = tokens(rest.split(['(', '=', '{', ';', ':', ',', '/']).next().unwrap_or_default()).count();
    let has_type_after =
        words_after > 1 || rest.split('(').next().is_some_and(|head| head.trim().contains(' ') && head.contains("::"));
    if is_macro && (rest.trim().is_empty() || has_type_after || (after_keyword.is_some() && words_after > 0)) {
        line.replacen(word, &" ".repeat(word.len()), 1)
    } else {
        line.to_owned()
    }
}
