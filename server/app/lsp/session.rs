//! All that the server remembers.

use std::collections::HashMap;
use std::time::Instant;

use tower_lsp::lsp_types::{ClientCapabilities, PublishDiagnosticsParams};
use utf_ops::live::Workspace;

use super::diagnostics;
use super::outbox::Outbox;
use super::worker::Chores;

/// A document's key in the workspace is its URI, as `Url` spells it.
pub struct Session {
    pub workspace: Workspace,
    pub client: ClientCapabilities,
    pub outbox: Outbox,
    /// What the client shows in each open document. It has no version once the text has changed.
    pub published: HashMap<String, PublishDiagnosticsParams>,
    pub has_new_annotations: bool,
}

impl Session {
    pub fn new(workspace: Workspace, outbox: Outbox) -> Self {
        Self {
            workspace,
            client: ClientCapabilities::default(),
            outbox,
            published: HashMap::new(),
            has_new_annotations: false,
        }
    }
}

impl Chores for Session {
    fn do_chore(&mut self) -> bool {
        self.workspace.catch_up();
        self.workspace.take_notices().into_iter().for_each(|notice| self.outbox.show(notice));
        if self.client.window.as_ref().is_some_and(|window| window.work_done_progress == Some(true)) {
            self.outbox.show_progress(&self.workspace);
        }
        let was_busy = self.workspace.take_stale().inspect(|key| diagnostics::publish(self, key)).is_some();
        if !was_busy && (self.workspace.take_new_annotations() | std::mem::take(&mut self.has_new_annotations)) {
            self.outbox.refresh_annotations(&self.client);
        }
        if !was_busy {
            self.workspace.tidy();
        }
        was_busy
    }

    fn next_due(&self) -> Option<Instant> {
        self.workspace.next_due()
    }
}
