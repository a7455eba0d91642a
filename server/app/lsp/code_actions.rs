//! Quick fixes, fix-all, and the commands of the lenses that run a test.

use std::task::{Poll, ready};

use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionOptions, CodeActionOrCommand, CodeActionParams, CodeActionResponse,
    CodeActionTriggerKind,
};
use utf_ops::live::{Lens, QuickFix};

use super::questions::{Question, about};
use super::session::Session;
use super::{commands, diagnostics, edits, positions};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.utf");
/// Not under `source`, which editors may apply on every save.
const TEST: CodeActionKind = CodeActionKind::new("test.utf");

pub fn options() -> CodeActionOptions {
    CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL, TEST]), ..Default::default() }
}

pub fn request(params: CodeActionParams) -> impl Question<CodeActionResponse> {
    about(params.text_document.uri.clone(), move |session, key| {
        let Some(document) = session.workspace.document(key) else { return Poll::Ready(Ok(None)) };
        let selection = positions::span(document, params.range);
        actions(session, &params, selection)
            .map(|actions| Ok(Some(actions.into_iter().map(CodeActionOrCommand::CodeAction).collect())))
    })
}

fn actions(session: &mut Session, params: &CodeActionParams, selection: utf_model::Span) -> Poll<Vec<CodeAction>> {
    let (uri, key) = (&params.text_document.uri, params.text_document.uri.as_str());
    let only = params.context.only.as_deref().filter(|kinds| !kinds.is_empty());
    let is_named = |kind| only.is_some_and(|only| only.iter().any(|wanted| is_within(&kind, wanted)));
    // An editor asks by itself at every move of the cursor, and then has no use for a draft of the whole file.
    let is_automatic = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);

    let (mut quick_fixes, mut all_edits) = (Vec::new(), Vec::new());
    if only.is_none() || is_named(CodeActionKind::QUICKFIX) {
        quick_fixes = ready!(session.workspace.quick_fixes(key, selection));
    }
    if (only.is_none() && !is_automatic) || is_named(FIX_ALL) {
        all_edits = ready!(session.workspace.fix_all(key));
    }
    let has_errands = (only.is_none() && !is_automatic) || is_named(TEST);
    let errands = if has_errands { session.workspace.errands_at(key, selection) } else { Vec::new() };
    if is_named(FIX_ALL) {
        session.workspace.promise_ids(key, &all_edits);
    }

    let Some(document) = session.workspace.document(key) else { return Poll::Ready(Vec::new()) };
    let quick_fix = |QuickFix { fix, mends, is_preferred }| {
        let shown = mends.iter().filter(|finding| !finding.waived);
        CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(
                shown
                    .map(|finding| diagnostics::diagnostic(&session.workspace, key, document, finding.clone()))
                    .collect(),
            ),
            edit: Some(edits::in_document(session, uri, document, &fix.edits)),
            is_preferred: Some(is_preferred),
            ..CodeAction::default()
        }
    };
    let fix_all = (!all_edits.is_empty()).then(|| CodeAction {
        title: "Fix all contract blocks in this file".to_owned(),
        kind: Some(FIX_ALL),
        edit: Some(edits::in_document(session, uri, document, &all_edits)),
        ..CodeAction::default()
    });
    let errands = errands.into_iter().map(|lens: Lens| CodeAction {
        title: lens.title.clone(),
        kind: Some(TEST),
        command: Some(commands::command(lens, uri, document)),
        ..CodeAction::default()
    });
    Poll::Ready(quick_fixes.into_iter().map(quick_fix).chain(fix_all).chain(errands).collect())
}

/// Kinds nest at their dots: `source` takes in `source.fixAll.utf`.
fn is_within(kind: &CodeActionKind, wanted: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(wanted.as_str());
    wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
