//! Ignores small differences, by the ε-boxes of Laumanns, Thiele, Deb and Zitzler.

use std::collections::HashMap;

use skyline_engine::{Column, Dataset, Depth};

use crate::constrained::Constrained;
use crate::error::{Error, check_width};
use crate::tolerance::Tolerance;
use crate::top::cut;

/// From this box number on, `f64` cannot tell neighbouring boxes apart.
const MOST_BOXES: f64 = (1u64 << 53) as f64;

/// Rows sorted into boxes, which are then compared in place of the values.
///
/// Let `x` be a row's value, turned so that less is better. In a column of absolute tolerance `t`,
/// the row's box is `floor(x / t)`, computed in `f64`. Each box *keeps* the row nearest its best
/// corner, in units of `t`, and the earlier row on a tie. The other rows appear in no answer. Two
/// close rows may still lie on either side of a box's edge.
///
/// ```
/// use skyline_select::{Boxes, Column::{Max, Min}, Dataset, Tolerance::{Absolute, Exact}};
///
/// let models = Dataset::new([Min, Max], [(20, 0.912), (90, 0.918), (95, 0.95)])?; // latency, accuracy
/// assert_eq!(models.skyline(), [0, 1, 2]);
/// assert_eq!(Boxes::new(&models, &[Exact, Absolute(0.01)])?.skyline(), [0, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Boxes<'a> {
    rows: &'a Dataset<'a>,
    /// The position of the row that each box keeps, in ascending order.
    keepers: Vec<usize>,
    /// The best corner of each box.
    corners: Dataset<'static>,
    /// The violation of each box, or none if there are no constraints.
    violations: Vec<f64>,
    /// For each row, the position of the row that its box keeps.
    keeper_of: Vec<usize>,
}

impl<'a> Boxes<'a> {
    /// Sorts the rows into boxes, given one tolerance for each column.
    ///
    /// # Errors
    /// A tolerance is not positive, is given for a column of categories, is relative where a value
    /// is not positive, or is too small for `f64` to resolve at some value.
    pub fn new(rows: &'a Dataset<'a>, tolerances: &[Tolerance]) -> Result<Self, Error> {
        Self::of_constrained(Constrained { rows, violations: &[] }, tolerances)
    }

    /// As [`new`](Self::new). Only rows with the same violation share a box, and boxes compare by Deb's rule.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn of_constrained(
        constrained: Constrained<'a>,
        tolerances: &[Tolerance],
    ) -> Result<Self, Error> {
        let rows = constrained.rows;
        let (corners, offsets) = locate(rows, tolerances)?;
        let corner = |row: usize| &corners[row * tolerances.len()..][..tolerances.len()];
        // Rounding can tie a row's offset with that of a row which it beats, so test dominance too.
        let is_nearer = |row: usize, other: usize| {
            offsets[row] < offsets[other]
                || rows.relation().excludes(rows.key(row), rows.key(other))
        };
        let (mut numbers, mut keepers, mut keeper_of) = (HashMap::new(), Vec::new(), Vec::new());
        for row in 0..rows.len() {
            let level = constrained.violation(row).to_bits();
            let number = *numbers.entry((corner(row), level)).or_insert(keepers.len());
            match keepers.get_mut(number) {
                Some(keeper) if is_nearer(row, *keeper) => *keeper = row,
                Some(_) => {}
                None => keepers.push(row),
            }
            keeper_of.push(number);
        }
        keeper_of.iter_mut().for_each(|number| *number = keepers[*number]);
        keepers.sort_unstable();
        let kept: Vec<f64> =
            keepers.iter().flat_map(|&row| corner(row)).map(|&bits| f64::from_bits(bits)).collect();
        let corners =
            Dataset::from_flat(rows.relation().of_keys(), kept).expect("corners are valid keys");
        let violations =
            keepers.iter().filter_map(|&row| constrained.violations.get(row)).copied().collect();
        Ok(Self { rows, keepers, corners, violations, keeper_of })
    }

    fn corners(&self) -> Constrained<'_> {
        Constrained { rows: &self.corners, violations: &self.violations }
    }

    /// The positions, in order, of the rows kept by the boxes that no other box beats. All are on
    /// the exact skyline too.
    pub fn skyline(&self) -> Vec<usize> {
        self.corners().skyline().into_iter().map(|number| self.keepers[number]).collect()
    }

    /// As [`Dataset::layers`], for the kept rows and the ranks of their boxes.
    pub fn layers(&self, depth: Depth) -> Vec<(usize, u32)> {
        let ranked = self.corners().layers(depth).into_iter();
        ranked.map(|(number, rank)| (self.keepers[number], rank)).collect()
    }

    /// As [`top`](crate::top()), for the kept rows and the ranks of their boxes. The
    /// spread uses the rows' own values, not the boxes' corners.
    pub fn top(&self, count: usize) -> Vec<(usize, u32)> {
        cut(self.rows, self.layers(Depth::Rows(count)), count)
    }

    /// Whether the row at position `row` keeps the row at `other` off the [skyline](Self::skyline):
    /// either its box beats the other's box, or they share a box that keeps `row`.
    ///
    /// # Panics
    /// A position is past the last row.
    pub fn beats(&self, row: usize, other: usize) -> bool {
        let number = |row: usize| self.keepers.partition_point(|&it| it < self.keeper_of[row]);
        (row != other && self.keeper_of[other] == row)
            || self.corners().beats(number(row), number(other))
    }
}

/// Finds each row's box. Returns the boxes' best corners as `f64` bits, end to end, and each row's
/// squared distance from its corner.
fn locate(rows: &Dataset<'_>, tolerances: &[Tolerance]) -> Result<(Vec<u64>, Vec<f64>), Error> {
    let columns = rows.relation().columns();
    check_width(columns.len(), tolerances.len())?;
    for (column, tolerance) in tolerances.iter().enumerate() {
        let (Tolerance::Absolute(size) | Tolerance::Relative(size)) = *tolerance else { continue };
        if matches!(columns[column], Column::Order(_)) {
            return Err(Error::Categories { column });
        } else if !(size > 0.0 && size.is_finite()) {
            return Err(Error::Tolerance { column });
        }
    }
    let (mut corners, mut offsets) =
        (Vec::with_capacity(rows.len() * columns.len()), vec![0.0; rows.len()]);
    for (row, offset) in offsets.iter_mut().enumerate() {
        for (column, (&key, &tolerance)) in rows.key(row).iter().zip(tolerances).enumerate() {
            let mut place = tolerance
                .in_boxes(key, &columns[column])
                .ok_or(Error::NotPositive { row, column })?;
            if tolerance != Tolerance::Exact && key.is_finite() {
                if place.is_nan() || place.abs() >= MOST_BOXES {
                    return Err(Error::TooFine { row, column });
                }
                *offset += (place - place.floor()).powi(2);
                place = place.floor();
            }
            // Adding zero turns -0.0 into 0.0.
            corners.push((place + 0.0).to_bits());
        }
    }
    Ok((corners, offsets))
}
