//! The skyline of rows that are all at hand.

use skyline_core::{Error, Relation, Skyline, Window};

use crate::Engine;

/// The positions, from 0 and in order, of the rows that no other row beats.
///
/// `rows` holds them end to end. Equal rows all stay.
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
/// There are no columns or more than 64, or a row is short or holds NaN.
pub fn skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    let mut skyline = Skyline::new(Engine::new(), relation, Window::Unbounded)?;
    skyline.push_batch(rows)?;
    Ok(skyline.members().into_iter().map(|id| id as usize - 1).collect())
}
