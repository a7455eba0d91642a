//! Shows how far some work is. It has a task of its own, since it must await the editor's leave to begin.

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};

/// A title with the steps that are done and all, or nothing once the work is over.
type State = Option<(String, (usize, usize))>;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Index,
    Errand,
}

impl Work {
    fn prefix(self) -> &'static str {
        match self {
            Self::Index => "utf/index/",
            Self::Errand => "utf/errand/",
        }
    }

    pub fn has(self, token: &ProgressToken) -> bool {
        matches!(token, ProgressToken::String(token) if token.starts_with(self.prefix()))
    }
}

pub struct Bar {
    updates: UnboundedSender<State>,
    last: State,
}

impl Bar {
    pub fn start(client: Client, work: Work) -> Self {
        let (updates, inbox) = unbounded_channel();
        tokio::spawn(relay(client, work, inbox));
        Self { updates, last: None }
    }

    pub fn show(&mut self, state: Option<(&str, (usize, usize))>) {
        if self.last.as_ref().map(|(title, steps)| (title.as_str(), *steps)) != state {
            self.last = state.map(|(title, steps)| (title.to_owned(), steps));
            self.updates.send(self.last.clone()).ok();
        }
    }
}

async fn relay(client: Client, work: Work, mut updates: UnboundedReceiver<State>) {
    for round in 1.. {
        let Some(Some((title, _))) = updates.recv().await else { return };
        let token = ProgressToken::String(format!("{}{round}", work.prefix()));
        let leave =
            client.send_request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() });
        if leave.await.is_err() {
            return;
        }
        let send = |step| {
            client.send_notification::<Progress>(ProgressParams {
                token: token.clone(),
                value: ProgressParamsValue::WorkDone(step),
            })
        };
        let (title, cancellable) = (super::outbox::unlinked(&title), Some(work == Work::Errand));
        send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, cancellable, percentage: Some(0), message: None }))
            .await;
        while let Some(Some((_, (done, total)))) = updates.recv().await {
            let message = Some(format!("{done}/{total}{}", if work == Work::Index { " files" } else { "" }));
            let percentage = Some((100 * done / total.max(1)).min(100) as u32);
            send(WorkDoneProgress::Report(WorkDoneProgressReport { message, percentage, cancellable: None })).await;
        }
        send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    }
}
