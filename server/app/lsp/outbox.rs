//! Sends notifications from the worker's thread, in order.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{ClientCapabilities, MessageType, PublishDiagnosticsParams};
use utf_model::Severity;
use utf_ops::live::Notice;

use super::progress::{self, Steps};
use super::uris::Spellings;

enum Letter {
    Diagnostics(Value),
    Notice(Notice),
    Refresh { lenses: bool, hints: bool },
}

/// As plain JSON, since the typed form has no room for the client's spelling of a URI.
enum PublishRespelt {}

impl Notification for PublishRespelt {
    type Params = Value;
    const METHOD: &'static str = PublishDiagnostics::METHOD;
}

pub struct Outbox {
    letters: UnboundedSender<Letter>,
    progress: UnboundedSender<Steps>,
    last_steps: Steps,
}

impl Outbox {
    pub fn start(client: Client, spellings: Arc<Spellings>) -> Self {
        let progress = progress::start(client.clone());
        let (sender, mut letters) = unbounded_channel();
        tokio::spawn(async move {
            while let Some(letter) = letters.recv().await {
                match letter {
                    Letter::Diagnostics(mut params) => {
                        spellings.restore(&mut params);
                        client.send_notification::<PublishRespelt>(params).await;
                    }
                    // These are requests, and an editor that is slow to answer must not hold up the rest.
                    Letter::Refresh { lenses, hints } => {
                        let client = client.clone();
                        tokio::spawn(async move {
                            if lenses {
                                client.code_lens_refresh().await.ok();
                            }
                            if hints {
                                client.inlay_hint_refresh().await.ok();
                            }
                        });
                    }
                    Letter::Notice(Notice { severity, message }) => {
                        let kind = match severity {
                            Severity::Error => MessageType::ERROR,
                            Severity::Warning => MessageType::WARNING,
                            Severity::Note => MessageType::INFO,
                        };
                        client.show_message(kind, format!("utf: {message}")).await;
                    }
                }
            }
        });
        Self { letters: sender, progress, last_steps: None }
    }

    pub fn show_progress(&mut self, steps: Steps) {
        if std::mem::replace(&mut self.last_steps, steps) != steps {
            self.progress.send(steps).ok();
        }
    }

    pub fn refresh_annotations(&self, client: &ClientCapabilities) {
        let Some(abilities) = &client.workspace else { return };
        let lenses = abilities.code_lens.as_ref().is_some_and(|lenses| lenses.refresh_support == Some(true));
        let hints = abilities.inlay_hint.as_ref().is_some_and(|hints| hints.refresh_support == Some(true));
        self.letters.send(Letter::Refresh { lenses, hints }).ok();
    }

    pub fn publish(&self, params: &PublishDiagnosticsParams) {
        self.letters.send(Letter::Diagnostics(json!(params))).ok();
    }

    pub fn show(&self, notice: Notice) {
        tracing::warn!("{}", notice.message);
        self.letters.send(Letter::Notice(notice)).ok();
    }
}
