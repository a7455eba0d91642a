//! How each language writes a sabotage.

use utf_model::{Edit, Span};

use crate::form::{Kind, Node};
use crate::lines::line_start;
use crate::source::tokens;
use crate::{Dialect, Language};

/// What goes before an expression, and after it.
pub(super) type Wrapping = (String, &'static str);

const JAVA_NUMBERS: [&str; 7] = ["byte", "short", "char", "int", "long", "float", "double"];

/// An expression that tells whether a site is switched on.
fn is_on(language: Language, site: u32) -> String {
    match language {
        Language::Python => format!("__import__('utf_sabotage').at({site})"),
        // The code may be sent to a browser, which has no `process`.
        Language::TypeScript | Language::JavaScript => format!("!!globalThis.process?.utfAt?.({site})"),
        Language::Java => format!("UtfSabotage.at({site})"),
        Language::Go => format!("utfAt({site})"),
        Language::Cpp => format!("::utf_sabotage::at({site})"),
    }
}

pub(super) fn preamble(dialect: Dialect, text: &str) -> Option<Edit> {
    match dialect {
        Dialect::Cpp => Some(Edit::insert(0, "#include \"utf_sabotage.h\"\n#line 1\n")),
        Dialect::TypeScript | Dialect::Tsx => {
            let after_shebang = text.find('\n').filter(|_| text.starts_with("#!")).map_or(0, |end| end + 1);
            Some(Edit::insert(after_shebang, "// @ts-nocheck\n"))
        }
        _ => None,
    }
}

pub(super) fn flipped(language: Language, site: u32) -> Wrapping {
    let is_on = is_on(language, site);
    let before = match language {
        Language::Python => format!("({is_on} == (not ("),
        // A statement that began with a bracket would continue the line before it.
        Language::TypeScript | Language::JavaScript => format!("{is_on} === ((!("),
        Language::Java | Language::Go => format!("({is_on} != (("),
        Language::Cpp => format!("({is_on} != static_cast<bool>(("),
    };
    (before, ")))")
}

pub(super) fn changed_field(language: Language, site: u32) -> Option<Wrapping> {
    dynamic_call(language, "stored", site)
}

fn dynamic_call(language: Language, function: &str, site: u32) -> Option<Wrapping> {
    let callee = match language {
        Language::Python => format!("__import__('utf_sabotage').{function}"),
        _ if language.is_script() => format!("(globalThis.process?.utfValues?.{function} ?? ((_, value) => value))"),
        _ => return None,
    };
    Some((format!(" {callee}({site}, ("), "))"))
}

pub(super) fn changed_value(language: Language, result: &str, site: u32) -> Option<Wrapping> {
    match language {
        Language::Java if JAVA_NUMBERS.contains(&result) || result == "boolean" => {
            Some((format!(" UtfSabotage.primitive({site}, ({result}) ("), "))"))
        }
        Language::Java if !result.is_empty() => Some((format!(" UtfSabotage.object({site}, ("), "))")),
        // A pointer that only one may own cannot be handed through a call.
        Language::Cpp if is_cpp_value(result) && !result.contains("unique_ptr") => {
            Some((format!(" ::utf_sabotage::returned<{result}>({site}, "), ")"))
        }
        _ => dynamic_call(language, "returned", site),
    }
}

fn is_cpp_value(result: &str) -> bool {
    !result.is_empty()
        && !result.ends_with(['*', '&'])
        && !result.contains('\n')
        && !matches!(tokens(result).next(), Some("void" | "auto" | "decltype"))
}

pub(super) fn dropped_body(body: Node<'_>, text: &str, result: &str, site: u32) -> Option<Edit> {
    let language = body.language();
    let is_on = is_on(language, site);
    body.first().filter(|_| body.is(Kind::Block))?;
    let value = match language {
        Language::Python => return dropped_python_body(body, text, &is_on),
        Language::TypeScript | Language::JavaScript => "",
        _ if result == "void" => "",
        Language::Java if result == "boolean" => "false",
        Language::Java if JAVA_NUMBERS.contains(&result) => "0",
        Language::Java if !result.is_empty() => "null",
        Language::Cpp if result.ends_with('*') && !result.starts_with("auto") => "nullptr",
        Language::Cpp if is_cpp_value(result) => &format!("::utf_sabotage::nothing<{result}>()"),
        _ => return None,
    };
    Some(Edit::insert(body.span().start() + 1, format!(" if ({is_on}) {{ return {value}; }} ")))
}

/// The docstring stays first.
fn dropped_python_body(body: Node<'_>, text: &str, is_on: &str) -> Option<Edit> {
    let is_text = |statement: &Node<'_>| {
        statement.is(Kind::Statement)
            && statement.first().is_some_and(|it| matches!(it.kind(), Kind::Text | Kind::Concatenation))
    };
    let first = body.children().find(|statement| !is_text(statement))?;
    let start = first.span().start();
    let before = &text[line_start(text, start)..start];
    let indent = &before[..before.len() - before.trim_start().len()];
    match before == indent {
        _ if matches!(first.text(), "pass" | "...") => None,
        true => Some(Edit::insert(start, format!("if {is_on}: return\n{indent}"))),
        false if Some(first) == body.first() => {
            Some(Edit::insert(start, format!("\n{indent} if {is_on}: return\n{indent} ")))
        }
        false => None,
    }
}

/// The names of a Go function's results, and the edits that give them where there are none.
pub(super) fn go_result_names(results: Option<Node<'_>>) -> Option<(Vec<String>, Vec<Edit>)> {
    let Some(results) = results else { return Some((Vec::new(), Vec::new())) };
    let (text, span) = (results.text(), results.span());
    let Some(list) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        let naming = vec![Edit::insert(span.start(), "(utf0 "), Edit::insert(span.end(), ")")];
        return Some((vec!["utf0".to_owned()], naming));
    };
    let mut depth = 0;
    let parts = list.split(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    });
    let parts: Vec<&str> = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    let first_word = |part: &str| part.split_whitespace().next().unwrap_or_default().to_owned();
    let has_name = |part: &&str| {
        let word = first_word(part);
        word != *part
            && tokens(&word).next() == Some(&word)
            && !["chan", "func", "interface", "struct"].contains(&word.as_str())
    };
    if list.contains('/') {
        None
    } else if parts.iter().any(has_name) {
        Some((parts.iter().map(|part| first_word(part)).filter(|name| name != "_").collect(), Vec::new()))
    } else {
        let named = parts.iter().enumerate().map(|(index, part)| {
            let start = span.start() + Span::of_slice(text, part).start();
            (format!("utf{index}"), Edit::insert(start, format!("utf{index} ")))
        });
        Some(named.unzip())
    }
}
