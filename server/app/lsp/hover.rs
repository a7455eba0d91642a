//! Hover.

use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use utf_ops::live::Patience;

use super::positions;
use super::questions::{Question, at_cursor};

pub fn request(params: HoverParams, patience: Patience) -> impl Question<Hover> {
    at_cursor(params.text_document_position_params, move |session, key, cursor| {
        session.workspace.hover(key, cursor, patience).map(|hover| {
            Ok(hover.map(|(word, value)| Hover {
                contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
                range: session.workspace.document(key).map(|document| positions::range(document, word)),
            }))
        })
    })
}
