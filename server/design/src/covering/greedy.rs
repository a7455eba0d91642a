//! Adds valid rows until every target is covered.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::rules::Rules;
use super::targets::{Cell, Targets};
use super::{MAX_ROWS, Watcher, random_row};

pub struct Greedy<'a, 't> {
    pub targets: &'t Targets,
    /// Whether each target is still to be covered.
    pub open: Vec<bool>,
    pub rules: &'a mut Rules<'t>,
    pub rng: &'a mut Rng,
}

impl Greedy<'_, '_> {
    /// Each of `starts` is part of a row, and is used if some valid row holds it.
    pub fn rows(mut self, starts: Vec<Vec<Cell>>, watcher: &dyn Watcher) -> Result<Vec<Vec<Cell>>> {
        let mut rows = Vec::new();
        for start in starts {
            watcher.go_on()?;
            rows.extend(self.extend(start));
        }
        let mut next = 0;
        while let Some(ahead) = self.open[next..].iter().position(|is_open| *is_open) {
            watcher.go_on()?;
            ensure!(rows.len() < MAX_ROWS, "it needs over {MAX_ROWS} rows, which is the limit; lower the strength");
            next += ahead;
            rows.push(self.extend(self.targets.decode(next)).context("a feasible target has no row")?);
        }
        Ok(rows)
    }

    /// Column by column, it takes the value that covers most with the columns before. The row is valid throughout.
    fn extend(&mut self, mut fixed: Vec<Cell>) -> Option<Vec<Cell>> {
        let (targets, given) = (self.targets, fixed.len());
        let mut row = self.rules.complete(&fixed, &random_row(targets, self.rng))?;
        for column in 0..targets.width() {
            let is_free = !fixed[..given].contains(&row[column]);
            let cells = targets.cells(column).filter(|_| is_free);
            let mut choices: Vec<_> = cells.map(|cell| (self.gain(&row, cell), self.rng.u32(..), cell)).collect();
            choices.sort_unstable();
            for (.., cell) in choices.into_iter().rev() {
                fixed.push(cell);
                let old = std::mem::replace(&mut row[column], cell);
                if self.rules.broken_through(&row, cell).is_none() {
                    break;
                }
                if let Some(valid) = self.rules.complete(&fixed, &row) {
                    row = valid;
                    break;
                }
                row[column] = old;
                fixed.pop();
            }
            let open = &mut self.open[..];
            targets.ending_in(&row, row[column], |number, _| open[number] = false);
        }
        Some(row)
    }

    fn gain(&self, row: &[Cell], cell: Cell) -> u32 {
        let (open, mut gain) = (&self.open[..], 0);
        self.targets.ending_in(row, cell, |number, _| gain += u32::from(open[number]));
        gain
    }
}
