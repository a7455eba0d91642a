//! A scenario as a test with a contract. `steps` decides what the test does, and a [`Writer`] spells it.

mod contract;
mod playwright;
mod pytest;
mod stand_ins;
mod steps;
mod writer;

use anyhow::Result;
use utf_design::package::one_line;
use utf_engine::{Language, block_comment};

use crate::scenario::Scenario;
use crate::scenario::template::Setting;
use stand_ins::StandIns;
use steps::Steps;
use writer::Writer;

/// What a scenario's steps do not tell of its contract.
pub struct Purpose<'a> {
    pub id: &'a str,
    pub why: Option<&'a str>,
    pub requirements: &'a [String],
}

pub struct Exported {
    pub code: String,
    /// The packages that it imports.
    pub needs: Vec<&'static str>,
    /// What the scenario does and the test does not, or what is left to do.
    pub notes: Vec<String>,
}

/// As pytest for Python, and otherwise as Playwright.
pub fn export(scenario: &Scenario, purpose: &Purpose<'_>, language: Language) -> Result<Exported> {
    scenario.validate()?;
    let writer: &dyn Writer =
        if language == Language::Python { &pytest::Pytest } else { &playwright::Playwright(language) };
    let stand_ins = StandIns::of(scenario)?;
    let steps = Steps { writer, say: writer.phrases(), language, stand_ins: &stand_ins };
    let base = steps.text(scenario.base_url.as_deref().unwrap_or_default().trim_end_matches('/'), Setting::Url);
    let (mut body, mut notes) = (Vec::new(), stand_ins.notes("base_url"));
    for (at, step) in scenario.steps.iter().enumerate() {
        body.push(steps.step(scenario, at)?);
        notes.extend(stand_ins.notes(&step.place));
        notes.extend(step.spec.stress.then(|| format!("{}: layer 4 is not exported", step.place)));
    }
    let section = |section| one_line(&contract::section(section, scenario, purpose, &stand_ins));
    let block = |indent: &str| block_comment(language, indent, "\n", purpose.id, &section);
    let (code, needs) = writer.file(&stand_ins.hidden_in(&scenario.name), &base, &block, &body.join("\n\n"));
    Ok(Exported { code, needs, notes })
}
