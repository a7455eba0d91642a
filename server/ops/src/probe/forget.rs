//! `utf probe forget`: drops the evidence of a probe that is no longer wanted.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_store::Registry;

use crate::{Context, Effect, Operation, Outcome};

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    pub requirements: usize,
}

impl Operation for Forget {
    type Output = Forgotten;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Forgotten> {
        let path = context.open_project()?.registry_path();
        context.confine(&path)?;
        let forget = || Registry::open(&path)?.write(|store| store.forget_probe(&self.name, None));
        let requirements = if path.exists() { forget()? } else { 0 };
        ensure!(requirements > 0, "no probe is recorded as `{}`; `utf trace` lists their names", self.name);
        Ok(Forgotten { requirements })
    }
}

impl Outcome for Forgotten {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Forgot its evidence for {}.", counted(self.requirements, "requirement"))
    }
}
