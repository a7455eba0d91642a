//! A covering array for a model, which nobody gets unaudited.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::audit::{Audit, audit};
use crate::covering::{Request, Watcher, generate, require_manageable};
use crate::space::{Row, Space};

pub const MAX_EFFORT: f64 = 10_000.0;

pub struct Design {
    pub rows: Vec<Row>,
    /// No complete array with the kept rows has fewer.
    pub lower_bound: usize,
    pub strategy: String,
    pub audit: Audit,
    /// The audit passed, and the two counts of infeasible targets agree.
    pub is_complete: bool,
}

/// The strength that is asked for, or the number of parameters if that is less. Refuses a model that is too large.
pub fn effective_strength(space: &Space, asked: usize) -> Result<usize> {
    let strength = asked.min(space.sizes.len());
    require_manageable(&space.sizes, strength).map(|()| strength)
}

/// `window` is the part of the audit's lists to keep.
pub fn design(space: &Space, request: &Request<'_>, window: Range<usize>, watcher: &dyn Watcher) -> Result<Design> {
    let effort = request.effort;
    ensure!((0.0..=MAX_EFFORT).contains(&effort), "the effort is from 0 to {MAX_EFFORT}, not {effort}");
    let array = generate(space, request, watcher)?;
    let audit = audit(space, request.strength, &array.rows, window, &|| watcher.go_on())?;
    let is_complete = audit.is_valid() && audit.infeasible.count == array.infeasible().len();
    Ok(Design { rows: array.rows, lower_bound: array.lower_bound, strategy: array.strategy, audit, is_complete })
}
