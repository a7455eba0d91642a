//! A condition on rows, and the combinations of values that make it true.

use crate::space::Forbidden;

pub(super) const MOST_COMBINATIONS: usize = 10_000;

#[derive(Debug, Clone)]
pub(super) enum Predicate {
    /// A parameter, and whether it holds for each value.
    In(usize, Vec<bool>),
    /// Two parameters, and for each value of the second, whether it holds for each of the first.
    Between(usize, usize, Vec<Vec<bool>>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

impl Predicate {
    pub fn negated(self) -> Self {
        let flipped = |holds: Vec<bool>| holds.into_iter().map(|holds| !holds).collect::<Vec<_>>();
        match self {
            Self::In(parameter, holds) => Self::In(parameter, flipped(holds)),
            Self::Between(first, second, table) => {
                Self::Between(first, second, table.into_iter().map(flipped).collect())
            }
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::negated).collect()),
        }
    }

    /// It is true of a row that holds any of these. Gives nothing if they are too many.
    pub fn combinations(&self) -> Option<Vec<Forbidden>> {
        let combinations = match self {
            Self::In(_, holds) if !holds.contains(&true) => vec![],
            Self::In(_, holds) if !holds.contains(&false) => vec![vec![]],
            Self::In(parameter, holds) => vec![vec![(*parameter, (0..holds.len()).filter(|at| holds[*at]).collect())]],
            Self::Between(first, second, table) => {
                let with = |(value, holds): (usize, &Vec<bool>)| {
                    let only = Self::In(*second, (0..table.len()).map(|other| other == value).collect());
                    Self::All(vec![Self::In(*first, holds.clone()), only])
                };
                Self::Any(table.iter().enumerate().map(with).collect()).combinations()?
            }
            Self::Any(parts) => parts.iter().map(Self::combinations).collect::<Option<Vec<_>>>()?.concat(),
            Self::All(parts) => {
                parts.iter().try_fold(vec![vec![]], |so_far, part| product(so_far, &part.combinations()?))?
            }
        };
        (combinations.len() <= MOST_COMBINATIONS).then_some(combinations)
    }
}

/// Leaves out those that others include, or a list of allowed rows would multiply without end.
fn product(left: Vec<Forbidden>, right: &[Forbidden]) -> Option<Vec<Forbidden>> {
    let (mut kept, narrowed): (Vec<_>, Vec<_>) =
        left.into_iter().partition(|one| right.iter().any(|other| includes(other, one)));
    for both in narrowed.iter().flat_map(|one| right.iter().filter_map(move |other| intersection(one, other))) {
        if !kept.iter().any(|wider| includes(wider, &both)) {
            kept.retain(|narrower| !includes(&both, narrower));
            kept.push(both);
        }
        if kept.len() > MOST_COMBINATIONS {
            return None;
        }
    }
    Some(kept)
}

/// Whether every row that holds `narrow` holds `wide`.
fn includes(wide: &Forbidden, narrow: &Forbidden) -> bool {
    wide.iter().all(|(parameter, values)| {
        narrow.iter().any(|(other, some)| other == parameter && some.iter().all(|value| values.contains(value)))
    })
}

fn intersection(one: &Forbidden, other: &Forbidden) -> Option<Forbidden> {
    let mut both = one.clone();
    for (parameter, values) in other {
        match both.binary_search_by_key(parameter, |(parameter, _)| *parameter) {
            Ok(at) => both[at].1.retain(|value| values.contains(value)),
            Err(at) => both.insert(at, (*parameter, values.clone())),
        }
    }
    both.iter().all(|(_, values)| !values.is_empty()).then_some(both)
}
