//! Test design. Nothing here does I/O.

pub mod covering;
pub mod package;
pub mod space;
