//! The values that can be known from source, and written as literals in every language.

use super::tokens;
use crate::Language;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    /// JavaScript's `undefined`.
    Missing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Value>),
}

/// What a type's values can be written as.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Sort {
    Int {
        min: i64,
        max: i64,
    },
    Float,
    Text,
    Bool,
    List(Box<Sort>),
    #[default]
    Other,
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub(super) fn is_absent(&self) -> bool {
        matches!(self, Self::Null | Self::Missing)
    }

    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool(_) => Sort::Bool,
            Self::Int(_) => Sort::INT,
            Self::Float(_) => Sort::Float,
            Self::Text(_) => Sort::Text,
            _ => Sort::Other,
        }
    }

    pub(super) fn length(&self) -> Option<usize> {
        match self {
            // The languages count anything else in three different ways.
            Self::Text(text) => text.is_ascii().then_some(text.len()),
            Self::List(items) => Some(items.len()),
            _ => None,
        }
    }

    pub(super) fn is_truthy(&self, language: Language) -> bool {
        match self {
            Self::Null | Self::Missing => false,
            Self::Bool(truth) => *truth,
            Self::Int(_) | Self::Float(_) => self.number() != Some(0.0),
            Self::Text(text) => !text.is_empty() || language == Language::Cpp,
            Self::List(items) => !items.is_empty() || language.is_script(),
        }
    }
}

impl Sort {
    pub const INT: Self = Self::Int { min: -(1 << 53), max: 1 << 53 };

    pub fn of_type(type_name: &str, language: Language) -> Self {
        let name = type_name.trim().trim_start_matches("readonly ");
        let list = |item: &str| Self::List(Box::new(Self::of_type(item, language)));
        let is_absence = |part: &&str| matches!(*part, "None" | "null" | "undefined");
        let mut present = name.split('|').map(str::trim).filter(|part| !is_absence(part));
        let Some(name) = present.next().filter(|_| present.next().is_none()) else { return Self::Other };
        if let Some(item) = name.strip_suffix("[]").or_else(|| name.strip_prefix("[]")) {
            return if language == Language::Cpp || item.contains("=>") { Self::Other } else { list(item) };
        }
        if language == Language::Cpp {
            // A test cannot pass a literal where the function may write.
            let is_writable = name.contains('&') && !name.contains("const");
            if tokens(name).eq(["const", "char"]) && name.matches('*').count() == 1 {
                return Self::Text;
            } else if is_writable || name.contains(['*', '(']) {
                return Self::Other;
            }
        }
        if let Some((outer, inner)) = name.split_once(['<', '[']) {
            let Some((item, after)) = inner.rsplit_once(['>', ']']) else { return Self::Other };
            return match tokens(outer).last() {
                _ if language == Language::Go || after.contains(':') => Self::Other,
                Some("Optional") if language == Language::Python => Self::of_type(item, language),
                Some(
                    "list" | "List" | "Sequence" | "Iterable" | "Collection" | "Array" | "ReadonlyArray" | "vector",
                ) => list(item),
                _ => Self::Other,
            };
        }
        let words: Vec<&str> = tokens(name).filter(|word| !matches!(*word, "const" | "std")).collect();
        let signed = |bits: u32| Self::Int { min: -(1 << (bits - 1)), max: (1 << (bits - 1)) - 1 };
        let unsigned = |bits: u32| Self::Int { min: 0, max: (1 << bits) - 1 };
        match (language, words.join(" ").trim_end_matches("_t")) {
            (Language::Go, _) if name.contains(['*', '.']) => Self::Other,
            (Language::Python, "int") => Self::INT,
            (Language::Python, "list") => list(""),
            (Language::Python, "str") | (Language::Java, "String" | "CharSequence") => Self::Text,
            (Language::Java, "byte" | "Byte") | (_, "int8") => signed(8),
            (Language::Go, "byte") | (_, "uint8") => unsigned(8),
            (Language::Java, "Short") | (_, "short" | "int16") => signed(16),
            (Language::Java, "Integer") | (_, "int" | "int32") => signed(32),
            (Language::Java, "Long") | (_, "long" | "long long" | "int64") => Self::INT,
            (_, "uint16" | "unsigned short") => unsigned(16),
            (_, "uint" | "uint32" | "unsigned" | "unsigned int") => unsigned(32),
            (_, "uint64" | "size" | "unsigned long") => unsigned(53),
            (Language::Java, "Double" | "Float") | (_, "number" | "float" | "double" | "float32" | "float64") => {
                Self::Float
            }
            (_, "string" | "string_view") => Self::Text,
            (Language::Java, "Boolean") | (_, "bool" | "boolean") => Self::Bool,
            _ => Self::Other,
        }
    }

    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int { min, max }, Value::Int(number)) => (min..=max).contains(&number),
            (Self::Float, Value::Int(_) | Value::Float(_)) | (Self::Text, Value::Text(_)) => true,
            (Self::Bool, Value::Bool(_)) => true,
            (Self::List(sort), Value::List(items)) => items.iter().all(|item| sort.admits(item)),
            _ => false,
        }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Other)
    }

    /// An ordinary value.
    pub(super) fn sample(&self) -> Option<Value> {
        Some(match self {
            Self::Int { .. } | Self::Float => Value::Int(2),
            Self::Text => Value::Text("example".to_owned()),
            Self::Bool => Value::Bool(false),
            Self::List(item) if item.is_scalar() => Value::List(vec![item.sample()?]),
            _ => return None,
        })
    }

    pub(super) fn empty(&self) -> Option<Value> {
        match self {
            Self::Int { .. } | Self::Float => Some(Value::Int(0)),
            _ => self.of_length(0),
        }
    }

    pub(super) fn of_length(&self, length: usize) -> Option<Value> {
        const LONGEST_TEXT: usize = 100_000;
        const LONGEST_LIST: usize = 12;
        match self {
            Self::Text if length <= LONGEST_TEXT => Some(Value::Text("a".repeat(length))),
            Self::List(_) if length == 0 => Some(Value::List(Vec::new())),
            Self::List(item) if length <= LONGEST_LIST && item.is_scalar() => {
                Some(Value::List(vec![item.sample()?; length]))
            }
            _ => None,
        }
    }
}
