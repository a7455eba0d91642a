//! What the server offers, and where each message goes. No handler awaits before the worker has its message.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::{DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::progress::Work;
use super::questions::ask_briefly;
use super::session::Session;
use super::uris::{Spellings, file_path};
use super::worker::Worker;
use super::{annotations, code_actions, commands, completion, documents, hover, navigation, rename, structure};

pub struct Backend {
    client: Client,
    worker: Worker<Session>,
    spellings: Arc<Spellings>,
    /// What is offered only once the editor is ready.
    registrations: OnceLock<Vec<Registration>>,
}

impl Backend {
    pub fn new(client: Client, worker: Worker<Session>, spellings: Arc<Spellings>) -> Self {
        Self { client, worker, spellings, registrations: OnceLock::new() }
    }

    pub async fn cancel_work(&self, params: WorkDoneProgressCancelParams) {
        if Work::Errand.has(&params.token) {
            self.worker.tell(|session| session.workspace.stop_errand());
        }
    }
}

fn capabilities(client: &ClientCapabilities) -> ServerCapabilities {
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            ..Default::default()
        })),
        code_action_provider: Some(code_actions::options().into()),
        completion_provider: Some(completion::options()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename::options())),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        semantic_tokens_provider: structure::token_options(client).map(Into::into),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(commands::options()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        ..Default::default()
    }
}

fn watch_registration(client: &ClientCapabilities) -> Option<Registration> {
    let watchers = utf_ops::live::watched_globs().map(|glob| json!({ "globPattern": glob }));
    client.workspace.as_ref()?.did_change_watched_files?.dynamic_registration?.then(|| Registration {
        id: "utf-watched-files".to_owned(),
        method: DidChangeWatchedFiles::METHOD.to_owned(),
        register_options: Some(json!({ "watchers": watchers })),
    })
}

fn paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| file_path(&folder.uri)).collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let folders = match params.workspace_folders.filter(|folders| !folders.is_empty()) {
            Some(folders) => paths(&folders),
            None => params.root_uri.iter().filter_map(file_path).collect(),
        };
        let registrations = [watch_registration, structure::token_registration].map(|of| of(&params.capabilities));
        self.registrations.get_or_init(|| registrations.into_iter().flatten().collect());
        let trust = params.initialization_options.as_ref().and_then(|options| options.get("trusted"));
        let is_trusted = trust.is_none_or(|trust| *trust == true);
        let capabilities = capabilities(&params.capabilities);
        self.worker.tell(move |session| {
            session.client = params.capabilities;
            if !is_trusted {
                session.workspace.distrust();
            }
            session.workspace.change_folders(&folders, &[]);
        });
        let server_info = ServerInfo { name: "utf".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(InitializeResult { capabilities, server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        for registration in self.registrations.get().into_iter().flatten() {
            if let Err(error) = self.client.register_capability(vec![registration.clone()]).await {
                tracing::warn!("the editor refused {}: {error}", registration.method);
            }
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(|session| documents::open(session, params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(|session| documents::change(session, params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(|session| documents::close(session, params.text_document.uri));
    }

    /// Settings come from the project's files. Editors send this unasked, and tower-lsp would log it as a fault.
    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<PathBuf> = params.changes.iter().filter_map(|change| file_path(&change.uri)).collect();
        self.worker.tell(move |session| session.workspace.changed_on_disk(&paths));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (paths(&params.event.added), paths(&params.event.removed));
        self.worker.tell(move |session| session.workspace.change_folders(&added, &removed));
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.worker.ask(code_actions::request(params)).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        ask_briefly(&self.worker, |patience| completion::request(params.clone(), patience)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        ask_briefly(&self.worker, |patience| hover::request(params.clone(), patience)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.worker.ask(navigation::definition(params)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.worker.ask(navigation::references(params)).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.worker.ask(rename::prepare(params)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.worker.ask(rename::request(params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.worker.ask(annotations::lenses(params)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.worker.ask(annotations::hints(params)).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.worker.ask(structure::folds(params)).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.worker.ask(structure::tokens(params.text_document.uri, None)).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.worker.ask(structure::tokens(params.text_document.uri, Some(params.range))).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.worker.ask(structure::symbols(params)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        ask_briefly(&self.worker, |patience| structure::search(params.clone(), patience)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.client, &self.worker, &self.spellings, params).await.map(|()| None)
    }
}
