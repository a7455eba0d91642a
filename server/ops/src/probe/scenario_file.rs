//! Reads a scenario from YAML.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use serde_json::{Value, json};
use utf_probe::Spec;
use utf_probe::scenario::{Scenario, Step};

use crate::Context;
use crate::text_file::TextFile;
use crate::yaml::Yaml;

pub struct ScenarioFile {
    /// From the project root.
    pub path: String,
    pub scenario: Scenario,
    pub why: Option<String>,
    /// Each requirement, with how many of the first steps bear on it.
    pub requirements: BTreeMap<String, usize>,
}

impl ScenarioFile {
    /// `base_url` takes the place of the file's.
    pub fn read(context: &Context<'_>, given: &Path, base_url: Option<&str>) -> Result<Self> {
        let (path, name) = (context.existing(given)?, given.display().to_string());
        let text = TextFile::read(&path).with_context(|| format!("cannot read {name}"))?.text;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut file = Self {
            path: crate::project::relative(&path, &context.root),
            scenario: Scenario { name: stem, base_url: None, headers: Default::default(), steps: Vec::new() },
            why: None,
            requirements: BTreeMap::new(),
        };
        for (key, line, value) in Yaml::parse(&text, &name)?.entries().with_context(|| name.clone())? {
            match (key.as_str(), value) {
                ("steps", Yaml::List(steps)) => {
                    for step in steps.iter().filter(|step| !step.value.to_json().is_null()) {
                        file.add_step(&step.value, &name, step.referenced.line())?;
                    }
                }
                _ => file.set(&key, value).with_context(|| format!("{name}:{line}: `{key}`"))?,
            }
        }
        file.scenario.base_url = base_url.map(str::to_owned).or(file.scenario.base_url);
        file.scenario
            .validate()
            .map_err(|error| if format!("{error}").starts_with(&name) { error } else { error.context(name) })?;
        Ok(file)
    }

    fn set(&mut self, key: &str, given: &Yaml) -> Result<()> {
        match key {
            "name" => self.scenario.name = given.texts()?.join(" "),
            "why" => self.why = Some(given.texts()?.join(" ")),
            "base_url" => self.scenario.base_url = serde_json::from_value(given.to_json())?,
            "headers" => self.scenario.headers = serde_json::from_value(given.to_json())?,
            "requirement" | "requirements" => self.cite(given.texts()?, usize::MAX),
            "steps" => bail!("it must be a list"),
            _ => bail!("unknown key; the keys are name, why, requirements, base_url, headers and steps"),
        }
        Ok(())
    }

    pub fn cite(&mut self, ids: Vec<String>, steps: usize) {
        for id in ids.iter().flat_map(|ids| ids.split([',', ' '])).filter(|id| !id.is_empty()) {
            let known = self.requirements.entry(id.to_owned()).or_default();
            *known = steps.max(*known);
        }
    }

    fn add_step(&mut self, given: &Yaml, file: &str, line: u64) -> Result<()> {
        let (number, place) = (self.scenario.steps.len() + 1, format!("{file}:{line}"));
        let mut step = Step { name: format!("step {number}"), place, spec: Spec::default(), capture: BTreeMap::new() };
        let mut of_spec = json!({});
        for (key, line, value) in given.entries().with_context(|| step.place.clone())? {
            let mut set = || -> Result<()> {
                match key.as_str() {
                    "name" => step.name = value.texts()?.join(" "),
                    "capture" => step.capture = serde_json::from_value(value.to_json())?,
                    "requirement" | "requirements" => self.cite(value.texts()?, number),
                    _ => {
                        of_spec[&key] = match (key.as_str(), value.to_json()) {
                            ("assertions", _) => value.texts()?.into(),
                            ("expected_status" | "max_ms" | "timeout_seconds", Value::String(quoted)) => {
                                quoted.trim().parse().unwrap_or(Value::String(quoted))
                            }
                            (_, plain) => plain,
                        };
                        step.spec = serde_json::from_value(of_spec.clone())?;
                    }
                }
                Ok(())
            };
            set().with_context(|| format!("{file}:{line}: `{key}`"))?;
        }
        self.scenario.steps.push(step);
        Ok(())
    }
}
