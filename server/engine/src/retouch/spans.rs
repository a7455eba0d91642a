//! Every place in the text that an outline points to, so that all can be moved after an edit.

use utf_model::Span;

use crate::body::Evidence;
use crate::contract::Contract;
use crate::waivers::Ignore;
use crate::{Finding, Outline, Remedy, Test};

trait HasSpans {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span));
}

impl<T: HasSpans> HasSpans for Vec<T> {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        self.iter_mut().for_each(|item| item.each_span(visit));
    }
}

impl Outline {
    /// The helpers are left out: nothing is reported at their spans.
    pub(super) fn move_offsets(&mut self, moved: impl Fn(u32) -> u32) {
        let visit = &mut |span: &mut Span| *span = Span { start: moved(span.start), end: moved(span.end) };
        self.tests.each_span(visit);
        self.suites.iter_mut().for_each(|suite| visit(&mut suite.span));
        self.findings.each_span(visit);
        self.ignores.each_span(visit);
    }
}

impl HasSpans for Test {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        [&mut self.span, &mut self.name_span].into_iter().chain(&mut self.stray_block).for_each(&mut *visit);
        self.contract.iter_mut().for_each(|contract| contract.each_span(visit));
        self.findings.each_span(visit);
        self.evidence.each_span(visit);
    }
}

impl HasSpans for Contract {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        let cited = self.id.iter_mut().chain(&mut self.requirements).map(|cited| &mut cited.span);
        cited.chain(&mut self.pieces).for_each(visit);
    }
}

impl HasSpans for Evidence {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        self.broken.iter_mut().for_each(&mut *visit);
        self.flaws.iter_mut().for_each(|flaw| flaw.finding.each_span(visit));
        for reference in &mut self.references {
            reference.unawaited.iter_mut().for_each(&mut *visit);
            reference.flaw.iter_mut().for_each(|flaw| flaw.finding.each_span(visit));
        }
    }
}

impl HasSpans for Finding {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        visit(&mut self.span);
        if let Remedy::Edits(fixes) = &mut self.remedy {
            fixes.iter_mut().flat_map(|fix| &mut fix.edits).for_each(|edit| visit(&mut edit.span));
        }
    }
}

impl HasSpans for Ignore {
    fn each_span(&mut self, visit: &mut impl FnMut(&mut Span)) {
        [&mut self.span, &mut self.line].into_iter().for_each(visit);
    }
}
