//! Local search: drops a row, and changes cells of the others until all is covered again.

use anyhow::Result;
use fastrand::Rng;

use super::Watcher;
use super::rules::Rules;
use super::tally::Tally;
use super::targets::{Cell, Columns};

/// How many further cells may change to keep a row valid, before the solver is asked.
const MOST_REPAIRS: usize = 6;
/// For how many moves a changed cell is left alone.
const TENURE: std::ops::Range<u64> = 1..4;
/// Weights help a search that is stuck, and mislead one that is not. They start to grow after so many moves.
const PATIENCE_PER_ROW: u64 = 50;
/// What a move costs apart from the targets that it visits.
const STEPS_PER_MOVE: u64 = 60;

pub struct Search<'a, 't> {
    tally: Tally<'t>,
    rules: &'a mut Rules<'t>,
    rng: &'a mut Rng,
    moves: u64,
    /// The move at which the last row was dropped.
    shrunk_at: u64,
    /// For each cell of each row, the move at which it last changed.
    changed_at: Vec<u64>,
    /// The gaps that share a cell with the chosen one, for each of its positions.
    related: Vec<Vec<usize>>,
    /// The cells that the move being weighed would change.
    changes: Vec<Cell>,
    scratch: Vec<Cell>,
}

impl<'a, 't> Search<'a, 't> {
    pub fn new(tally: Tally<'t>, rules: &'a mut Rules<'t>, rng: &'a mut Rng) -> Self {
        let (changed_at, related) =
            (vec![0; tally.live.len() * tally.targets.width()], vec![Vec::new(); tally.targets.strength]);
        rules.steps = 0;
        Self {
            tally,
            rules,
            rng,
            moves: TENURE.end,
            shrunk_at: 0,
            changed_at,
            related,
            changes: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// The smallest complete set of rows that it met, within `budget` steps.
    pub fn run(mut self, fewest: usize, budget: u64, watcher: &dyn Watcher) -> Result<Vec<Vec<Cell>>> {
        let mut best = self.tally.rows();
        let mut reported = 0;
        while best.len() > fewest.max(1) && self.steps() < budget {
            if self.tally.gaps.is_empty() {
                let lightest =
                    self.tally.live.iter().copied().min_by_key(|row| self.tally.losses(*row).iter().sum::<i64>());
                self.tally.remove(lightest.unwrap_or_default());
                self.shrunk_at = self.moves;
            } else {
                self.fill_a_gap();
            }
            if self.tally.gaps.is_empty() {
                best = self.tally.rows();
                self.tally.steps += (best.len() * best[0].len()) as u64;
            }
            while reported < self.steps().min(budget) / super::STEPS_PER_REPORT {
                reported += 1;
                watcher.advance();
                watcher.go_on()?;
            }
        }
        Ok(best)
    }

    fn steps(&self) -> u64 {
        self.tally.steps + self.rules.steps
    }

    /// Covers one gap, in the row where that costs least.
    fn fill_a_gap(&mut self) {
        let (targets, strength) = (self.tally.targets, self.tally.targets.strength);
        self.moves += 1;
        self.tally.steps += STEPS_PER_MOVE + (self.tally.live.len() + 2 * self.tally.gaps.len()) as u64;
        let cells = self.tally.gaps[self.rng.u32(..self.tally.gaps.len() as u32) as usize].cells;
        let (columns, wanted): (Columns, _) = (cells.map(|cell| targets.column(cell)), &cells[..strength]);
        for (related, cell) in self.related.iter_mut().zip(wanted) {
            related.clear();
            related.extend(
                (0..self.tally.gaps.len()).filter(|gap| self.tally.gaps[*gap].cells[..strength].contains(cell)),
            );
        }

        let tenure = self.rng.u64(TENURE);
        let mut best: Option<((i64, u64), usize, Vec<Cell>)> = None;
        for at in 0..self.tally.live.len() {
            let row = self.tally.live[at];
            let now = self.tally.row(row);
            let differing = (0..strength)
                .fold(0u32, |bits, position| bits | u32::from(now[columns[position]] != wanted[position]) << position);
            if !differing.is_power_of_two() {
                continue;
            }
            let position = differing.trailing_zeros() as usize;
            let changed_at = self.changed_at[row * targets.width() + columns[position]];
            if changed_at + tenure > self.moves {
                continue;
            }
            let to_beat = best.as_ref().map_or((i64::MAX, 0), |(rank, ..)| *rank);
            let cost = self.tally.losses(row)[columns[position]] - self.gain(row, position, wanted[position]);
            if (cost, changed_at) < to_beat
                && let Some(repairs) = self.plan(row, wanted, wanted[position])
                && (cost + repairs, changed_at) < to_beat
            {
                let mut changes = best.map(|(.., changes)| changes).unwrap_or_default();
                changes.clone_from(&self.changes);
                best = Some(((cost + repairs, changed_at), row, changes));
            }
        }

        let (row, changes) = best.map_or_else(|| self.force(wanted), |(_, row, changes)| (row, changes));
        for cell in changes {
            let column = targets.column(cell);
            if self.tally.row(row)[column] != cell {
                self.changed_at[row * targets.width() + column] = self.moves;
                self.tally.change(row, cell);
            }
        }
        if self.moves - self.shrunk_at > PATIENCE_PER_ROW * self.tally.live.len() as u64 {
            self.tally.weigh_gaps();
        }
    }

    /// The weight of the gaps that a row would cover with `cell`.
    fn gain(&mut self, row: usize, position: usize, cell: Cell) -> i64 {
        self.tally.steps += 3 * self.related[position].len() as u64;
        let (targets, now) = (self.tally.targets, self.tally.row(row));
        let is_held = |other: &Cell| *other == cell || now[targets.column(*other)] == *other;
        let gaps = self.related[position].iter().map(|gap| &self.tally.gaps[*gap]);
        gaps.filter(|gap| gap.cells[..targets.strength].iter().all(is_held)).map(|gap| self.tally.weight(gap)).sum()
    }

    /// Fills `changes` with `cell` and whatever else keeps the row valid, and gives what the rest would lose.
    fn plan(&mut self, row: usize, wanted: &[Cell], cell: Cell) -> Option<i64> {
        let Self { tally, rules, changes, scratch, .. } = self;
        changes.clear();
        changes.push(cell);
        if !rules.constrains(cell) {
            return Some(0);
        }
        let (targets, losses) = (tally.targets, tally.losses(row));
        tally.row(row).clone_into(scratch);
        scratch[targets.column(cell)] = cell;
        while let Some(broken) = changes.iter().find_map(|changed| rules.broken_through(scratch, *changed)) {
            let is_free = |column: usize| !changes.contains(&scratch[column]) && !wanted.contains(&scratch[column]);
            let free = rules.rule(broken).iter().filter(|(column, _)| is_free(*column));
            let ways = free.flat_map(|(column, bad)| targets.cells(*column).filter(|cell| !bad.contains(cell)));
            let way = ways.min_by_key(|cell| (losses[targets.column(*cell)], self.rng.u16(..)))?;
            scratch[targets.column(way)] = way;
            changes.push(way);
            if changes.len() > MOST_REPAIRS {
                return None;
            }
        }
        Some(changes[1..].iter().map(|cell| losses[targets.column(*cell)]).sum())
    }

    /// For a gap that no row is one cell away from.
    fn force(&mut self, wanted: &[Cell]) -> (usize, Vec<Cell>) {
        let row = self.tally.live[self.rng.u32(..self.tally.live.len() as u32) as usize];
        (row, self.rules.complete(wanted, self.tally.row(row)).unwrap_or_default())
    }
}
