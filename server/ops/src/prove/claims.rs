//! Holds what each block says of itself against what was measured.

use std::path::Path;

use utf_engine::rules::{coverage_mismatch, unproven_test};
use utf_engine::source::Module;
use utf_engine::{Dialect, Judgement, Library, Outline, hash_text};
use utf_model::ProofVerdict;

use super::Proofs;

impl Proofs<'_> {
    /// Adds the findings that only a fresh proof can give.
    pub(crate) fn judge_claims(&self, library: &dyn Library, outline: &Outline, judgement: &mut Judgement) {
        if self.stored.is_empty() {
            return;
        }
        let mut text = None;
        for verdict in &mut judgement.tests {
            let test = &outline.tests[verdict.index];
            let Some(contract) = &test.contract else { continue };
            let Some(known) = self.of_test(library, outline, test).filter(|known| known.is_fresh) else { continue };
            let read = || self.project.text(&outline.path).ok().filter(|text| hash_text(text) == outline.text_hash);
            let Some(text) = text.get_or_insert_with(read) else { return };
            let Some(block) = contract.block(text) else { continue };
            verdict.findings.extend(unproven_test::check(&block, &known.proof.evidence));
            if known.proof.evidence.verdict != ProofVerdict::Inconclusive {
                let sources = self.stored.sources.get_or_init(|| self.sources());
                let has_functions = |file: &str| self.has_functions(file, outline);
                let project = coverage_mismatch::Sources { files: sources, has_functions: &has_functions };
                let code = contract.pieces.last().map_or(test.span.start(), |last| last.end().max(test.span.start()));
                let code = text.get(code..test.span.end()).unwrap_or_default();
                verdict.findings.extend(coverage_mismatch::check(&block, code, &known.proof, &project));
            }
        }
    }

    fn sources(&self) -> Vec<String> {
        self.project.list(std::slice::from_ref(&self.project.root)).files
    }

    /// Only such a file can be seen to be reached.
    fn has_functions(&self, file: &str, tests: &Outline) -> bool {
        let (own, read) =
            (tests.language(), |dialect| Module::read(dialect, &self.project.text(file).ok()?, None).ok());
        let is_akin =
            |dialect: &Dialect| dialect.language() == own || (dialect.language().is_script() && own.is_script());
        let dialect = Dialect::of_path(Path::new(file)).filter(is_akin).filter(|_| !self.project.is_support(file));
        dialect.and_then(read).is_some_and(|module| !module.symbols.is_empty())
    }
}
