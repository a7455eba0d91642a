//! A model with its names and values left out. It is all that the generator and the auditor have in common.

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Space {
    /// How many values each parameter has. None is 0.
    pub sizes: Vec<usize>,
    pub forbidden: Vec<Forbidden>,
}

/// A row is invalid if each of these parameters has one of the values listed with it. None is named twice.
pub type Forbidden = Vec<(usize, Vec<usize>)>;

/// A value for each parameter.
pub type Row = Vec<usize>;

/// Some parameters, in order, each with a value.
pub type Target = Vec<(usize, usize)>;

impl Space {
    /// Every row, valid or not, with the last parameter changing fastest.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        std::iter::successors(Some(vec![0; self.sizes.len()]), |row| {
            let turning = (0..row.len()).rfind(|at| row[*at] + 1 < self.sizes[*at])?;
            let mut next = row.clone();
            next[turning] += 1;
            next[turning + 1..].fill(0);
            Some(next)
        })
    }
}
