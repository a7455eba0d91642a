//! Keeps the workspace's documents equal to the client's.

use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};
use utf_engine::Dialect;
use utf_model::{Edit, Span};
use utf_ops::live::Origin;

use super::session::Session;
use super::{diagnostics, positions, uris};

pub fn open(session: &mut Session, TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) {
    session.published.remove(uri.as_str());
    session.workspace.open(uri.as_str(), origin(&uri, &language_id), version, &text);
}

pub fn change(session: &mut Session, params: DidChangeTextDocumentParams) {
    let key = params.text_document.uri.as_str();
    let Some(document) = session.workspace.document_mut(key) else {
        return tracing::warn!("{key} was changed but is not open");
    };
    for change in params.content_changes {
        let whole = Span::new(0, document.text().len());
        let span = change.range.map_or(whole, |range| positions::span(document, range));
        document.edit(&Edit::replace(span, change.text));
    }
    document.set_version(params.text_document.version);
    // The list is freed once the next one is on its way.
    session.published.get_mut(key).into_iter().for_each(|shown| shown.version = None);
}

pub fn close(session: &mut Session, uri: Url) {
    session.workspace.close(uri.as_str());
    diagnostics::clear(session, uri);
}

fn origin(uri: &Url, language_id: &str) -> Origin {
    match (uris::file_path(uri), Dialect::of_name(language_id)) {
        (Some(path), _) => Origin::File(path),
        (None, Some(dialect)) if uri.scheme() == "untitled" => {
            let title = uri.path().rsplit('/').find(|part| !part.is_empty()).unwrap_or("untitled");
            Origin::Unsaved { title: title.to_owned(), dialect }
        }
        _ => Origin::Foreign,
    }
}
