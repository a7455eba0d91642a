use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;

fn random_space(random: &mut Rng) -> Space {
    let sizes: Vec<usize> = (0..random.usize(1..=6)).map(|_| random.usize(1..=4)).collect();
    let mut forbidden = Vec::new();
    for _ in 0..random.usize(0..14) {
        let arity = if random.u8(..12) == 0 { 1 } else { random.usize(2..=4) };
        let parameters = random.choose_multiple(0..sizes.len(), arity);
        let term = |parameter: usize| {
            let count = random.usize(1..=2);
            (parameter, random.choose_multiple(0..sizes[parameter], count))
        };
        forbidden.push(parameters.into_iter().map(term).collect());
    }
    Space { sizes, forbidden }
}

fn targets_in<'a>(rows: impl IntoIterator<Item = &'a Row>, strength: usize) -> BTreeSet<Target> {
    let of_row = |row: &'a Row| {
        let masks = (0u32..1 << row.len()).filter(move |mask| mask.count_ones() as usize == strength);
        masks.map(move |mask| row.iter().copied().enumerate().filter(|(at, _)| mask >> at & 1 == 1).collect())
    };
    rows.into_iter().flat_map(of_row).collect()
}

fn whole(space: &Space, strength: usize, rows: &[Row]) -> Audit {
    audit(space, strength, rows, 0..usize::MAX, &|| Ok(())).unwrap()
}

#[test]
fn agrees_with_brute_force() {
    let (mut with_missing, mut with_infeasible, mut with_violations) = (0, 0, 0);
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let space = random_space(&mut random);
        let strength = random.usize(1..=space.sizes.len().min(4));
        let every: Vec<Row> = space.rows().collect();
        let rows: Vec<Row> = (0..random.usize(0..25)).map(|_| random.choice(&every).unwrap().clone()).collect();
        let is_valid = |row: &&Row| {
            space.forbidden.iter().all(|terms| terms.iter().any(|(at, values)| !values.contains(&row[*at])))
        };
        let feasible = targets_in(every.iter().filter(is_valid), strength);
        let covered = targets_in(rows.iter().filter(is_valid), strength);

        let found = whole(&space, strength, &rows);
        assert_eq!(found.covered, covered.len(), "seed {seed}");
        assert!(found.missing.listed().eq(&feasible - &covered), "seed {seed}");
        assert!(found.infeasible.listed().eq(&targets_in(&every, strength) - &feasible), "seed {seed}");
        let invalid = (0..rows.len()).filter(|index| !is_valid(&&rows[*index]));
        assert!(found.violations.iter().map(|(row, _)| *row).eq(invalid), "seed {seed}");
        with_missing += found.missing.count.min(1);
        with_infeasible += found.infeasible.count.min(1) * found.covered.min(1);
        with_violations += found.violations.len().min(1);
    }
    assert!([with_missing, with_infeasible, with_violations].iter().all(|count| *count > 100));
}

/// Six of seven parameters that must all differ cannot share five values, and only a search with restarts shows it.
#[test]
fn finds_what_only_a_long_search_implies() {
    let mut space = Space { sizes: vec![7; 7], forbidden: Vec::new() };
    for (first, second) in (0..7).flat_map(|first| (0..first).map(move |second| (first, second))) {
        space.forbidden.extend((0..7).map(|value| vec![(first, vec![value]), (second, vec![value])]));
    }
    space.sizes.push(2);
    space.forbidden.extend((0..7).map(|parameter| vec![(parameter, vec![6]), (7, vec![1])]));
    assert_eq!(whole(&space, 1, &[]).infeasible.listed().collect::<Vec<_>>(), [[(7, 1)]]);
}

#[test]
fn values_past_the_first_word_of_bits_are_told_apart() {
    let space = Space { sizes: vec![70, 3, 70], forbidden: Vec::new() };
    let mut rows: Vec<Row> = (0..4900).map(|at| vec![at / 70, (at / 70 + at % 70) % 3, at % 70]).collect();
    assert!(whole(&space, 2, &rows).is_valid());
    rows.remove(66 * 70 + 68);
    let found = whole(&space, 2, &rows);
    assert_eq!(found.missing.listed().collect::<Vec<_>>(), [[(0, 66), (2, 68)]]);
    assert_eq!(found.percentage(), 99.98);
}

#[test]
fn a_window_keeps_some_and_counts_all() {
    let space = Space { sizes: vec![2, 2], forbidden: Vec::new() };
    let found = audit(&space, 2, &[], 1..3, &|| Ok(())).unwrap();
    assert_eq!(found.missing.count, 4);
    assert_eq!(found.missing.listed().collect::<Vec<_>>(), [[(0, 0), (1, 1)], [(0, 1), (1, 0)]]);
}
