//! `list_runs`.

use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_store::Registry;

use super::Summary;
use super::stored::{SUMMARY, registry_in, roots};
use crate::{Context, Effect, Operation, Outcome, Page, Paging};

/// How many failed tests each run names, where lists are capped.
const NAMED: usize = 3;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ListRuns {
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Runs {
    pub runs: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

impl Operation for ListRuns {
    type Output = Runs;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Runs> {
        let mut runs: Vec<Summary> = Vec::new();
        for root in roots(context) {
            let Some(registry) = registry_in(&root, context)? else { continue };
            Registry::open(&registry)?.read(|store| {
                for id in store.run_names()? {
                    runs.extend(store.run_part(&id, SUMMARY)?);
                }
                Ok(())
            })?;
        }
        runs.sort_by(|a, b| b.timestamp.cmp(&a.timestamp));
        let message = runs.is_empty().then_some("No run has been recorded yet.");
        let page = self.paging.cut(&mut runs);
        let names = Paging { limit: self.paging.limit.map(|_| NAMED), offset: 0 };
        Ok(Runs { runs: runs.into_iter().map(|run| run.shown(names)).collect(), message, page })
    }
}

impl Outcome for Runs {
    fn only_page(&self) -> Option<(&'static str, &Page)> {
        Some(("runs", self.page.as_ref()?))
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for run in &self.runs {
            let time = run.timestamp.split('.').next().unwrap_or_default();
            write!(out, "{}  {time}Z  {}  ", run.run_id, run.framework)?;
            run.render_counts(out)?;
        }
        self.message.iter().try_for_each(|message| writeln!(out, "{message}"))
    }
}
