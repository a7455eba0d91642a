//! Arrays that algebra gives, for columns sorted from the largest. A value may be too large for its column, which
//! leaves that cell free, and a row may be shorter than the model, which leaves the last columns free.

use super::MAX_ROWS;
use super::field::Field;

pub struct Construction {
    pub name: &'static str,
    pub rows: Vec<Vec<usize>>,
}

/// The smallest that applies, if it has at most `most` rows.
pub fn construct(sizes: &[usize], strength: usize, most: usize) -> Option<Construction> {
    let (width, most) = (sizes.len(), most.min(MAX_ROWS));
    // A field is slow to make, and an array from one has at least this many rows.
    let has_room = sizes[0].checked_pow(strength as u32).is_some_and(|rows| rows <= most);
    let all = [
        (width == strength + 1).then(|| ("zero-sum array", zero_sum(sizes))),
        (strength == 2 && sizes[0] == 2).then(|| ("Kleitman-Spencer array", binary(width))),
        (strength == 2 && has_room)
            .then(|| product(sizes, most))
            .flatten()
            .map(|rows| ("product of orthogonal arrays", rows)),
        (strength >= 2 && has_room)
            .then(|| bush(sizes, strength, most))
            .flatten()
            .map(|rows| ("orthogonal array", rows)),
    ];
    let (name, rows) = all.into_iter().rev().flatten().min_by_key(|(_, rows)| rows.len())?;
    (rows.len() <= most).then_some(Construction { name, rows })
}

/// Every way to give each of these columns a value.
fn every_row(sizes: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let digit = |rest: &mut usize, size: &usize| Some(std::mem::replace(rest, *rest / size) % size);
    (0..sizes.iter().product()).map(move |number| sizes.iter().scan(number, digit).collect())
}

/// With one column more than the strength, that one is the sum of the others.
fn zero_sum(sizes: &[usize]) -> Vec<Vec<usize>> {
    let (larger, smallest) = (&sizes[..sizes.len() - 1], sizes[sizes.len() - 1]);
    every_row(larger).map(|row| [&row[..], &[row.iter().sum::<usize>() % smallest]].concat()).collect()
}

/// Under a row of zeros, each column has its ones in another set of just over half of the rows. No array is smaller.
pub fn binary(width: usize) -> Vec<Vec<usize>> {
    let columns = |rows: u32| (0..1usize << rows).step_by(2).filter(move |bits| bits.count_ones() == rows.div_ceil(2));
    let rows = (4..).find(|rows| columns(*rows).count() >= width).unwrap_or_default();
    (0..rows).map(|row| columns(rows).take(width).map(|bits| bits >> row & 1).collect()).collect()
}

/// Bush's: a row is a polynomial, and a column its value at one point, or its highest coefficient.
fn bush(sizes: &[usize], strength: usize, most: usize) -> Option<Vec<Vec<usize>>> {
    let has_extra = |field: &Field| strength == 3 && field.order.is_power_of_two();
    let fields = (sizes[0].max(strength)..).map(Field::at_least);
    let mut affordable =
        fields.take_while(|field| field.order.checked_pow(strength as u32).is_some_and(|rows| rows <= most));
    let field = affordable.find(|field| field.order + 1 + usize::from(has_extra(field)) >= sizes.len())?;
    let row = |polynomial: Vec<usize>| {
        let value_at =
            |point| polynomial.iter().fold(0, |sum, coefficient| field.add(field.times(sum, point), *coefficient));
        (0..field.order).map(value_at).chain([polynomial[0], polynomial[1]]).take(sizes.len()).collect()
    };
    Some(every_row(&vec![field.order; strength]).map(row).collect())
}

/// Blocks of lines `a * x + b`, which share the rows where `a` is 0. A column has a point in each block, so any two
/// differ in some block. One of its points may be infinity, where the value is `a`.
fn product(sizes: &[usize], most: usize) -> Option<Vec<Vec<usize>>> {
    let field = Field::at_least(sizes[0]);
    let (order, infinity) = (field.order, field.order);
    // Columns of half the size or less fit in by search, with no further block.
    let width = sizes.iter().filter(|size| **size * **size * 3 > sizes[0] * sizes[0] * 2).count();
    let blocks = (1..).find(|blocks| order.pow(*blocks) + *blocks as usize * order.pow(blocks - 1) >= width)? as usize;
    if order + blocks * order * (order - 1) > most {
        return None;
    }
    let shape = vec![order + 1; blocks];
    let points = every_row(&shape).filter(|points| points.iter().filter(|x| **x == infinity).count() <= 1);
    let columns: Vec<Vec<usize>> = points.take(sizes.len()).collect();
    let shared =
        (0..order).map(|b| columns.iter().map(|points| if points.contains(&infinity) { 0 } else { b }).collect());
    let line = |way: Vec<usize>| {
        let (b, a, block) = (way[0], way[1] + 1, way[2]);
        let value_at = |x| if x == infinity { a } else { field.add(field.times(a, x), b) };
        columns.iter().map(|points| value_at(points[block])).collect()
    };
    Some(shared.chain(every_row(&[order, order - 1, blocks]).map(line)).collect())
}
