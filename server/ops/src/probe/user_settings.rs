//! What only the user may decide. It is kept outside every project, and no argument of a call reaches it.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use utf_probe::{HostRule, Policy};

use crate::text_file::TextFile;
use crate::yaml::Yaml;

pub struct UserSettings {
    pub policy: Policy,
    pub browser: Option<PathBuf>,
}

impl UserSettings {
    /// On every call, so that a running server follows a change.
    pub fn read() -> Result<Self> {
        let path = crate::config_folder().map(|folder| folder.join("settings.yaml"));
        let source =
            path.as_ref().map_or_else(|| "$UTF_CONFIG_DIR/settings.yaml".to_owned(), |path| path.display().to_string());
        let text = match path.map(|path| TextFile::read(&path)) {
            Some(Ok(file)) => file.text,
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => bail!("cannot read {source}: {error}"),
            _ => String::new(),
        };
        let policy = Policy { allowed: Vec::new(), denied: Vec::new(), allows_public: true, source: source.clone() };
        let mut settings = Self { policy, browser: None };
        if text.trim().is_empty() {
            return Ok(settings);
        }
        // An unknown key is an error, since a misspelt denial must not pass for none.
        for (section, line, keys) in Yaml::parse(&text, &source)?.entries().with_context(|| source.clone())? {
            ensure!(section == "probe", "{source}:{line}: unknown key `{section}`; the only one is `probe`");
            for (key, line, value) in keys.entries().with_context(|| format!("{source}:{line}"))? {
                settings.set(&key, value).with_context(|| format!("{source}:{line}: `probe.{key}`"))?;
            }
        }
        Ok(settings)
    }

    fn set(&mut self, key: &str, given: &Yaml) -> Result<()> {
        let rules = || -> Result<Vec<HostRule>> { given.texts()?.iter().map(|rule| rule.parse()).collect() };
        match key {
            "allowed_hosts" => self.policy.allowed = rules()?,
            "denied_hosts" => self.policy.denied = rules()?,
            "public_hosts" => self.policy.allows_public = serde_json::from_value(given.to_json())?,
            "browser" => {
                self.browser = serde_json::from_value(given.to_json())?;
                let is_clear = |path: &PathBuf| path.is_absolute() || path.components().count() == 1;
                ensure!(self.browser.as_ref().is_none_or(is_clear), "give an absolute path, or a name on PATH");
            }
            _ => bail!("unknown key; the keys are allowed_hosts, denied_hosts, public_hosts and browser"),
        }
        Ok(())
    }
}
