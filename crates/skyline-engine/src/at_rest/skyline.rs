//! The skyline of a static set of rows, by whichever method suits their number and their width.

use skyline_core::{Error, Relation};

use crate::Engine;
use crate::at_rest::pairs::{self, Pairs};
use crate::at_rest::{by_index, champions, sweep};
use crate::kernel::keys::Space;
use crate::kernel::threads::Threads;

/// The positions, from 0 and in order, of the rows that no other row beats.
///
/// `rows` holds the rows end to end, and [`Dataset`](crate::Dataset) takes other shapes. Equal rows
/// all stay. A small skyline costs little more than reading the rows. A large skyline also takes
/// memory for two copies of the rows that come near it, and in up to three columns the time to sort them.
///
/// ```
/// use skyline_engine::{Column::{Max, Min}, skyline};
///
/// let hotels = [[80.0, 3.0], [90.0, 3.0], [120.0, 5.0]]; // price, stars
/// assert_eq!(skyline([Min, Max], hotels.as_flattened())?, [0, 2]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
///
/// # Errors
/// The [`Engine`] does not support the relation, or a row is short or holds a value that its column
/// cannot take.
pub fn skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Engine::new(), &relation.into(), rows)
}

/// [`skyline`], on the threads of the current rayon pool. It needs the `rayon` feature.
///
/// # Errors
/// As [`skyline`].
#[cfg(feature = "rayon")]
pub fn par_skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Engine::parallel(), &relation.into(), rows)
}

pub(crate) fn solve(
    engine: Engine,
    relation: &Relation,
    rows: &[f64],
) -> Result<Vec<usize>, Error> {
    let space = engine.space_at_hand(relation)?;
    // On an invalid row, validate all the rows again, so that the error names the row's position in
    // the whole input.
    positions(&space, engine.threads, rows)
        .map_or_else(|| relation.keys(rows, &mut Vec::new()).map(|_| Vec::new()), Ok)
}

/// The positions of the skyline's rows, in order, or `None` if a row is invalid.
pub(super) fn positions(space: &Space, threads: Threads, rows: &[f64]) -> Option<Vec<usize>> {
    let count = rows.len().div_ceil(space.width());
    if count > space.tuning.small_call as usize {
        return after_guards(space, threads, rows);
    }
    let mut turned = Vec::new();
    let keys = space.relation.keys(rows, &mut turned).ok()?;
    let survivors = champions::survivors(space, keys);
    let mut members = Vec::with_capacity(survivors.len());
    among(space, threads, keys, &survivors, &mut Pairs::default(), &mut members);
    Some(members)
}

fn after_guards(space: &Space, threads: Threads, rows: &[f64]) -> Option<Vec<usize>> {
    let method = if sweep::takes(space) { sweep::positions } else { by_index::positions };
    method(space, threads, rows)
}

/// Of the `rows` of some valid keys, which lie end to end, appends to `members` those that no other
/// beats. The rows and the members are in order.
#[inline]
pub(super) fn among(
    space: &Space,
    threads: Threads,
    keys: &[f64],
    rows: &[u32],
    pairs: &mut Pairs,
    members: &mut Vec<usize>,
) {
    if pairs::suit(space, rows.len()) {
        pairs.skyline(space, keys, rows, members);
    } else if sweep::takes(space) && rows.len() <= space.tuning.small_call as usize {
        members.extend(sweep::among(space, keys, rows));
    } else {
        let found = after_guards(&space.of_keys(), threads, keys);
        members.extend(found.expect("the keys are valid"));
    }
}
