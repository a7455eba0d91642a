//! Checks that rows cover a space. It shares no logic with the generator, so that a fault there cannot hide itself.
//!
//! Targets are visited by prefix: all but the last value. The rows that hold a prefix are united into one set of bits,
//! which answers for every last value at once. Only a target that no row holds costs a search.

mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::Result;

use crate::space::{Row, Space, Target};
use search::Search;

#[derive(Debug)]
pub struct Audit {
    pub covered: usize,
    /// Some valid row could hold them, and none of these does.
    pub missing: Targets,
    /// No valid row can hold them.
    pub infeasible: Targets,
    /// Each row that is invalid, with the first forbidden combination in it. Such a row covers nothing.
    pub violations: Vec<(usize, usize)>,
}

/// Counts all, and keeps those in a window.
#[derive(Debug)]
pub struct Targets {
    pub count: usize,
    window: Range<usize>,
    strength: usize,
    kept: Vec<(u32, u32)>,
}

impl Targets {
    /// Those in the window, in order.
    pub fn listed(&self) -> impl ExactSizeIterator<Item = Target> {
        let widened = |&(parameter, value): &(u32, u32)| (parameter as usize, value as usize);
        self.kept.chunks(self.strength).map(move |target| target.iter().map(widened).collect())
    }

    fn add(&mut self, prefix: &[(usize, usize)], last: (usize, usize)) {
        if self.window.contains(&self.count) {
            self.kept.extend(prefix.iter().chain([&last]).map(|&(parameter, value)| (parameter as u32, value as u32)));
        }
        self.count += 1;
    }
}

impl Audit {
    pub fn feasible(&self) -> usize {
        self.covered + self.missing.count
    }

    /// A space that allows no row is never covered.
    pub fn is_valid(&self) -> bool {
        self.covered > 0 && self.missing.count == 0 && self.violations.is_empty()
    }

    /// Rounded down to two places, so that only all is 100.
    pub fn percentage(&self) -> f64 {
        (self.covered as u64 * 10_000 / self.feasible().max(1) as u64) as f64 / 100.0
    }
}

/// `strength` is from 1 to the number of parameters. An error from `go_on` stops the work.
pub fn audit(
    space: &Space,
    strength: usize,
    rows: &[Row],
    window: Range<usize>,
    go_on: &dyn Fn() -> Result<()>,
) -> Result<Audit> {
    let (mut valid, mut violations) = (Vec::new(), Vec::new());
    for (index, row) in rows.iter().enumerate() {
        match violation(space, row) {
            Some(forbidden) => violations.push((index, forbidden)),
            None => valid.push(row),
        }
    }
    let values = Values::of(space);
    let words = values.all.len().div_ceil(64);
    let mut bits = vec![0; valid.len() * words];
    for (row, bits) in valid.iter().zip(bits.chunks_mut(words)) {
        for number in row.iter().zip(&values.starts).map(|(value, start)| start + value) {
            bits[number / 64] |= 1 << (number % 64);
        }
    }
    let targets = || Targets { count: 0, window: window.clone(), strength, kept: Vec::new() };
    let mut walk = Walk {
        values: &values,
        rows: &valid,
        bits: &bits,
        strength,
        prefix: Vec::new(),
        seen: vec![0; words],
        search: Search::new(space, &values, go_on)?,
        go_on,
        found: Audit { covered: 0, missing: targets(), infeasible: targets(), violations },
    };
    walk.extend(0, &(0..valid.len()).collect::<Vec<_>>())?;
    Ok(walk.found)
}

/// The first forbidden combination in a row.
pub fn violation(space: &Space, row: &[usize]) -> Option<usize> {
    space.forbidden.iter().position(|terms| terms.iter().all(|(parameter, values)| values.contains(&row[*parameter])))
}

/// Numbers the values of all parameters in one sequence.
struct Values {
    /// The number of each parameter's first value, and then the count of all.
    starts: Vec<usize>,
    all: Vec<(usize, usize)>,
}

impl Values {
    fn of(space: &Space) -> Self {
        let (mut starts, mut all) = (vec![0], Vec::new());
        for (parameter, size) in space.sizes.iter().enumerate() {
            all.extend((0..*size).map(|value| (parameter, value)));
            starts.push(all.len());
        }
        Self { starts, all }
    }

    fn numbers(&self, parameter: usize) -> Range<usize> {
        self.starts[parameter]..self.starts[parameter + 1]
    }
}

struct Walk<'a> {
    values: &'a Values,
    rows: &'a [&'a Row],
    /// For each row, a bit for each value.
    bits: &'a [u64],
    strength: usize,
    prefix: Target,
    seen: Vec<u64>,
    search: Search<'a>,
    go_on: &'a dyn Fn() -> Result<()>,
    found: Audit,
}

impl Walk<'_> {
    /// Visits the targets that go on from the prefix with parameter `from` or later. `holders` are the prefix's rows.
    fn extend(&mut self, from: usize, holders: &[usize]) -> Result<()> {
        let lacking = self.strength - self.prefix.len();
        if lacking == 1 {
            return self.complete(from, holders);
        }
        (self.go_on)()?;
        let mut by_value: Vec<Vec<usize>> = Vec::new();
        for parameter in from..self.values.starts.len() - lacking {
            by_value.iter_mut().for_each(Vec::clear);
            by_value.resize_with(self.values.numbers(parameter).len(), Vec::new);
            holders.iter().for_each(|&row| by_value[self.rows[row][parameter]].push(row));
            for (value, holders) in by_value.iter().enumerate() {
                self.prefix.push((parameter, value));
                self.extend(parameter + 1, holders)?;
                self.prefix.pop();
            }
        }
        Ok(())
    }

    fn complete(&mut self, from: usize, holders: &[usize]) -> Result<()> {
        let (first, words) = (self.values.starts[from], self.seen.len());
        let seen = &mut self.seen[first / 64..];
        seen.fill(0);
        for row in holders {
            let bits = &self.bits[row * words + first / 64..(row + 1) * words];
            seen.iter_mut().zip(bits).for_each(|(seen, bits)| *seen |= bits);
        }
        let mut is_prefix_feasible = None;
        for number in first..self.values.all.len() {
            if self.seen[number / 64] >> (number % 64) & 1 == 1 {
                self.found.covered += 1;
                continue;
            }
            if is_prefix_feasible.is_none() {
                is_prefix_feasible = Some(self.search.assume(&self.prefix)?);
            }
            let is_feasible = is_prefix_feasible == Some(true) && self.search.allows(number)?;
            let list = if is_feasible { &mut self.found.missing } else { &mut self.found.infeasible };
            list.add(&self.prefix, self.values.all[number]);
        }
        Ok(())
    }
}
