//! Drives the real `utf` binary.

mod baseline;
mod check;
mod files;
mod formats;
mod labelled;
mod sandbox;
mod settings;
mod since;
