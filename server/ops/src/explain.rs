//! `utf rule`: lists the rules, or explains one.

use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::Rule;
use utf_engine::rules::Group;
use utf_model::Severity;

use crate::style::{BAD, FAINT, GOOD, STRONG};
use crate::{Context, Effect, Operation, Outcome};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Explain {
    /// A rule or a group. Default: all.
    pub name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    pub rules: Vec<RuleRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct RuleRow {
    pub name: &'static str,
    pub group: Group,
    pub severity: Severity,
    pub blocks: bool,
    pub summary: &'static str,
    pub reason: &'static str,
    /// A file that the examples could stand in.
    pub example_file: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

impl Operation for Explain {
    type Output = Explanation;

    const EFFECT: Effect = Effect::Read;

    fn run(self, _: &Context<'_>) -> Result<Explanation> {
        let rules = self.name.as_deref().map_or_else(|| Ok(Rule::ALL.to_vec()), Rule::named)?;
        let row = |rule: Rule| {
            let &utf_engine::rules::About { name, group, severity, blocks, summary, reason, file, bad, good } =
                rule.about();
            RuleRow { name, group, severity, blocks, summary, reason, example_file: file, bad, good }
        };
        Ok(Explanation { rules: rules.into_iter().map(row).collect() })
    }
}

impl Outcome for Explanation {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if let [rule] = &self.rules[..] {
            return rule.render(out);
        }
        for group in self.rules.chunk_by(|a, b| a.group == b.group) {
            writeln!(out, "{STRONG}{}{STRONG:#}", group[0].group.name())?;
            for rule in group {
                writeln!(
                    out,
                    "  {:<22} {BAD}{:<6}{BAD:#}  {}",
                    rule.name,
                    if rule.blocks { "blocks" } else { "" },
                    rule.summary
                )?;
            }
        }
        writeln!(out, "\n{FAINT}`utf rule NAME` explains one, with examples.{FAINT:#}")
    }
}

impl RuleRow {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let severity = format!("{:?}", self.severity).to_lowercase();
        let effect = if self.blocks { "blocks the test" } else { "does not block" };
        writeln!(
            out,
            "{STRONG}{}{STRONG:#} {FAINT}({} group; {severity}; {effect}){FAINT:#}\n",
            self.name,
            self.group.name()
        )?;
        writeln!(out, "{}", textwrap::fill(&format!("{} {}", self.summary, self.reason), 100))?;
        for (title, style, code) in [("Bad", BAD, self.bad), ("Good", GOOD, self.good)] {
            write!(out, "\n{style}{title}:{style:#}\n\n{}", textwrap::indent(code, "    "))?;
        }
        Ok(())
    }
}
