//! The environment, and above it an env file if one was named.

use std::path::Path;

use anyhow::{Context as _, Result};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::text_file::TextFile;

/// It holds keys, and so has no `Debug`.
#[derive(Default)]
pub(super) struct Variables(FxHashMap<String, String>);

impl Variables {
    pub fn with_file(path: &Path, context: &Context<'_>) -> Result<Self> {
        let file =
            TextFile::read(&context.existing(path)?).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::with_text(&file.text))
    }

    /// Lines of `NAME=value`, and no others count. The dotenv libraries expand `$NAME`, by which a file could pass
    /// any secret of the environment off as its own key.
    pub fn with_text(text: &str) -> Self {
        let entries = text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| {
            let (name, value) = (name.trim().trim_start_matches("export ").trim(), value.trim());
            let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.split_once(quote));
            let value = quoted.or_else(|| value.split_once(" #")).map_or(value, |(value, _)| value);
            (name.to_owned(), value.trim().to_owned())
        });
        Self(entries.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.in_file(name).or_else(|| Self::of_process(name))
    }

    pub fn in_file(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }

    pub fn of_process(name: &str) -> Option<String> {
        std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }
}
