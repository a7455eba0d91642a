//! What a click on a lens does. It all happens here, so it works in any editor.

use std::task::{Poll, ready};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::{ApplyWorkspaceEdit, Request};
use tower_lsp::lsp_types::{
    Command, ExecuteCommandOptions, ExecuteCommandParams, Position, TextDocumentIdentifier, TextDocumentPositionParams,
    Url, WorkspaceEdit,
};
use utf_model::{Severity, TestKey};
use utf_ops::live::{Action, Document, Lens, Notice};

use super::questions::{Question, at_cursor};
use super::session::Session;
use super::uris::Spellings;
use super::worker::Worker;
use super::{edits, positions};

/// The one argument of every command: where a test's name stands.
#[derive(Serialize, Deserialize)]
struct Target {
    uri: Url,
    version: i32,
    position: Position,
    test: Option<TestKey>,
}

/// As plain JSON, since the typed form has no room for the client's spelling of a URI.
enum ApplyRespelt {}

impl Request for ApplyRespelt {
    type Params = Value;
    type Result = Value;
    const METHOD: &'static str = ApplyWorkspaceEdit::METHOD;
}

/// VS Code puts these among an extension's own commands, so they have a prefix of their own.
fn name(action: Action) -> String {
    format!("utf.lens.{}", action.name())
}

pub fn options() -> ExecuteCommandOptions {
    ExecuteCommandOptions { commands: Action::ALL.map(name).into(), ..Default::default() }
}

/// Editors show a command with no name as plain text.
pub fn command(Lens { span, title, action, test }: Lens, uri: &Url, document: &Document) -> Command {
    let position = positions::position(document, span.start());
    let target = Target { uri: uri.clone(), version: document.version(), position, test };
    Command::new(title, action.map(name).unwrap_or_default(), action.map(|_| vec![json!(target)]))
}

pub async fn execute(
    client: &Client,
    worker: &Worker<Session>,
    spellings: &Spellings,
    params: ExecuteCommandParams,
) -> Result<()> {
    let action = Action::ALL.into_iter().find(|action| name(*action) == params.command);
    let action = action.ok_or_else(|| Error::invalid_params(format!("there is no command `{}`", params.command)))?;
    let (target,): (Target,) = serde_json::from_value(params.arguments.into())
        .map_err(|error| Error::invalid_params(format!("{}: {error}", params.command)))?;
    match action {
        Action::Draft => {
            let Some(edit) = worker.ask(draft(target)).await? else { return Ok(()) };
            let mut params = json!({ "edit": edit });
            spellings.restore(&mut params);
            client.send_request::<ApplyRespelt>(params).await.map(drop)
        }
        Action::Stop => {
            worker.tell(|session| session.workspace.stop_errand());
            Ok(())
        }
        errand => worker.ask(start(errand, target)).await.map(drop),
    }
}

impl Target {
    fn place(&self) -> TextDocumentPositionParams {
        TextDocumentPositionParams::new(TextDocumentIdentifier::new(self.uri.clone()), self.position)
    }
}

/// It is answered at once, since editors give up on a request that takes long. It goes by the test's name, since saving
/// the file may have formatted it.
fn start(action: Action, target: Target) -> impl Question<()> {
    at_cursor(target.place(), move |session, key, cursor| {
        let Some(test) = &target.test else { return Poll::Ready(Err(Error::invalid_params("no test is named"))) };
        if let Err(refusal) = session.workspace.start_errand(key, test, cursor, action) {
            session.outbox.show(Notice { severity: Severity::Warning, message: format!("{refusal:#}") });
        }
        Poll::Ready(Ok(None))
    })
}

fn draft(target: Target) -> impl Question<WorkspaceEdit> {
    at_cursor(target.place(), move |session, key, cursor| {
        // The lens is of an older text, where another test may have stood.
        if session.workspace.document(key).is_some_and(|document| document.version() != target.version) {
            return Poll::Ready(Err(Error::content_modified()));
        }
        let changes = ready!(session.workspace.draft(key, cursor));
        let document = session.workspace.document(key).filter(|_| !changes.is_empty());
        Poll::Ready(Ok(document.map(|document| edits::in_document(session, &target.uri, document, &changes))))
    })
}
