//! What an analysis gains where coverage was measured.

use std::io::{self, Write};

use utf_engine::source::Module;
use utf_engine::words::counted;

use super::analysis::{Analysis, Measured, Thresholds, Unreached, missed};
use crate::measured::{Evidence, FileFigures, Ran, Totals};
use crate::settings::CoverageSettings;
use crate::style::{GOOD, UNSURE};

impl Analysis {
    /// Private functions count too, and what the report has no line of is left out.
    pub(super) fn add_measured(&mut self, file: &Option<String>, module: &Module, ran: &Ran<'_>) {
        let symbols =
            module.symbols.iter().map(|symbol| (symbol.title(), symbol.line, symbol.body, &symbol.errors[..]));
        let routes = module.routes.iter().filter(|route| module.symbols.iter().all(|symbol| symbol.span != route.span));
        let routes = routes
            .filter(|route| route.handler.is_none())
            .map(|route| (route.title(), route.line, route.span, &[][..]));
        for (symbol, line, body, errors) in symbols.chain(routes) {
            let Some(has_run) = ran.function(line, body, module.language) else { continue };
            let errors = errors.iter().filter(|error| !has_run || ran.has_missed(error.line));
            self.note(Unreached::at(file, line, symbol, true), has_run, errors.map(missed));
        }
    }

    /// No target is called met on lines that have changed since.
    pub(super) fn add_figures(
        &mut self,
        evidence: &Evidence,
        (totals, files): (Totals, Vec<FileFigures>),
        targets: &CoverageSettings,
    ) {
        let stale = files.iter().filter(|file| file.stale).count();
        let meets = |pct: Option<f64>, target| pct.filter(|_| stale == 0).map(|pct| pct >= target);
        self.estimated_coverage = Measured {
            line_pct: totals.lines.pct,
            branch_pct: totals.branches.pct,
            meets_line_threshold: meets(totals.lines.pct, targets.line_target),
            meets_branch_threshold: meets(totals.branches.pct, targets.branch_target),
        };
        let [line_coverage_minimum, branch_coverage_minimum] = [targets.line_target, targets.branch_target].map(number);
        self.thresholds = Thresholds { line_coverage_minimum, branch_coverage_minimum };
        self.note = evidence.origin.clone();
        if stale > 0 {
            self.note +=
                &format!(" It is stale for {}, changed since or not known to be the same.", counted(stale, "file"));
        }
        self.unmeasured_files.retain(|name| files.iter().all(|file| file.file != *name));
        if !self.unmeasured_files.is_empty() {
            let count = counted(self.unmeasured_files.len(), "file");
            self.note += &format!(" It leaves out {count}, which no test may have loaded.");
        }
        (self.measured, self.files) = (Some(totals), files);
    }

    pub(super) fn render_figures(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(totals) = &self.measured else { return Ok(()) };
        FileFigures::render_all(&self.files, out)?;
        let (meets, targets) = (&self.estimated_coverage, &self.thresholds);
        for (name, share, meets, target) in [
            ("Lines", totals.lines, meets.meets_line_threshold, &targets.line_coverage_minimum),
            ("Branches", totals.branches, meets.meets_branch_threshold, &targets.branch_coverage_minimum),
        ] {
            match meets {
                Some(true) => writeln!(out, "{name}: {share}, {GOOD}meets{GOOD:#} the target of {target}%."),
                Some(false) => writeln!(out, "{name}: {share}, {UNSURE}under{UNSURE:#} the target of {target}%."),
                None => writeln!(out, "{name}: {share}."),
            }?;
        }
        Ok(())
    }
}

/// Without a fraction where it has none.
fn number(percentage: f64) -> serde_json::Number {
    serde_json::Number::from_f64(percentage).filter(|_| percentage.fract() != 0.0).unwrap_or((percentage as u8).into())
}
