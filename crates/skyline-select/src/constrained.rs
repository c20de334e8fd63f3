//! Ranks under constraints, by Deb's rule.

use skyline_engine::{Dataset, Depth};

use crate::error::Error;

use crate::top::cut;

/// Rows under Deb's rule: the row with less [`violation`](crate::violation) beats the other, and rows with
/// the same violation compare as usual. For a stream there is
/// [`ConstraintsFirst`](skyline_engine::ConstraintsFirst).
///
/// ```
/// use skyline_select::{Column::Min, Constrained, Dataset, Depth, violation};
///
/// let designs = Dataset::new([Min, Min], [[1, 1], [4, 5], [5, 4], [6, 6]])?;
/// let violations = [[0.5, -1.0], [0.0, -2.0], [-1.0, -1.0], [0.0, 0.0]].map(|it| violation(&it));
/// let designs = Constrained::new(&designs, &violations)?;
/// assert_eq!(designs.skyline(), [1, 2]);
/// assert_eq!(designs.layers(Depth::Layers(9)), [(0, 3), (1, 1), (2, 1), (3, 2)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Constrained<'a> {
    pub(crate) rows: &'a Dataset<'a>,
    pub(crate) violations: &'a [f64],
}

impl<'a> Constrained<'a> {
    /// Some rows, with a violation for each. With no violations at all, every row is feasible.
    ///
    /// # Errors
    /// The violations are not as many as the rows, or one is negative or NaN.
    pub fn new(rows: &'a Dataset<'a>, violations: &'a [f64]) -> Result<Self, Error> {
        if !violations.is_empty() && violations.len() != rows.len() {
            return Err(Error::ViolationCount { expected: rows.len(), found: violations.len() });
        }
        match violations.iter().position(|violation| violation.is_nan() || *violation < 0.0) {
            Some(row) => Err(Error::Violation { row }),
            None => Ok(Self { rows, violations }),
        }
    }

    pub(crate) fn violation(&self, row: usize) -> f64 {
        // Adding zero turns -0.0 into 0.0.
        self.violations.get(row).map_or(0.0, |violation| violation + 0.0)
    }

    /// The positions, in order, of the skyline of the feasible rows or, if there are none, of the least
    /// violating rows.
    pub fn skyline(&self) -> Vec<usize> {
        if self.violations.is_empty() {
            return self.rows.skyline();
        }
        let least = self.violations.iter().copied().fold(f64::INFINITY, f64::min);
        let level =
            Vec::from_iter((0..self.rows.len()).filter(|&row| self.violations[row] == least));
        self.rows.subset(level.iter().copied()).skyline().into_iter().map(|it| level[it]).collect()
    }

    /// As [`Dataset::layers`]. The ranks of each violation follow those of all the lesser ones.
    pub fn layers(&self, mut depth: Depth) -> Vec<(usize, u32)> {
        if self.violations.is_empty() {
            return self.rows.layers(depth);
        } else if depth == Depth::Layers(1) {
            return self.skyline().into_iter().map(|row| (row, 1)).collect();
        }
        let mut order =
            Vec::from_iter((0..self.rows.len()).map(|row| (self.violation(row).to_bits(), row)));
        order.sort_unstable();
        let (mut ranked, mut ranks_before) = (Vec::new(), 0);
        for level in order.chunk_by(|a, b| a.0 == b.0) {
            let own = match (depth, level) {
                (Depth::Layers(0) | Depth::Rows(0), _) => break,
                (_, [_]) => vec![(0, 1)],
                _ => self.rows.subset(level.iter().map(|it| it.1)).layers(depth),
            };
            let ranks = own.iter().map(|&(_, rank)| rank).max().unwrap_or(0);
            ranked.extend(own.iter().map(|&(row, rank)| (level[row].1, ranks_before + rank)));
            ranks_before += ranks;
            depth = match depth {
                Depth::Layers(last) => Depth::Layers(last - ranks),
                Depth::Rows(count) => Depth::Rows(count.saturating_sub(own.len())),
                other => other,
            };
        }
        ranked.sort_unstable();
        ranked
    }

    /// As [`top`](crate::top()), on these ranks.
    pub fn top(&self, count: usize) -> Vec<(usize, u32)> {
        cut(self.rows, self.layers(Depth::Rows(count)), count)
    }

    /// Whether the row at position `row` beats the row at `other`.
    ///
    /// # Panics
    /// A position is past the last row.
    pub fn beats(&self, row: usize, other: usize) -> bool {
        let is_better = self.rows.relation().excludes(self.rows.key(row), self.rows.key(other));
        let (own, others) = (self.violation(row), self.violation(other));
        own < others || (own == others && is_better)
    }
}
