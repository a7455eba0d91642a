//! Findings as pushed diagnostics.

use tower_lsp::lsp_types::{
    self as lsp, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Position,
    PublishDiagnosticsParams, Range, Url,
};
use utf_engine::{Finding, Place, Requirement};
use utf_model::Severity;
use utf_ops::ledger::Status;
use utf_ops::live::{Document, Failure, Workspace};

use super::session::Session;
use super::{positions, uris};

/// Says nothing if the client already has the same list for the same version.
pub fn publish(session: &mut Session, key: &str) {
    let findings = session.workspace.findings(key);
    let (Some(document), Ok(uri)) = (session.workspace.document(key), Url::parse(key)) else { return };
    let found = findings.into_iter().map(|finding| diagnostic(&session.workspace, key, document, finding));
    let untested = session.workspace.uncovered(key).into_iter().map(|requirement| uncovered(document, &requirement));
    let failures = session.workspace.failures(key).into_iter().map(|failure| failed(document, failure));
    let diagnostics = found.chain(untested).chain(failures).collect();
    let params = PublishDiagnosticsParams::new(uri, diagnostics, Some(document.version()));
    if !session.published.get(key).is_some_and(|shown| shown.version == params.version && *shown == params) {
        session.outbox.publish(&params);
        // With no edit to prompt it, the editor would not ask for its lenses again.
        let earlier = session.published.insert(key.to_owned(), params);
        session.has_new_annotations |= earlier.is_some_and(|earlier| earlier.version.is_some());
    }
}

pub fn clear(session: &mut Session, uri: Url) {
    session.published.remove(uri.as_str());
    session.outbox.publish(&PublishDiagnosticsParams::new(uri, Vec::new(), None));
}

pub fn diagnostic(workspace: &Workspace, key: &str, document: &Document, finding: Finding) -> Diagnostic {
    Diagnostic {
        range: positions::range(document, finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(finding.rule.name().to_owned())),
        source: Some("utf".to_owned()),
        message: finding.message,
        related_information: finding.related.as_ref().and_then(|place| Some(vec![related(workspace, key, place)?])),
        ..Diagnostic::default()
    }
}

fn uncovered(document: &Document, requirement: &Requirement) -> Diagnostic {
    Diagnostic {
        range: positions::range(document, requirement.span),
        severity: Some(DiagnosticSeverity::INFORMATION),
        code: Some(NumberOrString::String(Status::Uncovered.name().to_owned())),
        source: Some("utf".to_owned()),
        message: format!("no test cites {}", requirement.id),
        ..Diagnostic::default()
    }
}

fn failed(document: &Document, Failure { span, message }: Failure) -> Diagnostic {
    Diagnostic {
        range: positions::range(document, span),
        severity: Some(DiagnosticSeverity::ERROR),
        code: Some(NumberOrString::String(Status::Failing.name().to_owned())),
        source: Some("utf".to_owned()),
        message,
        ..Diagnostic::default()
    }
}

fn related(workspace: &Workspace, key: &str, place: &Place) -> Option<DiagnosticRelatedInformation> {
    let uri = uris::of(&workspace.locate(key, &place.file)?)?;
    let start = Position::new(place.line.saturating_sub(1), 0);
    let location = lsp::Location::new(uri, Range::new(start, start));
    Some(DiagnosticRelatedInformation { location, message: "the other test".to_owned() })
}
