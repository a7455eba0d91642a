//! What the worker's thread tells the editor unasked.

use std::sync::Arc;

use serde_json::json;
use tokio::runtime::Handle;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{PublishDiagnostics, ShowMessage};
use tower_lsp::lsp_types::{ClientCapabilities, MessageType, PublishDiagnosticsParams, ShowMessageParams};
use utf_model::Severity;
use utf_ops::live::{Notice, Workspace};

use super::output::Output;
use super::progress::{Bar, Work};
use super::uris::Spellings;

pub struct Outbox {
    client: Client,
    runtime: Handle,
    output: Output,
    spellings: Arc<Spellings>,
    index_bar: Bar,
    errand_bar: Bar,
}

/// VS Code would make a link of `[text](command:...)` in the name of a file or a test.
pub fn unlinked(message: &str) -> String {
    message.replace("](", "] (")
}

impl Outbox {
    pub fn start(client: Client, output: Output, spellings: Arc<Spellings>) -> Self {
        let [index_bar, errand_bar] = [Work::Index, Work::Errand].map(|work| Bar::start(client.clone(), work));
        Self { client, runtime: Handle::current(), output, spellings, index_bar, errand_bar }
    }

    pub fn publish(&self, params: &PublishDiagnosticsParams) {
        if self.spellings.are_all_usual() {
            return self.output.notify::<PublishDiagnostics>(params);
        }
        let mut respelt = json!(params);
        self.spellings.restore(&mut respelt);
        self.output.notify::<PublishDiagnostics>(respelt);
    }

    pub fn show(&self, Notice { severity, message }: Notice) {
        if severity != Severity::Note {
            tracing::warn!("{message}");
        }
        let typ = match severity {
            Severity::Error => MessageType::ERROR,
            Severity::Warning => MessageType::WARNING,
            Severity::Note => MessageType::INFO,
        };
        self.output.notify::<ShowMessage>(ShowMessageParams { typ, message: format!("utf: {}", unlinked(&message)) });
    }

    pub fn show_progress(&mut self, workspace: &Workspace) {
        self.index_bar.show(workspace.index_progress().map(|steps| ("Indexing tests", steps)));
        self.errand_bar.show(workspace.errand_progress());
    }

    pub fn refresh_annotations(&self, client: &ClientCapabilities) {
        let Some(abilities) = &client.workspace else { return };
        if abilities.code_lens.as_ref().is_some_and(|lenses| lenses.refresh_support == Some(true)) {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
        if abilities.inlay_hint.as_ref().is_some_and(|hints| hints.refresh_support == Some(true)) {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.inlay_hint_refresh().await });
        }
    }
}
