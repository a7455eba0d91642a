//! The shapes that requests take on their way to the worker.

use std::task::Poll;
use std::time::Duration;

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{TextDocumentPositionParams, Url};
use utf_model::Span;
use utf_ops::live::{Document, Patience, Workspace};

use super::positions;
use super::session::Session;
use super::worker::Worker;

/// An editor shows the answers of all its servers together, so a slow one of ours would hold up the others.
const LONGEST_WAIT: Duration = Duration::from_millis(700);

/// `None` in place of an empty answer leaves the field to the language's own server.
pub type Answer<T> = Poll<Result<Option<T>>>;

pub trait Question<T>: FnMut(&mut Session) -> Answer<T> + Send + 'static {}

impl<T, F: FnMut(&mut Session) -> Answer<T> + Send + 'static> Question<T> for F {}

/// `ask` is given the document's key. If it has to wait, an edit meanwhile makes the question meaningless.
pub fn about<T>(uri: Url, mut ask: impl FnMut(&mut Session, &str) -> Answer<T> + Send + 'static) -> impl Question<T> {
    let mut asked_at = None;
    move |session: &mut Session| match session.workspace.document(uri.as_str()).map(Document::version) {
        None => Poll::Ready(Ok(None)),
        Some(version) if *asked_at.get_or_insert(version) != version => Poll::Ready(Err(Error::content_modified())),
        Some(_) => ask(session, uri.as_str()),
    }
}

pub fn at_cursor<T>(
    TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
    mut ask: impl FnMut(&mut Session, &str, Span) -> Answer<T> + Send + 'static,
) -> impl Question<T> {
    about(text_document.uri, move |session, key| {
        let cursor = session.workspace.document(key).map(|document| positions::cursor(document, position));
        cursor.map_or(Poll::Ready(Ok(None)), |cursor| ask(session, key, cursor))
    })
}

/// For the lists that an editor asks for after every edit, which give way to the diagnostics.
pub fn listing<Item: 'static, T>(
    uri: Url,
    list: fn(&mut Workspace, &str) -> Vec<Item>,
    convert: impl Fn(&Session, &Document, Vec<Item>) -> T + Send + 'static,
) -> impl Question<T> {
    about(uri, move |session, key| {
        if session.workspace.document(key).is_some_and(Document::is_stale) {
            return Poll::Pending;
        }
        let items = list(&mut session.workspace, key);
        let document = session.workspace.document(key).filter(|_| !items.is_empty());
        Poll::Ready(Ok(document.map(|document| convert(session, document, items))))
    })
}

/// Waits a moment for the whole answer, and then takes what there is.
pub async fn ask_briefly<T: Send + 'static, Q: Question<T>>(
    worker: &Worker<Session>,
    question: impl Fn(Patience) -> Q,
) -> Result<Option<T>> {
    match tokio::time::timeout(LONGEST_WAIT, worker.ask(question(Patience::Wait))).await {
        Ok(answer) => answer,
        Err(_) => worker.ask(question(Patience::AnswerNow)).await,
    }
}
