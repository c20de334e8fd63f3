//! Groups at rest, against each group's ranks by their definition.

use skyline_core::Column::Min;
use skyline_core::{Error, Relation};

use super::at_rest::for_awkward_rows;
use super::ranks::by_definition;
use super::{levels, shrunk, suite};
use crate::{Dataset, Depth, Engine, Grouped};

/// Codes for a row's position: one group, groups that interleave, runs with unused codes between
/// them, a large group among groups of one row, and codes too sparse for a table.
const CODINGS: [fn(u32) -> u32; 5] = [
    |_| 0,
    |row| row * row % 7,
    |row| row / 9 * 2,
    |row| if row % 3 == 0 { row } else { 1 },
    |row| u32::MAX - row % 3 * 1_000_000,
];

/// Checks every coding of the rows, and returns the skyline of the one group.
fn check(engine: Engine, relation: &Relation, rows: &[f64]) -> Result<Vec<usize>, Error> {
    let (space, mut buffer) = (engine.space_at_hand(relation)?, Vec::new());
    let (keys, rows) =
        (relation.keys(rows, &mut buffer)?, Vec::from_iter(rows.chunks(space.width())));
    let skylines = CODINGS.map(|coding| {
        let codes = Vec::from_iter((0..rows.len() as u32).map(coding));
        let (mut ranks, mut in_order) = (vec![0; rows.len()], Vec::from_iter(0..rows.len()));
        // For each row, how many rows of its group have a better rank.
        let mut ahead = vec![0; rows.len()];
        in_order.sort_by_key(|&row| codes[row]);
        for group in in_order.chunk_by(|&a, &b| codes[a] == codes[b]) {
            let own = Vec::from_iter(group.iter().flat_map(|&row| rows[row]).copied());
            let own = by_definition(relation, &own);
            for (&row, &rank) in group.iter().zip(&own) {
                (ranks[row], ahead[row]) = (rank, own.iter().filter(|&&it| it < rank).count());
            }
        }
        let those = |is_wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter(ranks.iter().copied().enumerate().filter(|row| is_wanted(row.0)))
        };
        let grouped = Grouped::new(&space, engine.threads, keys, &codes);
        assert_eq!(grouped.ranks(), ranks);
        assert_eq!(grouped.layers(Depth::Layers(2)), those(&|row| ranks[row] <= 2));
        assert_eq!(grouped.layers(Depth::Rows(3)), those(&|row| ahead[row] < 3));
        let skyline = grouped.skyline();
        assert_eq!(skyline, Vec::from_iter((0..rows.len()).filter(|&row| ranks[row] == 1)));
        skyline
    });
    Ok(skylines[0].clone())
}

#[test]
fn each_group_has_its_own_skyline_and_ranks_on_every_level() {
    for (seed, level) in (0..).zip(levels()) {
        let solver = |relation: &Relation, rows: &[f64]| check(shrunk(level), relation, rows);
        suite().seed(seed).rows(350).cases(30).check_static(solver).unwrap();
        suite().seed(seed).categories().rows(200).cases(15).check_static(solver).unwrap();
    }
}

#[test]
fn a_champion_with_an_infinite_or_overflowing_sum_drops_only_what_it_beats() {
    for (engine, count) in [(shrunk(levels()[0]), 100), (Engine::new(), 300)] {
        for width in [2, 3, 4] {
            for_awkward_rows(width, count, |rows| {
                check(engine, &Relation::minimize(width), rows).unwrap();
            });
        }
    }
}

#[test]
fn every_row_needs_a_code() {
    let rows = Dataset::new([Min], [[1], [2]]).unwrap();
    assert!(matches!(rows.grouped(&[0]), Err(Error::BatchLength { .. })));
    assert!(rows.subset([]).grouped(&[]).unwrap().skyline().is_empty());
}
