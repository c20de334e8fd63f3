//! The hypervolume of each group's skyline, with a reference in the table's own terms.

use skyline_core::Column;
use skyline_select::{Dataset, default_reference, hypervolume};

use crate::error::Error;
use crate::intake::Intake;
use crate::numbers::Purpose;
use crate::problem::Problem;
use crate::query::Query;
use crate::run::Member;
use crate::target::Target;

/// Measures skylines by their [hypervolume](skyline_select::hypervolume()).
#[derive(Clone, Debug)]
pub struct Hypervolume {
    /// The reference point: one value for each column of the relation, or empty for the default.
    reference: Vec<Target>,
}

/// What a [`Hypervolume`] measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volumes {
    /// The names of the columns that make a group.
    pub group_columns: Vec<String>,
    /// The fields of each group, and its hypervolume. With no group columns, there is one group.
    pub groups: Vec<(Vec<String>, f64)>,
    /// The default reference, as each column's name and value. It is empty if a reference was
    /// given, or if there are no rows.
    pub chosen_reference: Vec<(String, String)>,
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
        if query.relation.reverse_point().is_some() {
            return Err(Error::ChoiceInReverse);
        }
        let reference = query.by_column(reference)?;
        for (column, criterion) in query.criteria.iter().enumerate() {
            if matches!(criterion.column, Column::Order(_)) {
                return Err(query.not_numbers(column, "a hypervolume", "categories"));
            } else if !reference.is_empty() && reference.iter().all(|given| given.0 != column) {
                return Err(Error::NoReference { column: criterion.name.clone() });
            }
        }
        Ok(Self { reference: reference.into_iter().map(|(_, value)| value).collect() })
    }

    /// Measures the hypervolume of each group. The members must come from the same query, and have
    /// [kept their values](crate::FrontSettings::keeps_values).
    ///
    /// # Errors
    /// A column holds dates, or differs from its reference in kind or unit; or a volume is
    /// infinite, too large, or would take too long; or the members lack their values.
    pub fn measure(&self, intake: &Intake, members: &[Member]) -> Result<Volumes, Error> {
        Member::check_values(members)?;
        let (query, numbers) = (intake.query(), &intake.decoder.learnt.numbers);
        if let Some(column) = numbers.iter().position(|numbers| numbers.holds_dates()) {
            return Err(query.not_numbers(column, "a hypervolume", "dates"));
        }
        let rows =
            Dataset::new(query.relation.clone(), members.iter().map(|member| &*member.values))?;
        let name = |column: usize| query.criteria[column].name.clone();
        let (mut chosen_reference, mut reference) = (Vec::new(), Vec::new());
        for (column, default) in default_reference(&rows).into_iter().enumerate() {
            // The default is printed and parsed back, so that a user who passes the printed
            // reference gets the same result.
            let worsen =
                if query.criteria[column].column == Column::Max { f64::floor } else { f64::ceil };
            let default = numbers[column].spell(default, worsen);
            let target =
                self.reference.get(column).map_or_else(|| default.parse(), |&given| Ok(given));
            let mut numbers = numbers[column];
            numbers.purpose = Purpose::RoundedDistance;
            let value =
                target.map_err(Problem::from).and_then(|Target(cell)| numbers.convert(cell, 0.0));
            reference.push(value.map_err(|problem| Error::Reference {
                column: name(column),
                problem: problem.into(),
            })?);
            chosen_reference.extend(
                (self.reference.is_empty() && !rows.is_empty()).then(|| (name(column), default)),
            );
        }

        let mut groups = Vec::new();
        for group in Member::by_group(members) {
            let fields = members[group[0]].group_fields();
            let volume =
                hypervolume(&rows.subset(group), &reference).map_err(|error| match error {
                    skyline_select::Error::InfiniteVolume { column, .. } => {
                        Error::InfiniteVolume { column: name(column) }
                    }
                    other => Error::Select(other),
                });
            groups.push((fields, volume?));
        }
        let group_columns = intake.names[query.group_columns()].to_vec();
        groups
            .extend((members.is_empty() && group_columns.is_empty()).then_some((Vec::new(), 0.0)));
        Ok(Volumes { group_columns, groups, chosen_reference })
    }
}
