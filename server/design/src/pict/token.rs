//! The words and signs of a constraint.

use std::fmt::{self, Display};

use crate::label::quoted;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    /// `[Name]`
    Name(String),
    Text(String),
    Number(f64),
    /// In capitals.
    Word(String),
    Sign(&'static str),
    /// What could not be read.
    Stray(String),
}

/// The longer ones first.
const SIGNS: [&str; 12] = ["<>", "<=", ">=", "=", "<", ">", "(", ")", "{", "}", ",", ";"];

impl Token {
    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Self::Word(word) if word == wanted) || matches!(self, Self::Sign(sign) if *sign == wanted)
    }

    pub fn leads_a_predicate(&self) -> bool {
        ["IF", "NOT", "("].iter().any(|lead| self.is(lead))
    }
}

impl Display for Token {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, "the name {}", quoted(name)),
            Self::Text(text) => write!(out, "the text {}", quoted(text)),
            Self::Number(number) => write!(out, "{number}"),
            Self::Word(text) | Self::Stray(text) => write!(out, "`{}`", crate::label::of_text(text)),
            Self::Sign(sign) => write!(out, "`{sign}`"),
        }
    }
}

pub(super) fn split(mut line: &str) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let run = |belongs: fn(char) -> bool| line.find(|letter| !belongs(letter)).unwrap_or(line.len());
        let first = line.chars().next()?;
        let read = match first {
            '[' => enclosed(line, ']').map(|(name, length)| (Token::Name(name.trim().to_owned()), length)),
            '"' => enclosed(line, '"').map(|(text, length)| (Token::Text(text), length)),
            '0'..='9' | '-' | '+' | '.' => {
                let longest = run(|letter| letter.is_ascii_digit() || "+-.eE".contains(letter));
                // In `1ELSE`, the letter is no exponent.
                let length = line[..longest].trim_end_matches(['e', 'E']).len();
                super::number(&line[..length]).map(|number| (Token::Number(number), length))
            }
            _ if first.is_alphabetic() => {
                let length = run(char::is_alphabetic);
                Some((Token::Word(line[..length].to_uppercase()), length))
            }
            _ => SIGNS.into_iter().find(|sign| line.starts_with(sign)).map(|sign| (Token::Sign(sign), sign.len())),
        };
        let (token, length) = read.unwrap_or_else(|| {
            let length = run(|letter| !letter.is_whitespace() && letter != ';');
            (Token::Stray(line[..length].to_owned()), length)
        });
        line = &line[length..];
        Some(token)
    })
}

/// What stands between the first letter and `closer`, and the length with both.
fn enclosed(line: &str, closer: char) -> Option<(String, usize)> {
    let (mut inner, mut letters) = (String::new(), line.char_indices().skip(1).peekable());
    while let Some((at, letter)) = letters.next() {
        if letter == closer {
            return Some((inner, at + 1));
        }
        let escaped = letters.next_if(|(_, next)| letter == '\\' && matches!(next, '\\' | '"' | ']'));
        inner.push(escaped.map_or(letter, |(_, next)| next));
    }
    None
}
