//! Code lenses and inlay hints.

use tower_lsp::lsp_types::{CodeLens, CodeLensParams, InlayHint, InlayHintLabel, InlayHintParams};
use utf_ops::live::{Hint, Lens, Workspace};

use super::questions::{Question, listing};
use super::{commands, positions};

pub fn lenses(params: CodeLensParams) -> impl Question<Vec<CodeLens>> {
    let uri = params.text_document.uri;
    listing(uri.clone(), Workspace::lenses, move |_, document, lenses| {
        let lens = |lens: Lens| CodeLens {
            range: positions::range(document, lens.span),
            command: Some(commands::command(lens, &uri, document)),
            data: None,
        };
        lenses.into_iter().map(lens).collect()
    })
}

pub fn hints(params: InlayHintParams) -> impl Question<Vec<InlayHint>> {
    let visible = params.range.start..=params.range.end;
    listing(params.text_document.uri, Workspace::hints, move |_, document, hints| {
        let hint = |Hint { offset, label }| InlayHint {
            position: positions::position(document, offset),
            label: InlayHintLabel::String(label),
            padding_left: Some(true),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_right: None,
            data: None,
        };
        hints.into_iter().map(hint).filter(|hint| visible.contains(&hint.position)).collect()
    })
}
