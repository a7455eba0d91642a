//! Renaming an ID.

use std::task::{Poll, ready};

use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::{
    PrepareRenameResponse, RenameOptions, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use utf_ops::live::Sites;

use super::questions::{Question, at_cursor};
use super::{edits, positions, uris};

/// The protocol's code for a request that is well formed but cannot be met.
const REQUEST_FAILED: i64 = -32803;

pub fn options() -> RenameOptions {
    RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() }
}

pub fn prepare(params: TextDocumentPositionParams) -> impl Question<PrepareRenameResponse> {
    at_cursor(params, |session, key, cursor| {
        let id = session.workspace.renamable(key, cursor).zip(session.workspace.document(key));
        Poll::Ready(Ok(id.map(|(id, document)| PrepareRenameResponse::Range(positions::range(document, id)))))
    })
}

pub fn request(RenameParams { text_document_position, new_name, .. }: RenameParams) -> impl Question<WorkspaceEdit> {
    at_cursor(text_document_position, move |session, key, cursor| {
        let new_id = new_name.trim();
        let of_file = |sites: &Sites| {
            let ranges = sites.spans.iter().map(|span| positions::range_in(&sites.lines, *span));
            Some((uris::of(&sites.location)?, ranges.map(|range| TextEdit::new(range, new_id.to_owned())).collect()))
        };
        Poll::Ready(match ready!(session.workspace.rename(key, cursor, new_id)) {
            Ok(files) => Ok((!files.is_empty()).then(|| edits::in_files(session, files.iter().filter_map(of_file)))),
            Err(refusal) => Err(Error {
                code: ErrorCode::ServerError(REQUEST_FAILED),
                message: format!("{refusal:#}").into(),
                data: None,
            }),
        })
    })
}
