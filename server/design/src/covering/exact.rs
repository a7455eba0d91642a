//! For a tiny model, tries every set of valid rows that could be smaller.

use super::rules::Rules;
use super::targets::{Cell, Targets};

const MOST_ROWS: usize = 256;
const MOST_NODES: u32 = 100_000;

/// Each bit is a target.
type Set = u128;

struct Search {
    /// What each valid row covers.
    covers: Vec<Set>,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    to_beat: usize,
    nodes: u32,
}

pub fn is_within_reach(targets: &Targets) -> bool {
    let rows = (0..targets.width()).fold(1usize, |rows, column| rows.saturating_mul(targets.cells(column).len()));
    rows <= MOST_ROWS && targets.count <= Set::BITS as usize
}

/// Replaces `best` if it finds fewer rows, and says whether it has shown that there are no fewer.
pub fn minimise(targets: &Targets, open: &[bool], rules: &mut Rules<'_>, best: &mut Vec<Vec<Cell>>) -> bool {
    let mut rows: Vec<Vec<Cell>> = (0..targets.width()).fold(vec![Vec::new()], |heads, column| {
        heads.iter().flat_map(|head| targets.cells(column).map(move |cell| [&head[..], &[cell]].concat())).collect()
    });
    rows.retain(|row| rules.allow(row));
    let covered_by = |row: &Vec<Cell>| {
        let mut set = 0;
        targets.in_row(row, |number, _| set |= Set::from(open[number]) << number);
        set
    };
    let covers: Vec<Set> = rows.iter().map(covered_by).collect();
    let open = covers.iter().fold(0, |all, set| all | set);
    let mut search = Search { covers, chosen: Vec::new(), best: None, to_beat: best.len(), nodes: 0 };
    search.cover(open, &(0..rows.len()).collect::<Vec<_>>());
    if let Some(chosen) = search.best {
        *best = chosen.into_iter().map(|row| rows[row].clone()).collect();
    }
    search.nodes <= MOST_NODES
}

impl Search {
    fn cover(&mut self, open: Set, usable: &[usize]) {
        self.nodes += 1;
        if open == 0 && self.chosen.len() < self.to_beat {
            (self.to_beat, self.best) = (self.chosen.len(), Some(self.chosen.clone()));
        }
        let most_by_one = usable.iter().map(|row| (self.covers[*row] & open).count_ones()).max().unwrap_or(0);
        if most_by_one == 0 || self.chosen.len() + open.count_ones().div_ceil(most_by_one) as usize >= self.to_beat {
            return;
        }
        // Some row covers the first open target. Once one has been tried, no later branch needs it.
        let mut rest = usable.to_vec();
        for row in usable.iter().copied() {
            if self.covers[row] >> open.trailing_zeros() & 1 == 1 && self.nodes <= MOST_NODES {
                rest.retain(|other| *other != row);
                self.chosen.push(row);
                self.cover(open & !self.covers[row], &rest);
                self.chosen.pop();
            }
        }
    }
}
