//! `utf init`: sets a project up.

use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::Project;
use crate::settings::{CONFIG_FILE, Loaded};
use crate::text_file::write_atomically;
use crate::{Context, Effect, Operation, Outcome, Refusal};

const TEMPLATE: &str = include_str!("settings/template.yaml");

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Init {
    /// Replace the settings file if there is one.
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Initialised {
    pub written: Vec<String>,
}

impl Operation for Init {
    type Output = Initialised;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Initialised> {
        let path = context.root.join(CONFIG_FILE);
        if path.exists() && !self.force {
            return Err(Refusal(context.shown(CONFIG_FILE).into()).into());
        }
        // The settings that are there may be broken, which is a reason to start afresh.
        Project::with_settings(&context.root, Loaded::defaults().into()).set_up()?;
        write_atomically(&path, TEMPLATE.as_bytes())?;
        Ok(Initialised { written: vec![context.shown(CONFIG_FILE)] })
    }
}

impl Outcome for Initialised {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.written.iter().try_for_each(|file| writeln!(out, "Wrote {file}."))?;
        writeln!(out, "Next:")?;
        writeln!(out, "  utf check --select hollow     finds the tests that cannot fail, and asks for no contracts")?;
        writeln!(out, "  utf check --write-baseline    waives today's findings, so that the gate holds only new tests")
    }
}
