//! Whether some values can be completed to a valid row: backtracking over the values that are still open.
//!
//! It starts from the last valid row that it found, and branches only on a forbidden combination that this row now
//! holds, first on those that have caused most dead ends. Parameters that no constraints connect are searched apart.

use anyhow::Result;

use super::Values;
use crate::space::Space;

const DEAD_ENDS_BEFORE_RESTART: u64 = 50;

pub(super) struct Search<'a> {
    values: &'a Values,
    go_on: &'a dyn Fn() -> Result<()>,
    bans: Vec<Ban>,
    /// By parameter, the bans that name it.
    bans_of: Vec<Vec<usize>>,
    /// By parameter, the first that constraints connect it with.
    group_of: Vec<usize>,
    /// By group, its bans.
    groups: Vec<Vec<usize>>,
    dead_ends: Vec<u64>,
    is_open: Vec<bool>,
    /// The values that were closed, in order.
    trail: Vec<usize>,
    /// How much of the trail has had its consequences drawn.
    settled: usize,
    /// By parameter, the value to try first.
    preferred: Vec<usize>,
    /// By value, whether any valid row has it.
    is_usable: Vec<bool>,
    is_satisfiable: bool,
    /// How much of the trail holds with nothing assumed.
    given: usize,
    assumed_groups: Vec<usize>,
}

type Ban = Vec<Term>;

struct Term {
    parameter: usize,
    /// For each of its values, whether the ban lists it.
    lists: Vec<bool>,
}

/// A term of a ban that the search chose to escape, and the length of the trail before that.
type Choice = (usize, usize, usize);

impl<'a> Search<'a> {
    pub fn new(space: &Space, values: &'a Values, go_on: &'a dyn Fn() -> Result<()>) -> Result<Self> {
        let count = space.sizes.len();
        let term = |(parameter, listed): &(usize, Vec<usize>)| {
            let mut lists = vec![false; space.sizes[*parameter]];
            listed.iter().for_each(|value| lists[*value] = true);
            Term { parameter: *parameter, lists }
        };
        let bans: Vec<Ban> = space.forbidden.iter().map(|terms| terms.iter().map(term).collect()).collect();
        let mut bans_of = vec![Vec::new(); count];
        for (index, ban) in bans.iter().enumerate() {
            ban.iter().for_each(|term| bans_of[term.parameter].push(index));
        }
        let group_of = connected(&bans, &bans_of);
        let mut groups = vec![Vec::new(); count];
        for (index, ban) in bans.iter().enumerate() {
            groups[ban.first().map_or(0, |term| group_of[term.parameter])].push(index);
        }
        let mut search = Self {
            values,
            go_on,
            dead_ends: vec![0; bans.len()],
            bans,
            bans_of,
            group_of,
            groups,
            is_open: vec![true; values.all.len()],
            trail: Vec::new(),
            settled: 0,
            preferred: values.starts[..count].to_vec(),
            is_usable: Vec::new(),
            is_satisfiable: false,
            given: 0,
            assumed_groups: Vec::new(),
        };
        search.is_satisfiable = (0..search.bans.len()).all(|ban| search.apply(ban)) && search.settle();
        for group in 0..count {
            search.is_satisfiable = search.is_satisfiable && search.solve(group)?;
        }
        search.given = search.trail.len();
        for number in 0..values.all.len() {
            let is_usable = search.is_satisfiable && search.try_value(number)?;
            search.is_usable.push(is_usable);
        }
        Ok(search)
    }

    /// Replaces what is assumed, and says whether a valid row can hold it.
    pub fn assume(&mut self, prefix: &[(usize, usize)]) -> Result<bool> {
        self.reopen(self.given);
        self.assumed_groups.clear();
        for &(parameter, value) in prefix {
            let number = self.values.starts[parameter] + value;
            if !self.is_usable[number] || !self.fix(number) {
                return Ok(false);
            }
            let group = self.group_of[parameter];
            if !self.assumed_groups.contains(&group) {
                self.assumed_groups.push(group);
            } else if !self.solve(group)? {
                return Ok(false);
            }
        }
        Ok(self.is_satisfiable)
    }

    /// Whether a valid row can hold this value of another parameter beside what is assumed, which is feasible.
    pub fn allows(&mut self, number: usize) -> Result<bool> {
        let is_apart = !self.assumed_groups.contains(&self.group_of[self.values.all[number].0]);
        Ok(self.is_usable[number] && (is_apart || self.try_value(number)?))
    }

    fn try_value(&mut self, number: usize) -> Result<bool> {
        let (parameter, mark) = (self.values.all[number].0, self.trail.len());
        let is_feasible =
            self.bans_of[parameter].is_empty() || (self.fix(number) && self.solve(self.group_of[parameter])?);
        self.reopen(mark);
        Ok(is_feasible)
    }

    /// Leaves the open values as it found them.
    fn solve(&mut self, group: usize) -> Result<bool> {
        let start = self.trail.len();
        let (mut choices, mut failures, mut patience) = (Vec::<Choice>::new(), 0, DEAD_ENDS_BEFORE_RESTART);
        while let Some(ban) = self.worst_held(group) {
            // With all settled, every ban has a term that can be escaped.
            let term = self.bans[ban].iter().position(|term| self.can_escape(term)).unwrap_or_default();
            choices.push((ban, term, self.trail.len()));
            self.close(ban, term, true);
            while !self.settle() {
                failures += 1;
                let Some((ban, term, mark)) = choices.pop() else {
                    self.reopen(start);
                    return Ok(false);
                };
                self.reopen(mark);
                self.close(ban, term, false);
            }
            if let Some(&(_, _, mark)) = choices.first().filter(|_| failures > patience) {
                (self.go_on)()?;
                self.reopen(mark);
                choices.clear();
                (failures, patience) = (0, patience + patience / 2);
            }
        }
        self.reopen(start);
        Ok(true)
    }

    /// Moves each preferred value that is closed to an open one, and gives a ban that the preferred row then holds.
    fn worst_held(&mut self, group: usize) -> Option<usize> {
        for &number in &self.trail {
            let parameter = self.values.all[number].0;
            if self.preferred[parameter] == number {
                self.preferred[parameter] =
                    self.values.numbers(parameter).find(|other| self.is_open[*other]).unwrap_or(number);
            }
        }
        let holds = |term: &Term| term.lists[self.preferred[term.parameter] - self.values.starts[term.parameter]];
        let held = self.groups[group].iter().copied().filter(|ban| self.bans[*ban].iter().all(holds));
        held.max_by_key(|ban| self.dead_ends[*ban])
    }

    fn can_escape(&self, term: &Term) -> bool {
        self.is_open[self.values.numbers(term.parameter)].iter().zip(&term.lists).any(|(open, listed)| *open && !listed)
    }

    /// Closes the values that a term lists, or those that it does not.
    fn close(&mut self, ban: usize, term: usize, listed: bool) {
        let term = &self.bans[ban][term];
        for (number, lists) in self.values.numbers(term.parameter).zip(&term.lists) {
            if *lists == listed && std::mem::take(&mut self.is_open[number]) {
                self.trail.push(number);
            }
        }
    }

    fn fix(&mut self, number: usize) -> bool {
        if !self.is_open[number] {
            return false;
        }
        for other in self.values.numbers(self.values.all[number].0) {
            if other != number && std::mem::take(&mut self.is_open[other]) {
                self.trail.push(other);
            }
        }
        self.settle()
    }

    /// A ban with one way out must take it. Gives false if it has none.
    fn apply(&mut self, ban: usize) -> bool {
        let mut ways_out = (0..self.bans[ban].len()).filter(|term| self.can_escape(&self.bans[ban][*term]));
        match (ways_out.next(), ways_out.next()) {
            (None, _) => {
                self.dead_ends[ban] += 1;
                return false;
            }
            (Some(only), None) => self.close(ban, only, true),
            _ => {}
        }
        true
    }

    /// Draws the consequences of the trail. Gives false at a dead end.
    fn settle(&mut self) -> bool {
        let parameter_at = |search: &Self| search.trail.get(search.settled).map(|number| search.values.all[*number].0);
        while let Some(parameter) = parameter_at(self) {
            while parameter_at(self) == Some(parameter) {
                self.settled += 1;
            }
            if !(0..self.bans_of[parameter].len()).all(|index| self.apply(self.bans_of[parameter][index])) {
                return false;
            }
        }
        true
    }

    /// Goes back to an earlier length of the trail, at which all was settled.
    fn reopen(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|number| self.is_open[number] = true);
        self.settled = mark;
    }
}

fn connected(bans: &[Ban], bans_of: &[Vec<usize>]) -> Vec<usize> {
    let mut group_of = vec![usize::MAX; bans_of.len()];
    for first in 0..bans_of.len() {
        let mut waiting = vec![first];
        while let Some(parameter) = waiting.pop() {
            if group_of[parameter] == usize::MAX {
                group_of[parameter] = first;
                waiting.extend(bans_of[parameter].iter().flat_map(|ban| &bans[*ban]).map(|term| term.parameter));
            }
        }
    }
    group_of
}
