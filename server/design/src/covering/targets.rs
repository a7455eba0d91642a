//! Numbers every target, so that one array can hold what is known of them all.

use std::ops::Range;

use super::MAX_STRENGTH;

/// One value of one column. The cells of a column are consecutive.
pub type Cell = u16;
/// Only the first `strength` count, and they ascend.
pub type Columns = [usize; MAX_STRENGTH];

pub struct Targets {
    pub strength: usize,
    pub count: usize,
    /// Each column's first cell, and at last the end.
    starts: Vec<Cell>,
    column_of: Vec<u16>,
    /// A target's number is the sum of `terms[position][cell]`: how many targets sort before it by that cell.
    terms: Vec<Vec<u32>>,
}

/// `counts[n][c]` is how many targets of strength `n` the first `c` columns have.
pub fn counts(sizes: &[usize], strength: usize) -> Vec<Vec<u128>> {
    let mut counts = vec![vec![1u128; sizes.len() + 1]];
    for below in 0..strength {
        let mut level = vec![0u128];
        for (column, size) in sizes.iter().enumerate() {
            level.push(level[column].saturating_add(counts[below][column].saturating_mul(*size as u128)));
        }
        counts.push(level);
    }
    counts
}

impl Targets {
    pub fn new(sizes: &[usize], strength: usize) -> Self {
        let counts = counts(sizes, strength);
        let cells = || sizes.iter().enumerate().flat_map(|(column, size)| (0..*size).map(move |value| (column, value)));
        let term = |position: usize, (column, value): (usize, usize)| {
            let before = counts[position + 1][column] + value as u128 * counts[position][column];
            u32::try_from(before).unwrap_or(u32::MAX)
        };
        Self {
            strength,
            count: counts[strength][sizes.len()] as usize,
            starts: self::counts(sizes, 1)[1].iter().map(|start| *start as Cell).collect(),
            column_of: cells().map(|(column, _)| column as u16).collect(),
            terms: (0..strength).map(|position| cells().map(|cell| term(position, cell)).collect()).collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn cell_count(&self) -> usize {
        self.column_of.len()
    }

    pub fn cells(&self, column: usize) -> Range<Cell> {
        self.starts[column]..self.starts[column + 1]
    }

    pub fn column(&self, cell: Cell) -> usize {
        self.column_of[cell as usize].into()
    }

    pub fn term(&self, position: usize, cell: Cell) -> usize {
        self.terms[position][cell as usize] as usize
    }

    /// The cells of a target.
    pub fn decode(&self, mut number: usize) -> Vec<Cell> {
        let mut cells = vec![0; self.strength];
        for position in (0..self.strength).rev() {
            cells[position] = (self.terms[position].partition_point(|term| *term as usize <= number) - 1) as Cell;
            number -= self.term(position, cells[position]);
        }
        cells
    }

    /// Visits the number of each target that a row holds.
    pub fn in_row(&self, row: &[Cell], mut visit: impl FnMut(usize, &Columns)) {
        row.iter().for_each(|cell| self.ending_in(row, *cell, &mut visit));
    }

    /// The same for those that `cell` makes with the columns before its own. Their numbers lie close together.
    pub fn ending_in(&self, row: &[Cell], cell: Cell, mut visit: impl FnMut(usize, &Columns)) {
        let (last, term) = (self.strength - 1, self.term(self.strength - 1, cell));
        self.around(row, self.column(cell), last, |sum, columns| visit(sum + term, columns));
    }

    /// The same for those that have `column` at `position`, whose own term is left out of the number.
    pub fn around(&self, row: &[Cell], column: usize, position: usize, mut visit: impl FnMut(usize, &Columns)) {
        let mut levels: [(usize, Range<usize>); MAX_STRENGTH] = Default::default();
        for (level, other) in levels.iter_mut().zip((0..self.strength).filter(|other| *other != position)) {
            *level = (other, if other < position { other..column } else { column + other - position..self.width() });
        }
        let mut columns = Columns::default();
        columns[position] = column;
        self.descend(row, &levels[..self.strength - 1], usize::MAX, 0, &mut columns, &mut visit);
    }

    /// Each level is a position, and the columns that may stand there.
    fn descend(
        &self,
        row: &[Cell],
        levels: &[(usize, Range<usize>)],
        below: usize,
        sum: usize,
        columns: &mut Columns,
        visit: &mut impl FnMut(usize, &Columns),
    ) {
        let Some(((position, range), inner)) = levels.split_last() else { return visit(sum, columns) };
        let (terms, range) = (&self.terms[*position][..], range.start..range.end.min(below));
        let cells = range.clone().zip(row.get(range).unwrap_or_default());
        // A copy that nothing else can reach stays in registers, and this loop is most of the work.
        if inner.is_empty() {
            let mut own = *columns;
            for (column, cell) in cells {
                own[*position] = column;
                visit(sum + terms[*cell as usize] as usize, &own);
            }
            return;
        }
        for (column, cell) in cells {
            columns[*position] = column;
            self.descend(row, inner, column, sum + terms[*cell as usize] as usize, columns, visit);
        }
    }
}
