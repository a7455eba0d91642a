//! Drives the real `utf` binary.

mod baseline;
mod check;
mod files;
mod formats;
mod labelled;
mod lsp_client;
mod lsp_diagnostics;
mod lsp_fixes;
mod lsp_lifecycle;
mod lsp_project;
mod report;
mod sandbox;
mod settings;
mod since;
