//! The operations of `utf design`.

pub mod destination;
pub mod package;
