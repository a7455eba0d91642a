//! Completion, with tab stops where the client has them.

use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionOptions, CompletionParams, CompletionResponse, InsertTextFormat,
    TextEdit,
};
use utf_ops::live::{Completion, Offer, Patience, Piece};

use super::positions;
use super::questions::{Question, at_cursor};
use super::session::Session;

/// Editors do not complete in comments unasked, so the hyphen of `REQ-` asks.
pub fn options() -> CompletionOptions {
    CompletionOptions { trigger_characters: Some(vec!["-".to_owned()]), ..Default::default() }
}

pub fn request(params: CompletionParams, patience: Patience) -> impl Question<CompletionResponse> {
    at_cursor(params.text_document_position, move |session, key, cursor| {
        let completion = session.workspace.complete(key, cursor, patience);
        completion.map(|completion| Ok(completion.and_then(|completion| items(session, key, completion))))
    })
}

fn items(session: &Session, key: &str, Completion { word, indent, offers }: Completion) -> Option<CompletionResponse> {
    let document = session.workspace.document(key)?;
    let abilities = || session.client.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref();
    let takes_snippets = abilities().is_some_and(|abilities| abilities.snippet_support == Some(true));
    let newline = if document.text().contains("\r\n") { "\r\n" } else { "\n" };
    let item = |(rank, Offer { label, detail, pieces }): (usize, Offer)| {
        let has_fields = pieces.iter().any(|piece| matches!(piece, Piece::Field(_)));
        // An editor indents a snippet's lines by itself, and gives them the document's endings.
        let (format, text) = match has_fields && takes_snippets {
            true => (InsertTextFormat::SNIPPET, snippet(&pieces)),
            false => (InsertTextFormat::PLAIN_TEXT, plain(&pieces).replace('\n', &format!("{newline}{indent}"))),
        };
        CompletionItem {
            kind: Some(if has_fields { CompletionItemKind::SNIPPET } else { CompletionItemKind::REFERENCE }),
            sort_text: Some(format!("{rank:06}")),
            filter_text: Some(label.clone()),
            insert_text_format: Some(format),
            text_edit: Some(TextEdit::new(positions::range(document, word), text).into()),
            ..CompletionItem::new_simple(label, detail)
        }
    };
    Some(CompletionResponse::Array(offers.into_iter().enumerate().map(item).collect()))
}

fn plain(pieces: &[Piece]) -> String {
    pieces.iter().map(|(Piece::Text(text) | Piece::Field(text))| text.as_str()).collect()
}

fn snippet(pieces: &[Piece]) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('$', r"\$").replace('}', r"\}");
    let mut stops = 0;
    let written = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => escaped(text),
        Piece::Field(text) => {
            stops += 1;
            format!("${{{stops}:{}}}", escaped(text))
        }
    });
    written.collect()
}
