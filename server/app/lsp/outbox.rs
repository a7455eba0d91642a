//! Sends notifications from the worker's thread, in order.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{MessageType, PublishDiagnosticsParams};
use utf_model::Severity;
use utf_ops::live::Notice;

use super::uris::Spellings;

enum Letter {
    Diagnostics(Value),
    Notice(Notice),
}

/// As plain JSON, since the typed form has no room for the client's spelling of a URI.
enum PublishRespelt {}

impl Notification for PublishRespelt {
    type Params = Value;
    const METHOD: &'static str = PublishDiagnostics::METHOD;
}

pub struct Outbox(UnboundedSender<Letter>);

impl Outbox {
    pub fn start(client: Client, spellings: Arc<Spellings>) -> Self {
        let (sender, mut letters) = unbounded_channel();
        tokio::spawn(async move {
            while let Some(letter) = letters.recv().await {
                match letter {
                    Letter::Diagnostics(mut params) => {
                        spellings.restore(&mut params);
                        client.send_notification::<PublishRespelt>(params).await;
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
        Self(sender)
    }

    pub fn publish(&self, params: &PublishDiagnosticsParams) {
        self.0.send(Letter::Diagnostics(json!(params))).ok();
    }

    pub fn show(&self, notice: Notice) {
        tracing::warn!("{}", notice.message);
        self.0.send(Letter::Notice(notice)).ok();
    }
}
