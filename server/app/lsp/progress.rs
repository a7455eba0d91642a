//! Shows how far the index is. It has a task of its own, since it must await the editor's leave to begin.

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};

/// Files read and files in all, or nothing once the work is over.
pub type Steps = Option<(usize, usize)>;

pub fn start(client: Client) -> UnboundedSender<Steps> {
    let (sender, mut updates) = unbounded_channel::<Steps>();
    tokio::spawn(async move {
        for round in 1.. {
            let Some(Some(_)) = updates.recv().await else { return };
            let token = ProgressToken::String(format!("utf/index/{round}"));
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
            let title = "Indexing tests".to_owned();
            send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() }))
                .await;
            while let Some(Some((done, total))) = updates.recv().await {
                let message = Some(format!("{done}/{total} files"));
                let percentage = Some((100 * done / total.max(1)).min(100) as u32);
                send(WorkDoneProgress::Report(WorkDoneProgressReport { message, percentage, cancellable: None })).await;
            }
            send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
    });
    sender
}
