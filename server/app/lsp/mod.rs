//! `utf lsp`: the Language Server Protocol over a live [`Workspace`](utf_ops::live::Workspace).
//!
//! `backend` hands each message to the `worker`, which runs it on the `session`. Each feature is one file that turns
//! the workspace's answers into the protocol's.

mod annotations;
mod backend;
mod code_actions;
mod commands;
mod completion;
mod diagnostics;
mod documents;
mod edits;
mod ending;
mod hover;
mod navigation;
mod outbox;
mod output;
mod positions;
mod progress;
mod questions;
mod rename;
mod session;
mod structure;
mod uris;
mod worker;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tower::ServiceExt;
use tower_lsp::jsonrpc::{Request, Response};
use tower_lsp::lsp_types::notification::{Notification, WorkDoneProgressCancel};
use tower_lsp::{LspService, Server};
use utf_ops::Exit;
use utf_ops::live::Workspace;

use backend::Backend;
use ending::Ending;
use outbox::Outbox;
use output::Output;
use session::Session;
use uris::Spellings;
use worker::Worker;

pub fn serve(project_dir: Option<&Path>) -> Result<Exit> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();
    let chosen_root = utf_ops::chosen_root(Path::new("."), project_dir)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().context("cannot start")?;
    rayon::ThreadPoolBuilder::new().start_handler(|_| give_way()).build_global().context("cannot start")?;
    let output = Output::start();
    let exit = runtime.block_on(async {
        let (ending, spellings) = (Arc::new(Ending::default()), Arc::new(Spellings::default()));
        let (service, socket) = LspService::build(|client| {
            let outbox = Outbox::start(client.clone(), output.clone(), spellings.clone());
            let worker = Worker::start(|wake| Session::new(Workspace::new(chosen_root, wake), outbox));
            Backend::new(client, worker, spellings.clone())
        })
        .custom_method(WorkDoneProgressCancel::METHOD, Backend::cancel_work)
        .finish();
        let (observer, learner) = (ending.clone(), spellings.clone());
        let service = service
            .map_request(move |request: Request| {
                observer.observe(&request);
                learner.learn(&request);
                request
            })
            .map_response(move |response: Option<Response>| response.map(|response| spellings.restore_in(response)));
        // Requests that wait for the index must not use up the places that edits need.
        let server = Server::new(ending.watch(tokio::io::stdin()), output.clone(), socket);
        ending.run(server.concurrency_level(usize::MAX).serve(service)).await
    });
    output.drain();
    // A thread may still be blocked in a read of standard input.
    runtime.shutdown_background();
    Ok(exit)
}

/// The pool does only background work, and must leave the cores to keystrokes. Only Linux keeps this to one thread.
fn give_way() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the standard library cannot set a thread's priority")]
    // SAFETY: it takes and gives only a number.
    unsafe {
        libc::nice(10);
    }
}
