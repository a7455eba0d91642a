//! Covering arrays: few valid rows that hold every feasible target of a strength.
//!
//! A greedy start and, where one applies, a construction are each shrunk by local search. Work is counted in steps and
//! never in seconds, so the same input gives the same rows on every machine.

mod construct;
mod exact;
mod feasible;
mod field;
mod greedy;
mod rules;
mod shrink;
mod tally;
mod targets;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::space::{Row, Space, Target};
use greedy::Greedy;
use rules::Rules;
use tally::Tally;
use targets::{Cell, Targets};

pub const MAX_STRENGTH: usize = 6;
/// Each takes eight bytes.
pub const MAX_TARGETS: u128 = 50_000_000;
pub const MAX_ROWS: usize = 50_000;
pub(crate) const MAX_VALUES: usize = Cell::MAX as usize;

/// The search's steps at an effort of 1, above strength 2.
const USUAL_STEPS: u64 = 500_000_000;
/// With more targets, each step waits for memory.
const TARGETS_IN_CACHE: u64 = 2_000_000;
/// A small model has given all that it will long before that.
const MOST_STEPS_PER_TARGET: u64 = 500_000;
const STEPS_PER_REPORT: u64 = 1_000_000;

pub struct Request<'a> {
    /// At most the number of parameters.
    pub strength: usize,
    pub seed: u64,
    /// A multiple of the usual number of steps.
    pub effort: f64,
    /// Rows that the result must start with.
    pub kept: &'a [Row],
}

pub trait Watcher {
    /// A search of so many advances begins, though it may end early.
    fn begin(&self, _name: &str, _advances: usize) {}

    fn advance(&self) {}

    /// An error stops the work.
    fn go_on(&self) -> Result<()> {
        Ok(())
    }
}

impl Watcher for () {}

pub struct Array {
    pub rows: Vec<Row>,
    /// No complete array with the kept rows has fewer.
    pub lower_bound: usize,
    pub strategy: String,
    layout: Layout,
    infeasible: Vec<u32>,
}

/// The parameters as columns, the largest first.
struct Layout {
    parameters: Vec<usize>,
    columns: Vec<usize>,
    sizes: Vec<usize>,
    targets: Targets,
}

impl Array {
    pub fn is_optimal(&self) -> bool {
        self.rows.len() == self.lower_bound
    }

    /// The infeasible ones included.
    pub fn target_count(&self) -> usize {
        self.layout.targets.count
    }

    pub fn infeasible(&self) -> impl ExactSizeIterator<Item = Target> {
        self.infeasible.iter().map(|number| self.layout.values(&self.layout.targets.decode(*number as usize)))
    }
}

/// Refuses a model that is too large, without any work.
pub fn require_manageable(sizes: &[usize], strength: usize) -> Result<()> {
    ensure!((1..=MAX_STRENGTH).contains(&strength), "the strength is from 1 to {MAX_STRENGTH}, not {strength}");
    ensure!(strength <= sizes.len(), "a strength of {strength} needs as many parameters");
    let values: usize = sizes.iter().sum();
    ensure!(values <= MAX_VALUES, "the model has {values} values, and the limit is {MAX_VALUES}");
    let count = targets::counts(sizes, strength)[strength][sizes.len()];
    ensure!(
        count <= MAX_TARGETS,
        "the model has {count} targets at strength {strength}, and the limit is {MAX_TARGETS}"
    );
    Ok(())
}

pub fn generate(space: &Space, request: &Request<'_>, watcher: &dyn Watcher) -> Result<Array> {
    let Request { strength, seed, effort, kept } = *request;
    require_manageable(&space.sizes, strength)?;
    let layout = Layout::new(&space.sizes, strength);
    let (targets, mut rng) = (&layout.targets, Rng::with_seed(seed));
    let mut rules = layout.rules(space);
    ensure!(rules.can_hold(&[]), "the constraints forbid every row");
    let kept_cells: Vec<Vec<Cell>> = kept.iter().map(|row| layout.cells(row)).collect();
    if let Some(invalid) = kept_cells.iter().position(|row| !rules.allow(row)) {
        bail!("row {} of those to keep breaks a constraint", invalid + 1);
    }
    let infeasible = feasible::infeasible(targets, &mut rules, &mut rng, watcher)?;

    let mut open = vec![true; targets.count];
    infeasible.iter().for_each(|number| open[*number as usize] = false);
    kept_cells.iter().for_each(|row| targets.in_row(row, |number, _| open[number] = false));
    let mut fewest = layout.fewest_rows(&open);
    ensure!(fewest <= MAX_ROWS, "it needs at least {fewest} rows, and the limit is {MAX_ROWS}; lower the strength");

    let mut fill =
        |starts| Greedy { targets, open: open.clone(), rules: &mut rules, rng: &mut rng }.rows(starts, watcher);
    let (mut best, mut strategy) = (fill(Vec::new())?, "greedy".to_owned());
    let mut starts = vec![("greedy", best.clone())];
    if let Some(made) =
        (best.len() > fewest).then(|| construct::construct(&layout.sizes, strength, best.len())).flatten()
    {
        starts.insert(0, (made.name, fill(made.rows.iter().map(|row| layout.cells_that_fit(row)).collect())?));
    }
    let budget = (usual_steps(targets) as f64 * effort) as u64 / starts.len() as u64;
    watcher.begin("Shrinking the array", starts.len() * (budget / STEPS_PER_REPORT) as usize);
    for (name, start) in starts {
        if best.len() > fewest {
            let tally = Tally::new(targets, &open, &start);
            let rows = shrink::Search::new(tally, &mut rules, &mut rng).run(fewest, budget, watcher)?;
            if rows.len() < best.len() {
                strategy =
                    if rows.len() < start.len() { format!("{name}, then local search") } else { name.to_owned() };
                best = rows;
            }
        }
    }
    if best.len() > fewest && exact::is_within_reach(targets) && exact::minimise(targets, &open, &mut rules, &mut best)
    {
        fewest = best.len();
        strategy += ", then exhaustive search";
    }

    let row = |cells: &Vec<Cell>| layout.values(cells).into_iter().map(|(_, value)| value).collect();
    let mut added: Vec<Row> = best.iter().map(row).collect();
    added.sort_unstable();
    drop(rules);
    Ok(Array { rows: [kept, &added].concat(), lower_bound: kept.len() + fewest, strategy, layout, infeasible })
}

fn usual_steps(targets: &Targets) -> u64 {
    match targets.count as u64 {
        count if targets.strength <= 2 => (count * MOST_STEPS_PER_TARGET).min(USUAL_STEPS / 5),
        count if count < TARGETS_IN_CACHE => (count * MOST_STEPS_PER_TARGET).min(USUAL_STEPS),
        _ => USUAL_STEPS / 4,
    }
}

fn random_row(targets: &Targets, rng: &mut Rng) -> Vec<Cell> {
    (0..targets.width()).map(|column| rng.u16(targets.cells(column))).collect()
}

impl Layout {
    fn new(sizes: &[usize], strength: usize) -> Self {
        let mut parameters: Vec<usize> = (0..sizes.len()).collect();
        parameters.sort_by_key(|parameter| std::cmp::Reverse(sizes[*parameter]));
        let mut columns = vec![0; sizes.len()];
        parameters.iter().enumerate().for_each(|(column, parameter)| columns[*parameter] = column);
        let sizes: Vec<usize> = parameters.iter().map(|parameter| sizes[*parameter]).collect();
        Self { parameters, columns, targets: Targets::new(&sizes, strength), sizes }
    }

    fn cell(&self, column: usize, value: usize) -> Cell {
        self.targets.cells(column).start + value as Cell
    }

    fn cells(&self, row: &Row) -> Vec<Cell> {
        self.parameters.iter().enumerate().map(|(column, parameter)| self.cell(column, row[*parameter])).collect()
    }

    /// Of a construction's row, which is by column.
    fn cells_that_fit(&self, row: &[usize]) -> Vec<Cell> {
        let fitting = row.iter().enumerate().filter(|(column, value)| **value < self.sizes[*column]);
        fitting.map(|(column, value)| self.cell(column, *value)).collect()
    }

    fn values(&self, cells: &[Cell]) -> Target {
        let value = |cell: &Cell| {
            let column = self.targets.column(*cell);
            (self.parameters[column], usize::from(cell - self.cell(column, 0)))
        };
        let mut values: Target = cells.iter().map(value).collect();
        values.sort_unstable();
        values
    }

    fn rules(&self, space: &Space) -> Rules<'_> {
        let part = |(parameter, values): &(usize, Vec<usize>)| {
            let column = self.columns[*parameter];
            (column, values.iter().map(|value| self.cell(column, *value)).collect())
        };
        Rules::new(&self.targets, space.forbidden.iter().map(|rule| rule.iter().map(part).collect()).collect())
    }

    /// A row holds one target of any set of columns, so the set with the most open targets is a bound.
    fn fewest_rows(&self, open: &[bool]) -> usize {
        let Targets { strength, .. } = self.targets;
        let firsts: Vec<Cell> = (0..self.sizes.len()).map(|column| self.cell(column, 0)).collect();
        // A set of columns goes by the number of its first target.
        let mut closed = FxHashMap::<usize, usize>::default();
        for number in (0..open.len()).filter(|number| !open[*number]) {
            let cells = self.targets.decode(number).into_iter().enumerate();
            let terms = cells.map(|(position, cell)| self.targets.term(position, firsts[self.targets.column(cell)]));
            *closed.entry(terms.sum()).or_default() += 1;
        }
        let mut fewest = 0;
        self.targets.in_row(&firsts, |first, columns| {
            let all: usize = columns[..strength].iter().map(|column| self.sizes[*column]).product();
            if all > fewest {
                fewest = fewest.max(all - closed.get(&first).unwrap_or(&0));
            }
        });
        let at_least_binary = self.sizes.iter().filter(|size| **size > 1).count();
        if strength == 2 && closed.is_empty() && at_least_binary > 1 {
            fewest = fewest.max(construct::binary(at_least_binary).len());
        }
        fewest
    }
}
