//! Proving one test at an editor's request.

use std::path::PathBuf;

use anyhow::Result;
use utf_model::{Span, TestKey};

use super::Workspace;
use crate::prove::Prove;
use crate::{Context, Silent};

/// It takes seconds, so it is done apart from the workspace, which sees the verdict in the registry.
pub struct ProofOrder {
    root: PathBuf,
    test: TestKey,
    is_saved: bool,
}

impl Workspace {
    pub fn proof_order(&mut self, key: &str, cursor: Span) -> Option<ProofOrder> {
        let view = self.view(key)?;
        let (_, test) = view.tests().find(|(_, test)| test.name_span.contains(cursor))?;
        let (root, test) = (view.project.root.clone(), view.outline()?.key(test));
        let on_disk = crate::text_file::TextFile::read(&root.join(&test.file));
        let is_saved = on_disk.is_ok_and(|file| utf_engine::hash_text(&file.text) == utf_engine::hash_text(&view.text));
        Some(ProofOrder { root, test, is_saved })
    }
}

impl ProofOrder {
    /// Gives the verdict in a sentence.
    pub fn carry_out(self) -> Result<String> {
        let Self { root, test, is_saved } = self;
        anyhow::ensure!(is_saved, "save {} first, since tests run from the disk", test.file);
        let (name, paths) = (test.name.clone(), vec![root.join(&test.file)]);
        let prove = Prove { paths, only: Some(test), no_cache: true, ..Prove::default() };
        let report = Context::new(&root, Some(&root), &Silent)?.run(prove)?;
        let evidence =
            &report.tests.first().ok_or_else(|| anyhow::anyhow!("{name} is not run by its framework"))?.evidence;
        Ok(format!("{name} is {}: {}", evidence.verdict.name(), evidence.reason))
    }
}
