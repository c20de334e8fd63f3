//! Drops most of the beaten rows of a table that comes in pieces.

use std::fmt;

use skyline_core::{Error, Relation};

use crate::Engine;
use crate::at_rest::corners::Corners;
use crate::at_rest::screening::Screening;
use crate::kernel::keys::Space;

/// Of the rows of a piece that get past the guards, this many may move the cutoff.
const NOTED: usize = 64;

/// Drops most of the beaten rows of a table that comes in pieces, for little more than the cost of
/// reading them. Keep the rows that pass, and give those to a [`Dataset`](crate::Dataset).
///
/// A row is dropped only if at least `rivals` earlier rows beat it. So with one rival the rows that
/// pass have the table's skyline, and with K rivals they have its first [K rows](crate::Depth::Rows).
///
/// ```
/// use skyline_engine::{Column::Min, Sieve};
///
/// let mut sieve = Sieve::new([Min, Min], 1)?;
/// assert_eq!(sieve.pass(&[1.0, 1.0])?, [0]);
/// assert_eq!(sieve.pass(&[2.0, 3.0, 0.0, 5.0])?, [1]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
pub struct Sieve {
    space: Space,
    screening: Screening,
    corners: Corners,
    /// Whether one rival is enough. Guards then drop more rows than corners would.
    has_guards: bool,
}

impl Sieve {
    /// A sieve that has seen no rows.
    ///
    /// # Errors
    /// The [`Engine`] does not support the relation.
    pub fn new(relation: impl Into<Relation>, rivals: usize) -> Result<Self, Error> {
        Self::of_engine(Engine::new(), &relation.into(), rivals)
    }

    pub(crate) fn of_engine(
        engine: Engine,
        relation: &Relation,
        rivals: usize,
    ) -> Result<Self, Error> {
        let space = engine.space_at_hand(relation)?;
        let (screening, corners) = (Screening::new(&space), Corners::new(&space, rivals.max(1)));
        // Numbers alone cannot decide a partial order, and there the guards let all rows pass.
        let has_guards = rivals <= 1 || !space.orders.is_empty();
        Ok(Self { space, screening, corners, has_guards })
    }

    /// A [key](Relation::keys) that enough of the rows so far beat or equal. A later row that is worse in
    /// every column need not be shown to the sieve at all. The key is NaN until there is one.
    pub fn cutoff(&self) -> &[f64] {
        self.corners.main()
    }

    /// Takes the next rows, which lie end to end, and returns the positions among them of those that pass.
    ///
    /// # Errors
    /// A row is short, or holds a value that its column cannot take.
    pub fn pass(&mut self, rows: &[f64]) -> Result<&[usize], Error> {
        if self.try_pass(rows).is_none() {
            self.space.relation.keys(rows, &mut Vec::new())?;
        }
        Ok(&self.screening.positions)
    }

    /// `None` if a row is invalid.
    fn try_pass(&mut self, rows: &[f64]) -> Option<()> {
        let Self { space, screening, corners, has_guards } = self;
        let (count, step) =
            (rows.len().div_ceil(space.width()), 4 * space.tuning.small_call as usize);
        screening.clear();
        for piece in (0..count).step_by(step).map(|start| start..count.min(start + step)) {
            let mut passed = std::mem::take(&mut screening.positions);
            if *has_guards {
                let others = screening.screen_if_it_pays(space, rows, piece)?;
                screening.unscreened(space, rows, others.clone())?;
                for place in
                    (0..screening.positions.len().min(NOTED)).filter(|_| space.orders.is_empty())
                {
                    let row = screening.positions[place];
                    corners.note(screening.unscreened(space, rows, row..row + 1)?);
                }
                passed.extend(screening.positions.iter().copied().chain(others));
                screening.clear();
            } else {
                let keys = screening.keys_or_nan(space, rows, piece.clone())?;
                corners.pass(space, keys, piece.start, &mut passed)?;
            }
            screening.positions = passed;
        }
        Some(())
    }
}

impl fmt::Debug for Sieve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sieve({:?})", self.space.relation)
    }
}
