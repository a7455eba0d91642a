//! A package, as it is returned and saved.

use std::collections::BTreeMap;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use utf_design::package::{Criterion, Diagnostic, Scenario, TestCase};
use utf_engine::words::counted;

use super::links::Traceability;
use crate::style::{BAD, GOOD, STRONG, printable};
use crate::{Exit, Outcome, Page, Paging};

#[derive(Serialize, JsonSchema)]
pub struct Package {
    pub title: String,
    /// The link-coverage gate passed, and there is no diagnostic.
    pub is_complete: bool,
    pub semantic_coverage: &'static str,
    pub diagnostics: Vec<Diagnostic>,
    pub criteria: Vec<Criterion>,
    pub test_cases: Vec<TestCase>,
    pub bdd_scenarios: Vec<Scenario>,
    pub traceability: Traceability,
    pub provenance: Provenance,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<String>,
    /// The exports that were not written, because the package is incomplete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct Provenance {
    /// Where the cases came from: draft, given or llm.
    pub backend: &'static str,
    pub provider: Option<&'static str>,
    pub model: Option<String>,
    /// Whether secrets were looked for before sending.
    pub redaction: bool,
    /// How many texts had one taken out.
    pub redacted_texts: usize,
}

impl Provenance {
    pub(super) fn of(backend: &'static str) -> Self {
        Self { backend, provider: None, model: None, redaction: false, redacted_texts: 0 }
    }
}

impl Package {
    pub(super) fn paged(mut self, paging: Paging) -> Self {
        let pages = Page::by_list([
            ("diagnostics", paging.cut(&mut self.diagnostics)),
            ("criteria", paging.cut(&mut self.criteria)),
            ("test_cases", paging.cut(&mut self.test_cases)),
            ("bdd_scenarios", paging.cut(&mut self.bdd_scenarios)),
        ]);
        Self { pages, traceability: self.traceability.paged(paging), ..self }
    }
}

impl Outcome for Package {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{STRONG}{}{STRONG:#}\n", self.title)?;
        for case in &self.test_cases {
            writeln!(out, "{STRONG}{}{STRONG:#}  {}", case.id, case.title)?;
        }
        writeln!(out)?;
        self.traceability.render(out)?;
        for diagnostic in &self.diagnostics {
            writeln!(out, "{BAD}error:{BAD:#} {}", diagnostic.message)?;
        }
        self.written.iter().try_for_each(|path| writeln!(out, "Wrote {}", printable(path)))?;
        self.withheld.iter().try_for_each(|path| writeln!(out, "Did not write {}", printable(path)))?;
        let total = self.pages.get("test_cases").map_or(self.test_cases.len(), |page| page.total);
        let origin = match &self.provenance.model {
            Some(model) => format!("written by {}", printable(model)),
            None if self.provenance.backend == "draft" => "drafted with no model".to_owned(),
            None => "as given".to_owned(),
        };
        let (style, verdict) = if self.is_complete { (GOOD, "Complete") } else { (BAD, "Incomplete") };
        writeln!(out, "{style}{verdict}:{style:#} {}, {origin}.", counted(total, "test case"))
    }

    fn exit(&self) -> Exit {
        if self.is_complete { Exit::Done } else { Exit::Incomplete }
    }
}
