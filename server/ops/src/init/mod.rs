//! `utf init`: sets a project up, and an agent's client with it.

mod clients;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use clients::Client;

use crate::project::{Project, relative};
use crate::settings::{CONFIG_FILE, Loaded};
use crate::text_file::{TextFile, write_atomically};
use crate::{Context, Effect, Operation, Outcome, Refusal};

/// The template's first line points editors to it.
const SCHEMA_FILE: &str = ".utf/utf-config.schema.json";
const TEMPLATE: &str = include_str!("../settings/template.yaml");

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Init {
    pub client: Option<Client>,
    /// Also write the client's instruction and prompt files.
    pub instructions: bool,
    /// Replace the settings file; or with a client, that client's files.
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Initialised {
    pub written: Vec<String>,
    /// What `--instructions` would add.
    pub offered: Vec<String>,
}

struct Planned {
    path: PathBuf,
    text: String,
    existing: Option<TextFile>,
}

impl Planned {
    fn new(path: PathBuf, text: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let plan = || {
            let existing = path.exists().then(|| TextFile::read(&path)).transpose()?;
            anyhow::Ok((text(existing.as_ref().map_or("", |file| &file.text))?, existing))
        };
        let (text, existing) = plan().with_context(|| format!("{} was left as it is", path.display()))?;
        Ok(Self { path, text, existing })
    }

    fn changes_a_file(&self) -> bool {
        self.existing.as_ref().is_some_and(|file| file.text != self.text)
    }
}

impl Operation for Init {
    type Output = Initialised;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Initialised> {
        // Nothing is written until all is known to be possible.
        let (mut plan, mut offered) = (Vec::new(), Vec::new());
        let settings = context.root.join(CONFIG_FILE);
        if settings.exists() && self.client.is_none() && !self.force {
            return Err(Refusal(context.shown(CONFIG_FILE).into()).into());
        }
        if !settings.exists() || self.client.is_none() {
            plan.push(Planned { path: settings, text: TEMPLATE.to_owned(), existing: None });
            let schema = serde_json::to_string_pretty(&crate::settings::schema())? + "\n";
            plan.push(Planned { path: context.root.join(SCHEMA_FILE), text: schema, existing: None });
        }
        if let Some(client) = self.client {
            plan.push(Planned::new(client.configuration(&context.root)?, |old| client.with_entry(old, self.force))?);
            for (name, text) in client.guidance() {
                let file = Planned::new(context.root.join(&name), |_| Ok(text))?;
                if !self.instructions {
                    offered.extend(file.existing.is_none().then(|| context.shown(&name)));
                } else if file.changes_a_file() && !self.force {
                    return Err(Refusal(context.shown(&name).into()).into());
                } else {
                    plan.push(file);
                }
            }
        }
        plan.retain(|file| file.existing.is_none() || file.changes_a_file());

        // The settings that are there may be broken, which is a reason to start afresh.
        let project = Project::with_settings(&context.root, Loaded::defaults().into());
        project.set_up()?;
        for Planned { path, text, existing } in &plan {
            project.create_folder(path.parent().unwrap_or(&context.root))?;
            existing
                .as_ref()
                .map_or_else(|| write_atomically(path, text.as_bytes()), |file| file.rewrite(path, text))?;
        }
        if let Some(build) = checks_licences(&context.root) {
            let advice = "exclude `.utf/**` from that check, or utf's files may fail the build";
            context.progress.warn(&format!("{build} seems to check each file for a licence header: {advice}"));
        }
        Ok(Initialised {
            written: plan.iter().map(|file| relative(&file.path, &context.working_dir)).collect(),
            offered,
        })
    }
}

/// The build file that has Apache RAT or a licence plugin, if any does.
fn checks_licences(root: &Path) -> Option<&'static str> {
    const SIGNS: [&str; 5] =
        ["apache-rat", "org.nosphere.apache.rat", "license-maven-plugin", "hierynomus.license", "commons-parent"];
    let has_check = |text: &str| SIGNS.iter().any(|sign| text.contains(sign)) || text.contains("<groupId>org.apache</");
    let is_due = |text: &str| has_check(text) && !text.contains(".utf");
    ["pom.xml", "build.gradle", "build.gradle.kts"]
        .into_iter()
        .find(|build| TextFile::read(&root.join(build)).is_ok_and(|file| is_due(&file.text)))
}

impl Outcome for Initialised {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.written.iter().try_for_each(|file| writeln!(out, "Wrote {file}."))?;
        if !self.offered.is_empty() {
            writeln!(out, "To teach the agent the workflow too, run this again with --instructions. That adds:")?;
            self.offered.iter().try_for_each(|file| writeln!(out, "  {file}"))?;
        }
        writeln!(out, "Next:")?;
        writeln!(out, "  utf check --select hollow     finds the tests that cannot fail, and asks for no contracts")?;
        writeln!(out, "  utf check --write-baseline    waives today's findings, so that the gate holds only new tests")
    }
}
