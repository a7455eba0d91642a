//! Drives the real `utf` binary.

mod lsp_client;
mod lsp_diagnostics;
mod lsp_fixes;
mod lsp_lifecycle;
mod lsp_project;
