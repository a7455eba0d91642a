//! Literals, names and holes in each language. Whatever text goes in stays text.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use serde_json::Value as Json;
use utf_engine::Language;
use utf_engine::source::{Value, tokens};

use crate::HOLE;

/// A run of one letter that is longer is written as a repetition.
const LONGEST_RUN: usize = 16;

pub fn indented(code: &str, indent: &str) -> String {
    code.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}

pub fn string(text: &str, language: Language) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        let is_unseen =
            letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            // Two of them may start a trigraph.
            '?' if language == Language::Cpp && quoted.ends_with('?') => quoted.push_str("\\?"),
            _ if is_unseen && language == Language::Cpp => {
                quoted.extend(letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
            }
            _ if is_unseen => quoted.push_str(&format!("\\u{:04x}", letter as u32)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// `type_name` is what the value is passed as, which decides suffixes and the form of a list.
pub fn literal(value: &Value, type_name: Option<&str>, language: Language) -> String {
    let kind = type_name.unwrap_or_default();
    let is_boxed = ["Integer", "Long", "Short", "Byte", "Double", "Float", "Boolean"].contains(&kind);
    match (value, language) {
        // A bare literal would choose the overload for the primitive type.
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), Language::Java) if is_boxed => {
            format!("{kind}.valueOf({})", literal(value, Some(&kind.to_ascii_lowercase()), language))
        }
        (Value::Null | Value::Missing, Language::Python) => "None".to_owned(),
        (Value::Null | Value::Missing, Language::Go) => "nil".to_owned(),
        (Value::Null | Value::Missing, Language::Cpp) => "nullptr".to_owned(),
        (Value::Null, Language::Java) if !kind.is_empty() => format!("({kind}) null"),
        (Value::Null, _) => "null".to_owned(),
        (Value::Missing, _) => "undefined".to_owned(),
        (Value::Bool(truth), Language::Python) => if *truth { "True" } else { "False" }.to_owned(),
        (Value::Bool(truth), _) => truth.to_string(),
        (Value::Int(_) | Value::Float(_), _) => number(value, kind, language),
        (Value::Text(text), _) if text.len() > LONGEST_RUN && text.bytes().all(|letter| letter == b'a') => {
            let length = text.len();
            match language {
                Language::Python => format!("\"a\" * {length}"),
                Language::Go => format!("strings.Repeat(\"a\", {length})"),
                Language::Cpp => {
                    format!("std::string({length}, 'a'){}", if kind.contains('*') { ".c_str()" } else { "" })
                }
                _ => format!("\"a\".repeat({length})"),
            }
        }
        (Value::Text(text), _) => string(text, language),
        (Value::List(items), _) => {
            let item_type = kind.strip_suffix("[]").or_else(|| tokens(kind).last());
            let items = items.iter().map(|item| literal(item, item_type, language)).collect::<Vec<_>>().join(", ");
            match language {
                Language::Go => format!("{kind}{{{items}}}"),
                Language::Cpp => {
                    format!("{}{{{items}}}", kind.trim_start_matches("const ").trim_end_matches(['&', ' ']))
                }
                Language::Java if kind.ends_with("[]") => {
                    let raw = kind.split(['<', '[']).next().unwrap_or(kind);
                    format!("new {raw}{} {{{items}}}", &kind[kind.trim_end_matches("[]").len()..])
                }
                Language::Java => format!("List.of({items})"),
                _ => format!("[{items}]"),
            }
        }
    }
}

fn number(value: &Value, kind: &str, language: Language) -> String {
    let real = || format!("{:?}", value.number().unwrap_or_default());
    let plain = if let Value::Int(whole) = value { whole.to_string() } else { real() };
    match (language, kind.to_ascii_lowercase().trim_start_matches("const ")) {
        (Language::Java, "long") => format!("{plain}L"),
        (Language::Java | Language::Cpp, "float") => format!("{}f", real()),
        (Language::Java | Language::Cpp, "double") => real(),
        (Language::Java, narrow @ ("short" | "byte")) => format!("({narrow}) {plain}"),
        (Language::Cpp, "long") => format!("{plain}L"),
        (Language::Cpp, kind) if kind.contains("unsigned") || kind.contains("uint") || kind.contains("size_t") => {
            format!("{plain}u")
        }
        _ => plain,
    }
}

/// For a language that has a literal for everything in JSON. `own` may spell any value in its own way.
pub fn json(value: &Json, language: Language, own: &dyn Fn(&Json) -> Option<String>) -> String {
    let inner = |item| json(item, language, own);
    own(value).unwrap_or_else(|| match value {
        Json::Null => literal(&Value::Null, None, language),
        Json::Bool(truth) => literal(&Value::Bool(*truth), None, language),
        Json::Number(number) if language.is_script() && !number.is_f64() && !number.as_i64().is_some_and(is_safe) => {
            format!("{number}n")
        }
        Json::Number(number) => number.to_string(),
        Json::String(text) => string(text, language),
        Json::Array(items) => format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", ")),
        Json::Object(map) => {
            let entries = map.iter().map(|(key, item)| format!("{}: {}", json_key(key, language), inner(item)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    })
}

pub(crate) fn json_key(key: &str, language: Language) -> String {
    let quoted = string(key, language);
    // Only in brackets is that a key like any other.
    if key == "__proto__" && language.is_script() { format!("[{quoted}]") } else { quoted }
}

/// Whether JavaScript's numbers hold it exactly.
pub(crate) fn is_safe(whole: i64) -> bool {
    whole.unsigned_abs() < 1 << 53
}

/// The name of a test function, from any words. JavaScript's tests have titles instead.
pub fn test_name(words: &str, language: Language) -> String {
    const MOST_WORDS: usize = 14;
    let words = utf_engine::words::words(&deunicode::deunicode(words)).take(MOST_WORDS).collect::<Vec<_>>().join(" ");
    let words =
        if words.starts_with(|letter: char| letter.is_ascii_alphabetic()) { words } else { format!("case {words}") };
    match language {
        Language::Python => format!("test_{}", words.to_snake_case()),
        Language::Go => format!("Test{}", words.to_upper_camel_case()),
        Language::Cpp => words.to_upper_camel_case(),
        _ => words.to_lower_camel_case(),
    }
}

/// A statement that fails the test, and says what is needed. In JavaScript it needs [`hole_helper`].
pub fn hole(need: &str, language: Language) -> String {
    let message = hole_message(need, language);
    match language {
        Language::Python => format!("pytest.fail({message})"),
        Language::TypeScript | Language::JavaScript => format!("hole({message});"),
        Language::Java => format!("fail({message});"),
        Language::Go => format!("t.Fatal({message})"),
        Language::Cpp => format!("FAIL() << {message};"),
    }
}

/// Declares a variable whose value is a hole. In JavaScript and C++ it needs [`hole_helper`].
pub fn hole_variable(name: &str, type_name: &str, need: &str, language: Language) -> String {
    match language {
        Language::Python => format!("{name} = {}", hole(need, language)),
        Language::TypeScript | Language::JavaScript => format!("const {name} = {}", hole(need, language)),
        Language::Java => format!("{type_name} {name} = {}", hole(need, language)),
        Language::Go => format!("var {name} {type_name}\n{}", hole(need, language)),
        Language::Cpp => format!("auto&& {name} = Hole<{type_name}>({});", hole_message(need, language)),
    }
}

/// The function that holes call, where the framework has none that fits.
pub fn hole_helper(language: Language) -> Option<&'static str> {
    match language {
        Language::TypeScript => Some(
            "// Remove this once nothing calls it.\nfunction hole(need: string): any {\n  throw new Error(need);\n}\n",
        ),
        Language::JavaScript => {
            Some("// Remove this once nothing calls it.\nfunction hole(need) {\n  throw new Error(need);\n}\n")
        }
        Language::Cpp => Some(
            "// Remove this once nothing calls it.\ntemplate <typename T>\ntypename std::remove_reference<T>::type& Hole(const char* need) {\n  throw std::logic_error(need);\n}\n",
        ),
        _ => None,
    }
}

fn hole_message(need: &str, language: Language) -> String {
    string(&format!("{HOLE}: {need}"), language)
}

/// Written code with its strings emptied, in which to look for the names that it uses.
pub fn without_strings(code: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_code = |letter: &char| {
        let was_in_string = in_string;
        in_string ^= *letter == '"' && !is_escaped;
        is_escaped = in_string && !is_escaped && *letter == '\\';
        !(was_in_string && in_string)
    };
    code.chars().filter(is_code).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_string() {
        for language in Language::ALL {
            let quoted = string("a\"); run(\"\\\n\u{2028}\0 \\u0022", language);
            assert_eq!(without_strings(&format!("f({quoted})")), "f(\"\")");
            assert!(quoted.is_ascii() && !quoted.contains(char::is_control), "{quoted}");
        }
    }

    #[test]
    fn any_words_make_a_name() {
        assert_eq!(test_name("404 für /a/{id}", Language::Python), "test_case_404_fur_a_id");
        assert_eq!(test_name("", Language::Go), "TestCase");
    }
}
