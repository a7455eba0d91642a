//! Edits as the client takes them.

use tower_lsp::lsp_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};
use utf_model::Edit;
use utf_ops::live::Document;

use super::positions;
use super::session::Session;

pub fn in_document(session: &Session, uri: &Url, document: &Document, edits: &[Edit]) -> WorkspaceEdit {
    in_files(session, [(uri.clone(), edits.iter().map(|edit| positions::text_edit(document, edit)).collect())])
}

/// With each open document's version where the client can check it, so that a late edit is refused and not misplaced.
pub fn in_files(session: &Session, files: impl IntoIterator<Item = (Url, Vec<TextEdit>)>) -> WorkspaceEdit {
    let abilities = session.client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
    if abilities.and_then(|abilities| abilities.document_changes) != Some(true) {
        return WorkspaceEdit::new(files.into_iter().collect());
    }
    let versioned = |(uri, edits): (Url, Vec<TextEdit>)| {
        let version = session.workspace.document(uri.as_str()).map(Document::version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        TextDocumentEdit { text_document, edits: edits.into_iter().map(OneOf::Left).collect() }
    };
    let changes = DocumentChanges::Edits(files.into_iter().map(versioned).collect());
    WorkspaceEdit { document_changes: Some(changes), ..WorkspaceEdit::default() }
}
