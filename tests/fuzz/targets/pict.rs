//! A PICT model, and the covering array of a small one.

use std::collections::BTreeSet;

use utf_design::audit::violation;
use utf_design::covering::Request;
use utf_design::pairwise::design;
use utf_design::pict;
use utf_design::space::{Row, Space};

use super::with_crlf;

/// Up to so many, every possible row is tried.
const FEW_ROWS: usize = 200;

pub fn read(text: &str) {
    let outcome = |text: &str| pict::read(text, "model").map(|model| model.space).map_err(|error| error.to_string());
    let read = outcome(text);
    with_crlf(text).into_iter().for_each(|crlf| assert_eq!(read, outcome(&crlf), "CRLF changes the model"));
    match read {
        Err(message) => assert!(message.contains("model:"), "it names no line: {message}"),
        Ok(space) => {
            require_consistent(&space);
            if space.sizes.iter().try_fold(1_usize, |rows, size| rows.checked_mul(*size)).is_some_and(|n| n <= FEW_ROWS)
            {
                cover(&space);
            }
        }
    }
}

fn require_consistent(space: &Space) {
    assert!(!space.sizes.is_empty() && !space.sizes.contains(&0), "{space:?}");
    for terms in &space.forbidden {
        assert_eq!(terms.iter().map(|term| term.0).collect::<BTreeSet<_>>().len(), terms.len(), "{terms:?}");
        assert!(terms.iter().all(|(parameter, values)| values.iter().all(|value| *value < space.sizes[*parameter])));
    }
}

fn cover(space: &Space) {
    let valid: Vec<Row> = space.rows().filter(|row| violation(space, row).is_none()).collect();
    let request = Request { strength: space.sizes.len().min(2), seed: 0, effort: 0.0, kept: &[] };
    match design(space, &request, 0..0, &()) {
        Err(error) => assert!(valid.is_empty(), "some row is valid, and yet: {error}"),
        Ok(found) => {
            assert!(found.is_complete && found.rows.iter().all(|row| valid.contains(row)), "{:?}", found.rows);
            assert_eq!(pairs(&found.rows), pairs(&valid));
        }
    }
}

fn pairs(rows: &[Row]) -> BTreeSet<[usize; 4]> {
    let mut pairs = BTreeSet::new();
    for row in rows {
        for (second, value) in row.iter().enumerate() {
            pairs.extend((0..=second).map(|first| [first, row[first], second, *value]));
        }
    }
    pairs
}
