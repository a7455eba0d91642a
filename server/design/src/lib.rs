//! Test design. Nothing here does I/O.

pub mod audit;
pub mod boundary;
pub mod covering;
pub mod decision;
pub mod input;
pub mod label;
pub mod model;
pub mod package;
pub mod pairwise;
pub mod pict;
pub mod space;
pub mod suite;
pub mod table;
