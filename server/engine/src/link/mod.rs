//! Follows names from one file into others: base classes, and helpers that may assert.

mod classes;
mod follow;
mod offered;
mod resolve;

use std::sync::Arc;

pub(crate) use classes::collected_by;
pub(crate) use follow::{Follower, Lead};
pub use offered::{Offered, offered_by};

use crate::{Outline, Requirements};

/// The rest of the project. Files are named by their path from its root, and are read only when asked for.
pub trait Library: Sync {
    /// The project's files that make up `module`, as `from` imports it. Empty for a module from elsewhere.
    fn module(&self, from: &Outline, module: &str) -> Arc<[String]>;

    /// The files whose names `of` sees without an import: the rest of its package, or each `conftest.py` above it.
    fn neighbours(&self, of: &Outline) -> Arc<[String]>;

    /// See [`crate::File::is_support`].
    fn is_support(&self, path: &str) -> bool;

    fn outline(&self, path: &str) -> Option<Arc<Outline>>;

    fn requirements(&self) -> Arc<Requirements>;
}

/// For text that belongs to no project.
pub struct NoLibrary;

impl Library for NoLibrary {
    fn module(&self, _: &Outline, _: &str) -> Arc<[String]> {
        Arc::default()
    }

    fn neighbours(&self, _: &Outline) -> Arc<[String]> {
        Arc::default()
    }

    fn is_support(&self, _: &str) -> bool {
        false
    }

    fn outline(&self, _: &str) -> Option<Arc<Outline>> {
        None
    }

    fn requirements(&self) -> Arc<Requirements> {
        Arc::default()
    }
}
