//! The hypervolumes of both sides of a comparison, under one reference.

use std::fmt;

use skyline_select::{Dataset, estimate_hypervolume, hypervolume};

use super::groups::Groups;
use crate::error::Error;
use crate::hypervolume::{ChosenReference, Hypervolume, refusal};
use crate::intake::Intake;
use crate::numbers::rounded;
use crate::pool::{MANY_ROWS, Pool};
use crate::query::Query;
use crate::run::Member;
use crate::target::Target;

/// An exact volume of n rows in d columns takes up to about n^(d/2) steps. Past this many, and past four
/// columns, it would take far longer than the comparison, and is estimated.
const MOST_STEPS: f64 = 1e10;

/// The samples of one side's estimate, which its groups share out. They give about two digits.
const SAMPLES: usize = 10_000;
const FEWEST_SAMPLES: usize = 100;

#[derive(Debug)]
pub(super) struct Volumes {
    /// The sum over each side's groups.
    sums: [f64; 2],
    is_estimate: bool,
    chosen: ChosenReference,
}

impl Volumes {
    pub(super) fn of(
        intake: &Intake,
        members: [&[Member]; 2],
        groups: &Groups,
        reference: &[(String, Target)],
        pool: &Pool,
    ) -> Result<Self, Error> {
        let query = intake.query();
        let both = || feasible(query, members.into_iter().flatten());
        let (reference, chosen) = Hypervolume::new(query, reference)?.settle(intake, both)?;
        let measure = |side: usize| -> Result<(f64, bool), Error> {
            let (mut sum, mut is_estimate) = (0.0, false);
            for group in groups.iter() {
                let rows = feasible(query, group[side].iter().map(|&row| &members[side][row]))?;
                let volume = if is_quick(&rows) {
                    hypervolume(&rows, &reference)
                } else {
                    is_estimate = true;
                    let samples = (SAMPLES * rows.len() / members[side].len()).max(FEWEST_SAMPLES);
                    estimate_hypervolume(&rows, &reference, samples)
                };
                sum += volume.map_err(|error| refusal(query, error))?;
            }
            Ok((sum, is_estimate))
        };
        let (old, new) = pool.join(members[0].len() >= MANY_ROWS, || measure(0), || measure(1));
        let (old, new) = (old?, new?);
        Ok(Self { sums: [old.0, new.0], is_estimate: old.1 || new.1, chosen })
    }
}

fn feasible<'a>(
    query: &Query,
    rows: impl Iterator<Item = &'a Member>,
) -> Result<Dataset<'static>, Error> {
    query.dataset(rows.filter(|it| it.violation == 0.0).map(|it| &*it.values), |_, value| value)
}

fn is_quick(rows: &Dataset<'_>) -> bool {
    let width = rows.relation().width();
    width <= 4 || (rows.len() as f64).powf(width as f64 / 2.0) <= MOST_STEPS
}

impl fmt::Display for Volumes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([old, new], digits) = (self.sums, if self.is_estimate { 3 } else { 6 });
        write!(f, "{} to {}", rounded(old, digits), rounded(new, digits))?;
        if self.is_estimate {
            write!(f, " (estimates, which may be 2% off)")?;
        } else if old != new && old > 0.0 {
            write!(
                f,
                " ({}{}%)",
                if new > old { "+" } else { "" },
                rounded(100.0 * (new - old) / old, 2)
            )?;
        }
        for (number, (column, value)) in self.chosen.iter().enumerate() {
            // Twelve digits hide the rounding in a default. Text with no point is a whole number, and stays whole.
            let short =
                value.parse().ok().filter(|_| value.contains('.')).map(|it| rounded(it, 12));
            let gap = if number == 0 { ", with the reference " } else { "," };
            write!(f, "{gap}{column}={}", short.as_ref().unwrap_or(value))?;
        }
        Ok(())
    }
}
