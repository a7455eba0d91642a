//! Runs one tool on a thread of its own, with progress and cancellation.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ProgressNotificationParam};
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use utf_ops::Progress;

use super::handler::Server;

const BETWEEN_NOTICES: Duration = Duration::from_millis(200);
const MOST_WARNINGS: usize = 10;

impl Server {
    pub async fn call(self, call: CallToolRequestParams, request: RequestContext<RoleServer>) -> CallToolResult {
        let _turn = self.turns.clone().acquire_owned().await;
        let (notices, mut inbox) = unbounded_channel();
        let peer = request.peer.clone();
        let work = tokio::task::spawn_blocking(move || {
            self.run(call, &Reporter { request, notices, state: Mutex::default() })
        });
        // It ends when the work does, so that no notice comes after the result.
        while let Some(notice) = inbox.recv().await {
            peer.notify_progress(notice).await.ok();
        }
        work.await.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]))
    }

    fn run(&self, call: CallToolRequestParams, reporter: &Reporter) -> CallToolResult {
        let tool = self.catalogue.tool(&call.name).expect("the handler has found it");
        let work = || self.catalogue.call(tool, call.arguments.unwrap_or_default(), &self.caller(reporter));
        let fault = |_| Err(anyhow!("utf failed, which is a fault to report; its log says where"));
        let mut result = match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault) {
            Ok(answer) => {
                if let Some(Err(error)) = answer.page_to_open.filter(|_| self.is_local).map(open::that_detached) {
                    reporter.warn(&format!("cannot open a browser: {error}"));
                }
                if self.is_for_program {
                    let mut bare = CallToolResult::success(Vec::new());
                    bare.structured_content = Some(answer.value);
                    bare
                } else {
                    CallToolResult::structured(answer.value)
                }
            }
            Err(error) => CallToolResult::structured_error(tool.failure(&error)),
        };
        // Beside the result, which stays the same as the command line's.
        let warnings = &reporter.state().warnings;
        let more = warnings.len().checked_sub(MOST_WARNINGS + 1).map(|rest| format!("and {} more", rest + 1));
        let shown = warnings.iter().take(MOST_WARNINGS).cloned().chain(more);
        result.content.extend(shown.map(|warning| ContentBlock::text(format!("warning: {warning}"))));
        result
    }
}

struct Reporter {
    request: RequestContext<RoleServer>,
    notices: UnboundedSender<ProgressNotificationParam>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stage: String,
    /// Over all stages, since the protocol wants progress only to grow.
    done: usize,
    total: usize,
    told_at: Option<Instant>,
    warnings: Vec<String>,
}

impl Reporter {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Reporter {
    fn stage(&self, name: &str, steps: usize) {
        let mut state = self.state();
        (state.stage, state.total, state.told_at) = (name.to_owned(), state.done + steps, None);
    }

    fn step(&self) {
        let Some(token) = self.request.meta.get_progress_token() else { return };
        let mut state = self.state();
        state.done += 1;
        if state.told_at.is_none_or(|time| time.elapsed() >= BETWEEN_NOTICES) {
            state.told_at = Some(Instant::now());
            let mut notice = ProgressNotificationParam::new(token, state.done as f64).with_message(&state.stage);
            notice.total = (state.total >= state.done).then_some(state.total as f64);
            self.notices.send(notice).ok();
        }
    }

    fn extend(&self, steps: usize) {
        self.state().total += steps;
    }

    fn warn(&self, message: &str) {
        self.state().warnings.push(message.to_owned());
    }

    fn is_cancelled(&self) -> bool {
        self.request.ct.is_cancelled()
    }
}
