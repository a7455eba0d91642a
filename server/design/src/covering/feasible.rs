//! Finds the targets that no valid row can hold.

use anyhow::Result;
use fastrand::Rng;

use super::Watcher;
use super::rules::Rules;
use super::targets::{Cell, Targets};

/// The solver is asked only about a target that none of this many known valid rows holds.
const WITNESSES: usize = 512;
type Holders = [u64; WITNESSES / 64];

struct Search<'a, 't> {
    targets: &'t Targets,
    rules: &'a mut Rules<'t>,
    /// For each cell, the witnesses that hold it. All hold a cell that no rule can bear on.
    holders: Vec<Holders>,
    chosen: Vec<Cell>,
    known: rustc_hash::FxHashMap<Vec<Cell>, bool>,
    infeasible: Vec<u32>,
    watcher: &'a dyn Watcher,
}

/// Their numbers, in order. Some row is valid.
pub fn infeasible<'t>(
    targets: &'t Targets,
    rules: &mut Rules<'t>,
    rng: &mut Rng,
    watcher: &dyn Watcher,
) -> Result<Vec<u32>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let unknown = |cell| if rules.constrains(cell as Cell) { Holders::default() } else { [u64::MAX; _] };
    let mut holders: Vec<Holders> = (0..targets.cell_count()).map(unknown).collect();
    for witness in 0..WITNESSES.min(targets.count / 64) {
        let wish = super::random_row(targets, rng);
        for cell in rules.complete(&[wish[witness % wish.len()]], &wish).unwrap_or_default() {
            holders[cell as usize][witness / 64] |= 1 << (witness % 64);
        }
    }
    let mut search = Search {
        targets,
        rules,
        holders,
        chosen: Vec::new(),
        known: Default::default(),
        infeasible: Vec::new(),
        watcher,
    };
    search.descend(targets.strength - 1, targets.width(), 0, [u64::MAX; _])?;
    Ok(search.infeasible)
}

impl Search<'_, '_> {
    fn descend(&mut self, position: usize, below: usize, sum: usize, holders: Holders) -> Result<()> {
        self.watcher.go_on()?;
        for cell in self.targets.cells(position).start..self.targets.cells(below - 1).end {
            let sum = sum + self.targets.term(position, cell);
            let holders: Holders = std::array::from_fn(|word| holders[word] & self.holders[cell as usize][word]);
            if position > 0 {
                self.chosen.push(cell);
                self.descend(position - 1, self.targets.column(cell), sum, holders)?;
                self.chosen.pop();
            } else if holders == Holders::default() && !self.is_feasible_with(cell) {
                self.infeasible.push(sum as u32);
            }
        }
        Ok(())
    }

    fn is_feasible_with(&mut self, last: Cell) -> bool {
        let cells = self.chosen.iter().copied().chain([last]);
        let constrained: Vec<Cell> = cells.filter(|cell| self.rules.constrains(*cell)).collect();
        if constrained.len() == self.targets.strength {
            return self.rules.can_hold(&constrained);
        }
        *self.known.entry(constrained).or_insert_with_key(|cells| self.rules.can_hold(cells))
    }
}
