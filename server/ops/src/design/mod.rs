//! The operations of `utf design`.

pub mod destination;
