//! Drives the real `utf` binary.

mod baseline;
mod check;
mod docs;
mod files;
mod formats;
mod import;
mod labelled;
mod lsp_client;
mod lsp_diagnostics;
mod lsp_fixes;
mod lsp_lifecycle;
mod lsp_project;
mod migration;
mod registry;
mod report;
mod requirements;
mod results;
mod sandbox;
mod settings;
mod since;
mod status;
mod trace;
