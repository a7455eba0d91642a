//! Merges the settings files over the defaults key by key, so that every complaint has its line.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use utf_design::input::plain_key;
use utf_engine::Place;
use utf_engine::words::nearest;

use super::spelling::as_meant;
use super::{Compiled, Settings};
use crate::text_file::TextFile;
use crate::yaml::Yaml;

pub const CONFIG_FILE: &str = ".utf/utf-config.yaml";
pub(crate) const RULES_FOLDER: &str = ".utf/rules";

/// Keys of Universal Test Framework 1.0.3 that mean nothing here.
const WITHOUT_EFFECT: &[&str] = &[
    "coverage.by_test_type",
    "execution.auto_run_after_generate",
    "execution.enabled",
    "feedback",
    "mutation.enabled",
    "registry.rest_api_key",
    "registry.rest_url",
    "reporting.auto_report",
    "template_completion",
];

pub struct Loaded {
    pub values: Settings,
    pub compiled: Compiled,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Warning {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.message)
    }
}

impl Loaded {
    /// The files that hold settings, from the root, in the order in which they apply.
    pub fn files(root: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(root.join(RULES_FOLDER)).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_yaml =
            |name: &String| [".yaml", ".yml"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending));
        let mut rules: Vec<String> = names.filter(is_yaml).map(|name| format!("{RULES_FOLDER}/{name}")).collect();
        rules.sort();
        let main = [CONFIG_FILE, ".utf/utf-config.yml"].into_iter().filter(|file| root.join(file).exists());
        main.map(str::to_owned).chain(rules).collect()
    }

    pub fn defaults() -> Self {
        let values = Settings::default();
        Self { compiled: values.compile().expect("the defaults are valid"), values, warnings: Vec::new() }
    }

    pub fn read(root: &Path) -> Result<Self> {
        let defaults = serde_json::to_value(Settings::default())?;
        let mut merger = Merger { merged: defaults.clone(), defaults, warnings: Vec::new() };
        for file in Self::files(root) {
            let text = TextFile::read(&root.join(&file)).with_context(|| format!("cannot read {file}"))?.text;
            merger.merge(&Yaml::parse(&text, &file)?, "", &Place { file: file.clone(), line: 1 })?;
        }
        let values: Settings = serde_json::from_value(merger.merged)?;
        Ok(Self { compiled: values.compile()?, values, warnings: merger.warnings })
    }
}

struct Merger {
    defaults: Value,
    merged: Value,
    warnings: Vec<Warning>,
}

impl Merger {
    /// `key` is dotted, and empty for a whole file.
    fn merge(&mut self, given: &Yaml, key: &str, place: &Place) -> Result<()> {
        let pointer = pointer(key);
        match (self.defaults.pointer(&pointer), given) {
            (None, _) => self.warnings.push(Warning { place: place.clone(), message: self.complaint(key) }),
            // A key or section that is left empty keeps its value.
            (Some(_), Yaml::Scalar(Value::Null)) => {}
            (Some(Value::Object(section)), Yaml::Map(entries)) if !section.is_empty() => {
                for (name, value) in entries {
                    let place = Place { file: place.file.clone(), line: name.referenced.line() as u32 };
                    let name = plain_key(&name.value);
                    self.merge(&value.value, &if key.is_empty() { name } else { format!("{key}.{name}") }, &place)?;
                }
            }
            (Some(Value::Object(section)), _) if !section.is_empty() => {
                let example = section.keys().next().map_or("", String::as_str);
                bail!(
                    "{place}: {} must hold keys with values, such as `{example}:`",
                    if key.is_empty() { "the file".to_owned() } else { format!("`{key}`") }
                )
            }
            (Some(default), _) => {
                let value = as_meant(given.to_json(), default, key).with_context(|| format!("{place}: `{key}`"))?;
                if let Some(slot) = self.merged.pointer_mut(&pointer) {
                    *slot = value;
                }
                let settings = serde_json::from_value::<Settings>(self.merged.clone()).map_err(anyhow::Error::from);
                settings.and_then(|settings| settings.compile()).with_context(|| format!("{place}: `{key}`"))?;
            }
        }
        Ok(())
    }

    fn complaint(&self, key: &str) -> String {
        if WITHOUT_EFFECT.contains(&key) {
            return format!("`{key}` has no effect in utf");
        }
        let mut known: Vec<String> = WITHOUT_EFFECT.iter().map(|key| (*key).to_owned()).collect();
        for (section, keys) in self.defaults.as_object().into_iter().flatten() {
            known.push(section.clone());
            known.extend(keys.as_object().into_iter().flatten().map(|(name, _)| format!("{section}.{name}")));
        }
        // A right name in the wrong section, or else the nearest spelling.
        let name = key.rsplit('.').next().unwrap_or(key);
        let misplaced = known.iter().map(String::as_str).find(|known| known.rsplit('.').next() == Some(name));
        match misplaced.or_else(|| nearest(key, known.iter().map(String::as_str), usize::MAX).first().copied()) {
            Some(near) => format!("unknown key `{key}`; the nearest known key is `{near}`"),
            None => format!("unknown key `{key}`"),
        }
    }
}

fn pointer(key: &str) -> String {
    key.split('.')
        .filter(|part| !part.is_empty())
        .map(|part| format!("/{}", part.replace('~', "~0").replace('/', "~1")))
        .collect()
}
