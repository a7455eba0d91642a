//! An input that is a file, or is given in place.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use utf_design::input::Node;
use utf_design::model::Model;
use utf_design::pict;
use utf_design::suite::Suite;

use super::document;
use crate::Context;
use crate::text_file::TextFile;

#[derive(Debug, Clone)]
pub enum Source {
    File(PathBuf),
    Given(Value),
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(match unpacked(Value::deserialize(input)?) {
            Value::String(text) => Self::File(text.into()),
            value => Self::Given(value),
        })
    }
}

/// Some clients send every list and object as the text of its JSON.
pub(super) fn unpacked(value: Value) -> Value {
    let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    inner.filter(|inner| inner.is_array() || inner.is_object()).unwrap_or(value)
}

/// The schema of a [`Source`] that is an object, or else a list, where it is no path.
pub(super) struct PathOr<const IS_LIST: bool>;

impl<const IS_LIST: bool> JsonSchema for PathOr<IS_LIST> {
    fn schema_name() -> Cow<'static, str> {
        if IS_LIST { "PathOrList" } else { "PathOrObject" }.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        match IS_LIST {
            true => json_schema!({"type": ["array", "string"], "items": {}}),
            false => json_schema!({"type": ["object", "string"]}),
        }
    }
}

struct File {
    name: String,
    /// In small letters.
    ending: String,
    text: String,
}

pub(super) fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl File {
    fn read(path: &Path, context: &Context<'_>) -> Result<Self> {
        let name = path.display().to_string();
        let text = TextFile::read(&context.existing(path)?).with_context(|| format!("cannot read {name}"))?.text;
        let damaged = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        ensure!(damaged.is_none(), "{name}:{}: this is not UTF-8; save the file as that", damaged.unwrap_or(0) + 1);
        Ok(Self { name, ending: ending_of(path), text })
    }

    /// Where the name does not tell the format, only a bracket at the start tells of a document.
    fn document(&self) -> Option<Result<Node>> {
        let Self { name, text, .. } = self;
        match self.ending.as_str() {
            "json" | "jsonc" => Some(document::json(text, name)),
            "yaml" | "yml" => Some(document::yaml(text, name)),
            "csv" | "tsv" | "pict" => None,
            // What Python prints for a list is YAML.
            _ if text.trim_start().starts_with(['[', '{']) => {
                Some(document::json(text, name).or_else(|error| document::yaml(text, name).map_err(|_| error)))
            }
            _ => None,
        }
    }
}

impl Source {
    pub(super) fn path(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// `argument` stands for the file's name where there is none.
    pub(super) fn document(&self, argument: &str, context: &Context<'_>) -> Result<Node> {
        self.read(argument, context, Ok, |file| document::yaml(&file.text, &file.name))
    }

    pub(super) fn model(&self, constraints: Option<&Self>, context: &Context<'_>) -> Result<Model> {
        let constraints = constraints.map(|source| source.document("constraints", context)).transpose()?;
        let of_pict = |file: File| constraints.iter().try_fold(pict::read(&file.text, &file.name)?, Model::constrained);
        self.read("parameters", context, |document| Model::read(&document, constraints.as_ref()), of_pict)
    }

    pub(super) fn suite(&self, argument: &str, model: &Model, context: &Context<'_>) -> Result<Suite> {
        let of_table = |file: File| Suite::of_table(&file.text, &file.name, model);
        self.read(argument, context, |document| Suite::of_document(&document, model), of_table)
    }

    fn read<T>(
        &self,
        argument: &str,
        context: &Context<'_>,
        of_document: impl FnOnce(Node) -> Result<T>,
        of_other: impl FnOnce(File) -> Result<T>,
    ) -> Result<T> {
        let file = match self {
            Self::Given(value) => return of_document(Node::of(value, argument)),
            Self::File(path) => File::read(path, context)?,
        };
        match file.document() {
            Some(document) => of_document(document?),
            None => of_other(file),
        }
    }
}
