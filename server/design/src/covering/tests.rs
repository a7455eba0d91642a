//! Against brute force, on small random models.

use std::collections::BTreeSet;

use super::*;

fn every_row(sizes: &[usize]) -> Vec<Row> {
    sizes.iter().fold(vec![vec![]], |rows, size| {
        rows.iter().flat_map(|row| (0..*size).map(move |value| [&row[..], &[value]].concat())).collect()
    })
}

fn held(rows: &[Row], strength: usize) -> BTreeSet<Target> {
    let of_row = |row: &Row| {
        let subsets = (0..1u32 << row.len()).filter(|bits| bits.count_ones() as usize == strength);
        subsets
            .map(|bits| row.iter().copied().enumerate().filter(|(at, _)| bits >> at & 1 == 1).collect())
            .collect::<Vec<_>>()
    };
    rows.iter().flat_map(of_row).collect()
}

fn valid_rows(space: &Space) -> Vec<Row> {
    let breaks = |row: &Row, rule: &crate::space::Forbidden| rule.iter().all(|(at, values)| values.contains(&row[*at]));
    every_row(&space.sizes).into_iter().filter(|row| !space.forbidden.iter().any(|rule| breaks(row, rule))).collect()
}

fn random_space(rng: &mut Rng, most_parameters: usize, most_values: usize) -> Space {
    let sizes: Vec<usize> = (0..rng.usize(1..=most_parameters)).map(|_| rng.usize(1..=most_values)).collect();
    let forbidden = (0..rng.usize(0..6)).map(|_| {
        let count = rng.usize(1..=4);
        let parameters = rng.choose_multiple(0..sizes.len(), count);
        let values = |at: usize| {
            let count = 1 + usize::from(sizes[at] > 2 && rng.bool());
            (at, rng.choose_multiple(0..sizes[at], count))
        };
        parameters.into_iter().map(values).collect()
    });
    Space { forbidden: forbidden.collect(), sizes }
}

fn request(strength: usize, kept: &[Row]) -> Request<'_> {
    Request { strength, seed: 1, effort: 0.001, kept }
}

#[test]
fn rows_are_valid_and_hold_exactly_the_feasible_targets() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..300 {
        let space = random_space(&mut rng, 6, 4);
        let (valid, strength) = (valid_rows(&space), rng.usize(1..=space.sizes.len()));
        let count = rng.usize(0..3);
        let kept = rng.choose_multiple(valid.iter().cloned(), count);
        let Ok(array) = generate(&space, &request(strength, &kept), &()) else {
            assert_eq!(valid, [[0; 0]; 0], "{space:?}");
            continue;
        };
        let (all, feasible) = (held(&every_row(&space.sizes), strength), held(&valid, strength));
        assert!(array.rows.starts_with(&kept) && array.rows.iter().all(|row| valid.contains(row)), "{space:?}");
        assert_eq!(held(&array.rows, strength), feasible, "{space:?}");
        assert_eq!(array.infeasible().collect::<BTreeSet<_>>(), &all - &feasible, "{space:?}");
        assert_eq!(array.target_count(), all.len());
    }
}

#[test]
fn no_smaller_array_beats_the_lower_bound() {
    let (mut rng, mut proofs) = (Rng::with_seed(8), 0);
    for _ in 0..150 {
        let space = random_space(&mut rng, 4, 2);
        let (valid, strength) = (valid_rows(&space), space.sizes.len().min(2));
        let Ok(array) = generate(&space, &request(strength, &[]), &()) else { continue };
        let smaller = (0..1u32 << valid.len()).filter(|bits| bits.count_ones() as usize + 1 == array.lower_bound);
        for bits in smaller {
            let rows: Vec<Row> =
                (0..valid.len()).filter(|at| bits >> at & 1 == 1).map(|at| valid[at].clone()).collect();
            assert_ne!(held(&rows, strength), held(&array.rows, strength), "{space:?}");
        }
        proofs += usize::from(array.is_optimal());
    }
    assert!(proofs > 50);
}

#[test]
fn constructions_need_no_search() {
    let cases = [
        (3, 4, 2, 9),
        (3, 15, 2, 15),
        (2, 20, 2, 8),
        (4, 6, 3, 64),
        (9, 10, 2, 81),
        (8, 9, 2, 64),
        (6, 4, 3, 216),
        (5, 6, 4, 625),
    ];
    for (size, width, strength, rows) in cases {
        let space = Space { sizes: vec![size; width], forbidden: vec![] };
        let array = generate(&space, &Request { effort: 0.0, ..request(strength, &[]) }, &()).unwrap();
        assert_eq!(array.rows.len(), rows, "{size}^{width}");
        if width <= 10 {
            assert_eq!(held(&array.rows, strength).len(), array.target_count());
        }
    }
}

#[test]
fn the_seed_decides_the_rows() {
    let space = Space { sizes: vec![5, 4, 4, 3, 3, 3, 2], forbidden: vec![vec![(0, vec![1]), (3, vec![0, 2])]] };
    let rows = |seed| generate(&space, &Request { seed, ..request(3, &[]) }, &()).unwrap().rows;
    assert_eq!(rows(1), rows(1));
    assert_ne!(rows(1), rows(2));
}

#[test]
fn a_model_that_is_too_large_is_refused_with_its_count() {
    let error = require_manageable(&[10; 100], 3).unwrap_err().to_string();
    assert_eq!(error, "the model has 161700000 targets at strength 3, and the limit is 50000000");
}
