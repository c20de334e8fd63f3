//! The hypervolume of each group's skyline, with a reference in the table's own terms.

mod growth;

use skyline_core::Column;
use skyline_select::{
    Dataset, contributions, default_reference, estimate_hypervolume, hypervolume, subset,
};

use crate::error::Error;
use crate::intake::Intake;
use crate::numbers::Purpose;
use crate::points::{Figure, Group, Points};
use crate::problem::Problem;
use crate::query::Query;
use crate::target::Target;
pub use growth::{Growth, Step};

const WANTED: &str = "a hypervolume";

/// Measures skylines by their [hypervolume](skyline_select::hypervolume()).
#[derive(Clone, Debug)]
pub struct Hypervolume {
    /// The reference point: one value for each column of the relation, or empty for the default.
    reference: Vec<Target>,
}

/// A default reference, as each column's name and value. It is empty if a reference was given, or if
/// there are no rows.
pub type ChosenReference = Vec<(String, String)>;

/// Some rows, and the reference that they are measured up to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Measuring<'a> {
    intake: &'a Intake,
    points: &'a Points,
    reference: Vec<f64>,
    /// The reference, if it is the default.
    pub chosen_reference: ChosenReference,
}

impl Hypervolume {
    /// Checks a reference point against a query. If `reference` is empty, the
    /// [default](default_reference) for all groups together is used, so that their volumes can be
    /// compared.
    ///
    /// # Errors
    /// The query compares categories or is a reverse skyline, or the reference does not name each
    /// compared column exactly once.
    pub fn new(query: &Query, reference: &[(String, Target)]) -> Result<Self, Error> {
        query.check_measurable(WANTED)?;
        let reference = query.by_column(reference)?;
        for (column, criterion) in query.criteria.iter().enumerate() {
            if !reference.is_empty() && reference.iter().all(|given| given.0 != column) {
                return Err(Error::NoReference { column: criterion.name.clone() });
            }
        }
        Ok(Self { reference: reference.into_iter().map(|(_, value)| value).collect() })
    }

    /// As [`new`](Self::new), with a value for each column of the query's relation, in order.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn in_order(query: &Query, reference: Vec<Target>) -> Result<Self, Error> {
        query.check_measurable(WANTED)?;
        match query.criteria.get(reference.len()) {
            Some(criterion) => Err(Error::NoReference { column: criterion.name.clone() }),
            None => {
                Ok(Self { reference: reference.into_iter().take(query.criteria.len()).collect() })
            }
        }
    }

    /// Settles the reference for the points that an intake has read.
    ///
    /// # Errors
    /// A column holds dates, or differs from its reference in kind or unit.
    pub fn of<'a>(&self, intake: &'a Intake, points: &'a Points) -> Result<Measuring<'a>, Error> {
        let (reference, chosen_reference) = self.settle(intake, || points.skylines())?;
        Ok(Measuring { intake, points, reference, chosen_reference })
    }

    /// The reference in the terms of an intake's values, and as text if it is the default for the `skylines`.
    pub(crate) fn settle(
        &self,
        intake: &Intake,
        skylines: impl FnOnce() -> Result<Dataset<'static>, Error>,
    ) -> Result<(Vec<f64>, ChosenReference), Error> {
        match self.reference.is_empty() {
            true => choose_reference(intake, &skylines()?),
            false => Ok((convert(intake, &self.reference)?, Vec::new())),
        }
    }
}

/// A reference in the terms of an intake's values.
fn convert(intake: &Intake, reference: &[Target]) -> Result<Vec<f64>, Error> {
    intake.check_no_dates(WANTED)?;
    let convert = |(column, &Target(cell)): (usize, &Target)| {
        let mut numbers = intake.decoder.learnt.numbers[column];
        numbers.purpose = Purpose::RoundedDistance;
        numbers
            .convert(cell, 0.0)
            .map_err(|problem| unfit_reference(intake.query(), column, problem))
    };
    reference.iter().enumerate().map(convert).collect()
}

fn unfit_reference(query: &Query, column: usize, problem: Problem) -> Error {
    Error::Reference { column: query.criteria[column].name.clone(), problem: problem.into() }
}

/// The default is printed and parsed back, so that a user who passes the printed reference gets the same result.
fn choose_reference(
    intake: &Intake,
    skylines: &Dataset<'_>,
) -> Result<(Vec<f64>, ChosenReference), Error> {
    intake.check_no_dates(WANTED)?;
    let (query, mut chosen, mut targets) = (intake.query(), Vec::new(), Vec::new());
    for (column, (criterion, default)) in
        query.criteria.iter().zip(default_reference(skylines)).enumerate()
    {
        let worsen = if criterion.column == Column::Max { f64::floor } else { f64::ceil };
        let text = intake.decoder.learnt.numbers[column].spell(default, worsen);
        targets
            .push(text.parse::<Target>().map_err(|it| unfit_reference(query, column, it.into()))?);
        chosen.extend((!skylines.is_empty()).then(|| (criterion.name.clone(), text)));
    }
    Ok((convert(intake, &targets)?, chosen))
}

pub(crate) fn refusal(query: &Query, error: skyline_select::Error) -> Error {
    match error {
        skyline_select::Error::InfiniteVolume { column, .. } => {
            Error::InfiniteVolume { column: query.criteria[column].name.clone() }
        }
        other => Error::Select(other),
    }
}

impl Measuring<'_> {
    fn each_group(
        &self,
        mut measure: impl FnMut(Group<'_>, &[f64]) -> Result<(), skyline_select::Error>,
    ) -> Result<(), Error> {
        let query = self.intake.query();
        self.points.each_group(self.intake, |group| {
            measure(group, &self.reference).map_err(|it| refusal(query, it))
        })
    }

    /// Each group's hypervolume: exactly, or [estimated](estimate_hypervolume) from a number of samples.
    ///
    /// # Errors
    /// A volume is infinite, too large, or would take too long.
    pub fn volumes(&self, samples: Option<usize>) -> Result<Vec<Figure>, Error> {
        let mut figures = Vec::new();
        self.each_group(|group, reference| {
            figures.push(group.figure(match samples {
                Some(samples) => estimate_hypervolume(&group.rows, reference, samples)?,
                None => hypervolume(&group.rows, reference)?,
            }));
            Ok(())
        })?;
        Ok(figures)
    }

    /// Gives `note` the place of each row, and its [contribution](contributions) to its group's volume.
    ///
    /// # Errors
    /// As [`volumes`](Self::volumes).
    pub fn contributions(&self, mut note: impl FnMut(u64, f64)) -> Result<(), Error> {
        self.each_group(|group, reference| {
            let volumes = contributions(&group.rows, reference)?;
            group.places.iter().zip(volumes).for_each(|(&place, volume)| note(place, volume));
            Ok(())
        })
    }

    /// The places of each group's greedy [`subset`] of `count` rows. Groups come in the order of their
    /// first choices. The query must have picked the [top](crate::Pick::Top) `count` rows.
    ///
    /// # Errors
    /// As [`volumes`](Self::volumes).
    pub fn subsets(&self, count: usize) -> Result<Vec<u64>, Error> {
        let mut subsets = Vec::<Vec<u64>>::new();
        self.each_group(|group, reference| {
            subsets.push(
                subset(&group.rows, count, reference)?
                    .into_iter()
                    .map(|row| group.places[row])
                    .collect(),
            );
            Ok(())
        })?;
        subsets.sort_unstable();
        Ok(subsets.concat())
    }
}
