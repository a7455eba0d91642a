//! Which rows are valid, and which partial rows can become so.

use batsat::{BasicSolver, Lit, SolverInterface, lbool};

use super::targets::{Cell, Targets};

/// The cells that together make a row invalid, by column.
type Rule = Vec<(usize, Vec<Cell>)>;

pub struct Rules<'t> {
    targets: &'t Targets,
    rules: Vec<Rule>,
    /// For each cell, the rules that name it.
    naming: Vec<Vec<usize>>,
    solver: BasicSolver,
    /// Only the cells of constrained columns have one.
    literals: Vec<Option<Lit>>,
    /// A measure of the work done so far.
    pub steps: u64,
}

impl<'t> Rules<'t> {
    pub fn new(targets: &'t Targets, rules: Vec<Rule>) -> Self {
        let mut solver = BasicSolver::default();
        let (mut naming, mut literals) = (vec![Vec::new(); targets.cell_count()], vec![None; targets.cell_count()]);
        for (index, rule) in rules.iter().enumerate() {
            let mut clause = Vec::new();
            for (column, cells) in rule {
                let all = targets.cells(*column);
                if literals[all.start as usize].is_none() {
                    all.clone()
                        .zip(exactly_one(&mut solver, all.len()))
                        .for_each(|(cell, literal)| literals[cell as usize] = Some(literal));
                }
                cells.iter().for_each(|cell| naming[*cell as usize].push(index));
                match cells[..] {
                    [cell] => clause.extend(literals[cell as usize].map(|literal| !literal)),
                    _ => clause
                        .extend(all.filter(|cell| !cells.contains(cell)).filter_map(|cell| literals[cell as usize])),
                }
            }
            solver.add_clause_reuse(&mut clause);
        }
        Self { targets, rules, naming, solver, literals, steps: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn constrains(&self, cell: Cell) -> bool {
        self.literals[cell as usize].is_some()
    }

    /// A rule that the row breaks, among those that name one of its cells.
    pub fn broken_through(&mut self, row: &[Cell], cell: Cell) -> Option<usize> {
        let naming = &self.naming[cell as usize];
        self.steps += naming.len() as u64;
        let is_broken = |rule: &usize| self.rules[*rule].iter().all(|(column, cells)| cells.contains(&row[*column]));
        naming.iter().copied().find(is_broken)
    }

    pub fn rule(&self, index: usize) -> &Rule {
        &self.rules[index]
    }

    pub fn allow(&mut self, row: &[Cell]) -> bool {
        self.solver.is_ok() && row.iter().all(|cell| self.broken_through(row, *cell).is_none())
    }

    /// A valid row that holds `fixed`, and much of `preferred`. Nothing if no valid row holds `fixed`.
    pub fn complete(&mut self, fixed: &[Cell], preferred: &[Cell]) -> Option<Vec<Cell>> {
        let mut row = preferred.to_vec();
        fixed.iter().for_each(|cell| row[self.targets.column(*cell)] = *cell);
        if self.allow(&row) {
            return Some(row);
        }
        let literal = |cell: &Cell| self.literals[*cell as usize];
        let mut assumed: Vec<Lit> = fixed.iter().filter_map(literal).collect();
        let demanded = assumed.len();
        assumed.extend(row.iter().filter(|cell| !fixed.contains(cell)).filter_map(literal));
        while self.solver.solve_limited(&assumed) != lbool::TRUE {
            self.steps += SOLVING_STEPS * assumed.len() as u64;
            let is_to_blame = |wish: &Lit| self.solver.unsat_core_contains_var(wish.var());
            assumed.remove(demanded + assumed[demanded..].iter().rposition(is_to_blame)?);
        }
        for (cell, literal) in (0..).zip(&self.literals) {
            if literal.is_some_and(|literal| self.solver.value_lit(literal) == lbool::TRUE) {
                row[self.targets.column(cell)] = cell;
            }
        }
        Some(row)
    }

    pub fn can_hold(&mut self, cells: &[Cell]) -> bool {
        let assumed: Vec<Lit> = cells.iter().filter_map(|cell| self.literals[*cell as usize]).collect();
        self.solver.solve_limited(&assumed) == lbool::TRUE
    }
}

/// About what one assumption costs the solver, in the steps of the search.
const SOLVING_STEPS: u64 = 20;

/// A ladder, whose clauses grow with the count and not with its square.
fn exactly_one(solver: &mut BasicSolver, count: usize) -> Vec<Lit> {
    let mut fresh = || (0..count).map(|_| Lit::new(solver.new_var_default(), true)).collect::<Vec<_>>();
    let (values, up_to) = (fresh(), fresh());
    solver.add_clause_reuse(&mut values.clone());
    for at in 1..count {
        solver.add_clause_reuse(&mut vec![!values[at - 1], up_to[at - 1]]);
        solver.add_clause_reuse(&mut vec![!up_to[at - 1], up_to[at]]);
        solver.add_clause_reuse(&mut vec![!up_to[at - 1], !values[at]]);
    }
    values
}
