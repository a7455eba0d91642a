//! Rows, with how often each target is covered and what changing each cell would lose.

use super::targets::{Cell, Columns, Targets};

#[derive(Clone, Copy)]
struct Slot {
    covers: u16,
    /// The exclusive or of the rows that cover it, which is the row itself if there is only one.
    owners: u16,
    /// Grows while it stays uncovered, so that the search turns to what is hard.
    weight: u32,
}

/// A target that no row covers any more.
pub struct Gap {
    pub number: usize,
    pub cells: [Cell; super::MAX_STRENGTH],
}

pub struct Tally<'t> {
    pub targets: &'t Targets,
    /// Row after row. A removed one keeps its place.
    cells: Vec<Cell>,
    pub live: Vec<usize>,
    pub gaps: Vec<Gap>,
    book: Book,
    /// A measure of the work done so far.
    pub steps: u64,
}

struct Book {
    slots: Vec<Slot>,
    /// For each cell of each row, the weight of the targets that only that row covers, and through that cell.
    losses: Vec<i64>,
    width: usize,
}

impl Book {
    #[inline]
    fn cover(&mut self, number: usize, row: usize, columns: &[usize]) {
        let slot = &mut self.slots[number];
        let Slot { covers, owners, weight } = *slot;
        (slot.covers, slot.owners) = (covers + 1, owners ^ row as u16);
        match covers {
            0 => self.charge(row, columns, weight.into()),
            1 => self.charge(owners.into(), columns, -i64::from(weight)),
            _ => {}
        }
    }

    /// Says whether that was its last cover.
    #[inline]
    fn uncover(&mut self, number: usize, row: usize, columns: &[usize]) -> bool {
        let slot = &mut self.slots[number];
        (slot.covers, slot.owners) = (slot.covers - 1, slot.owners ^ row as u16);
        let Slot { covers, owners, weight } = *slot;
        match covers {
            0 => self.charge(row, columns, -i64::from(weight)),
            1 => self.charge(owners.into(), columns, weight.into()),
            _ => {}
        }
        covers == 0
    }

    fn charge(&mut self, row: usize, columns: &[usize], weight: i64) {
        columns.iter().for_each(|column| self.losses[row * self.width + column] += weight);
    }
}

impl Gap {
    fn new(number: usize, row: &[Cell], columns: &Columns) -> Self {
        Self { number, cells: columns.map(|column| row[column]) }
    }
}

impl<'t> Tally<'t> {
    /// `rows` cover every target that is `open`. The others are out of play: infeasible, or covered by kept rows.
    pub fn new(targets: &'t Targets, open: &[bool], rows: &[Vec<Cell>]) -> Self {
        let slots = open.iter().map(|is_open| Slot { covers: if *is_open { 0 } else { 2 }, owners: 0, weight: 1 });
        let mut book =
            Book { slots: slots.collect(), losses: vec![0; rows.len() * targets.width()], width: targets.width() };
        // Cell by cell, so that the slots in use stay in the processor's cache.
        for column in 0..targets.width() {
            let mut order: Vec<usize> = (0..rows.len()).collect();
            order.sort_by_key(|row| rows[*row][column]);
            for row in order {
                let cells = &rows[row];
                targets.ending_in(cells, cells[column], |number, columns| {
                    book.cover(number, row, &columns[..targets.strength])
                });
            }
        }
        Self { targets, cells: rows.concat(), live: (0..rows.len()).collect(), gaps: Vec::new(), book, steps: 0 }
    }

    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.book.width..][..self.book.width]
    }

    pub fn rows(&self) -> Vec<Vec<Cell>> {
        self.live.iter().map(|row| self.row(*row).to_vec()).collect()
    }

    pub fn losses(&self, row: usize) -> &[i64] {
        &self.book.losses[row * self.book.width..][..self.book.width]
    }

    pub fn weight(&self, gap: &Gap) -> i64 {
        self.book.slots[gap.number].weight.into()
    }

    pub fn weigh_gaps(&mut self) {
        for gap in &self.gaps {
            let slot = &mut self.book.slots[gap.number];
            slot.weight = slot.weight.saturating_add(1);
        }
    }

    pub fn remove(&mut self, row: usize) {
        self.live.retain(|other| *other != row);
        let (cells, strength) = (self.row(row).to_vec(), self.targets.strength);
        self.targets.in_row(&cells, |number, columns| {
            self.steps += 1;
            if self.book.uncover(number, row, &columns[..strength]) {
                self.gaps.push(Gap::new(number, &cells, columns));
            }
        });
    }

    pub fn change(&mut self, row: usize, new: Cell) {
        let Self { targets, book, gaps, .. } = self;
        let (column, strength) = (targets.column(new), targets.strength);
        let cells = &mut self.cells[row * book.width..][..book.width];
        let mut visits = 0;
        for position in 0..strength {
            let (old_term, new_term) = (targets.term(position, cells[column]), targets.term(position, new));
            targets.around(cells, column, position, |sum, columns| {
                visits += 2;
                if book.uncover(sum + old_term, row, &columns[..strength]) {
                    gaps.push(Gap::new(sum + old_term, cells, columns));
                }
                book.cover(sum + new_term, row, &columns[..strength]);
            });
        }
        cells[column] = new;
        gaps.retain(|gap| !gap.cells[..strength].contains(&new) || book.slots[gap.number].covers == 0);
        self.steps += visits + gaps.len() as u64;
    }
}
