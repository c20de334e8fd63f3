//! How far each group's rows are from the rows of a second table, such as a problem's true front.

use foldhash::HashMap;
use skyline_select::{Dataset, epsilon, igd, igd_plus};

use crate::error::Error;
use crate::intake::Intake;
use crate::labels;
use crate::points::{Figure, Points};

const WANTED: &str = "a distance between fronts";

/// A measure of the distance from some rows to their targets. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indicator {
    /// As [`igd`]. Beaten rows count, so the queries must pick all the [ranks](crate::Pick::Layers).
    Igd,
    /// As [`igd_plus`]. Beaten targets count too.
    IgdPlus,
    /// As [`epsilon`].
    Epsilon,
}

impl Indicator {
    /// Measures each group of some rows, which come with the intake that read them. If the targets have
    /// groups too, each group is measured against its own, and otherwise against them all.
    ///
    /// # Errors
    /// The queries compare other columns, or categories or dates, or in other units. Or a group has no targets.
    pub fn measure(
        self,
        (intake, rows): (&Intake, &Points),
        (of_targets, targets): (&Intake, &Points),
    ) -> Result<Vec<Figure>, Error> {
        let query = intake.query();
        query.check_measurable(WANTED)?;
        [intake, of_targets].into_iter().try_for_each(|it| it.check_no_dates(WANTED))?;
        if rows.relation != targets.relation {
            return Err(Error::Select(skyline_select::Error::OtherColumns));
        }
        let [own, others] = [intake, of_targets].map(|it| &it.decoder.learnt.numbers);
        let mut targets = targets.clone();
        query.rebase(&mut own.to_vec(), others, (&mut targets.values, rows.relation.width()))?;
        let mut by_label = HashMap::<Box<[u8]>, Dataset<'static>>::default();
        targets.each_group(of_targets, |group| {
            by_label.insert(group.label.into(), group.rows.subset(0..group.rows.len()));
            Ok(())
        })?;
        let measure = match self {
            Self::Igd => igd,
            Self::IgdPlus => igd_plus,
            Self::Epsilon => epsilon,
        };
        let mut figures = Vec::new();
        rows.each_group(intake, |group| {
            let targets = by_label.get(group.label).or(by_label.get(&[][..]));
            let targets = targets.ok_or_else(|| Error::NoTargets {
                group: labels::fields(group.label).join(", "),
            })?;
            figures.push(group.figure(measure(&group.rows, targets).map_err(Error::Select)?));
            Ok(())
        })?;
        Ok(figures)
    }
}
