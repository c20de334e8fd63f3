//! Which rows of one skyline another has a match for.

use std::fmt;

use skyline_engine::{Dataset, Relation};

use crate::box_tree::BoxTree;
use crate::error::{Error, check_width};
use crate::tolerance::Tolerance;

/// The most rows in a leaf of either tree.
const LEAF: usize = 16;

/// What the other skyline has to set against a row. Row `a` *covers* row `b` if it is no worse in any column
/// by more than the tolerance, where a relative one is a share of `b`'s magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// A row that covers this row, and that this row covers.
    Matched,
    /// No match, but a row that covers this row.
    Beaten,
    /// No row that covers this old row.
    Lost,
    /// No row that covers this new row.
    Gained,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Matched => "matched",
            Self::Beaten => "beaten",
            Self::Lost => "lost",
            Self::Gained => "gained",
        })
    }
}

/// The position and the [`Status`] of each row of the old skyline, and then of the new one, given a tolerance
/// for each column. Each skyline is searched through a k-d tree, so not all pairs are compared.
///
/// ```
/// use skyline_select::{Column::{Max, Min}, Dataset, Status::*, Tolerance::{Exact, Relative}, compare};
///
/// let old = Dataset::new([Max, Min], [(0.8, 2.0), (0.9, 50.0)])?; // accuracy, latency
/// let new = Dataset::new([Max, Min], [(0.8, 2.1), (0.9, 60.0)])?;
/// let [old, new] = compare(&old, &new, &[Exact, Relative(0.05)])?;
/// assert_eq!((old, new), (vec![(0, Matched), (1, Lost)], vec![(0, Matched), (1, Beaten)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The two sets have different columns, or the tolerances are too few or too many, or one is negative, is not
/// finite, or is given for categories.
pub fn compare(
    old: &Dataset<'_>,
    new: &Dataset<'_>,
    tolerances: &[Tolerance],
) -> Result<[Vec<(usize, Status)>; 2], Error> {
    let (olds, news) = (old.skyline(), new.skyline());
    let (old, new) = (old.subset(olds.iter().copied()), new.subset(news.iter().copied()));
    let [old, new] = compare_skylines(&old, &new, tolerances)?;
    Ok([olds.into_iter().zip(old).collect(), news.into_iter().zip(new).collect()])
}

/// As [`compare`], for sets that are skylines already. Every row takes part, and gets a status.
///
/// # Errors
/// As [`compare`].
pub fn compare_skylines(
    old: &Dataset<'_>,
    new: &Dataset<'_>,
    tolerances: &[Tolerance],
) -> Result<[Vec<Status>; 2], Error> {
    let columns = old.relation().columns();
    if old.relation() != new.relation() {
        return Err(Error::OtherColumns);
    }
    check_width(columns.len(), tolerances.len())?;
    (0..columns.len()).try_for_each(|it| tolerances[it].check_slack(it, &columns[it]))?;
    if old.is_empty() || new.is_empty() {
        return Ok([vec![Status::Lost; old.len()], vec![Status::Gained; new.len()]]);
    }
    let covering = Covering { relation: old.relation(), tolerances };
    let [old, new] = [old, new].map(|rows| BoxTree::new(rows.keys(), columns.len(), LEAF));
    Ok([covering.statuses(&old, &new, Status::Lost), covering.statuses(&new, &old, Status::Gained)])
}

struct Covering<'a> {
    relation: &'a Relation,
    tolerances: &'a [Tolerance],
}

impl Covering<'_> {
    #[inline]
    fn reach(&self, column: usize, key: f64) -> f64 {
        self.tolerances[column].reach(key, &self.relation.columns()[column])
    }

    /// The rows are taken leaf by leaf, since neighbours search the same parts of the other tree.
    fn statuses(&self, rows: &BoxTree, others: &BoxTree, uncovered: Status) -> Vec<Status> {
        let mut statuses = vec![uncovered; rows.positions.len()];
        let mut reach = vec![0.0; self.relation.width()];
        for (key, &row) in rows.points(0..statuses.len()).zip(&rows.positions) {
            (0..key.len()).for_each(|column| reach[column] = self.reach(column, key[column]));
            statuses[row] = self.status(key, &reach, others).unwrap_or(uncovered);
        }
        statuses
    }

    fn status(&self, key: &[f64], reach: &[f64], others: &BoxTree) -> Option<Status> {
        let may_cover =
            |low: &[f64]| low.iter().zip(reach).fold(true, |all, (a, b)| all & (a <= b));
        // Past 100%, the reach of negative keys falls as they grow, so either end may reach farthest.
        let may_match = |low: &[f64], high: &[f64]| {
            let reaches =
                |column: usize, end: &[f64]| key[column] <= self.reach(column, end[column]);
            let may_reach =
                |it: usize| key[it] <= high[it] || reaches(it, high) || reaches(it, low);
            may_cover(low) && (0..key.len()).all(may_reach)
        };
        // Categories that are not a chain need more than lower keys.
        let covers = |other: &[f64]| {
            may_cover(other) && (other == reach || self.relation.excludes(other, reach))
        };
        if others.any(may_match, |other| may_match(other, other)) {
            return Some(Status::Matched);
        }
        others.any(|low, _| may_cover(low), covers).then_some(Status::Beaten)
    }
}
