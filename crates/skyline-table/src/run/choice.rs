//! Picks the rows that a query asks for, from a superset of them.

use skyline_engine::{Dataset, Depth};
use skyline_select::{Boxes, Tolerance, top};

use super::pool::Pool;
use super::store::Member;
use crate::error::Error;
use crate::numbers::Numbers;
use crate::query::Query;
use crate::question::Pick;

/// From this many rows on, a group is worth more than one thread.
const LARGE_GROUP: usize = 20_000;

#[derive(Debug)]
pub(super) struct Choice {
    pub(super) query: Query,
    /// For each column that has a tolerance, how its cells were converted to `f64`.
    pub(super) numbers: Vec<Numbers>,
    pub(super) pool: Pool,
}

impl Choice {
    /// The members that the query picks from each group.
    pub(super) fn pick(&self, mut members: Vec<Member>) -> Result<Vec<Member>, Error> {
        let pick = &self.query.question.pick;
        for group in Member::by_group(&members) {
            let rows = self.dataset(group.iter().map(|&position| &members[position]))?;
            let picked = self.pool.ask(rows, group.len() >= LARGE_GROUP, |rows| {
                self.boxes(rows).map(|boxes| match (pick, boxes) {
                    (&Pick::Top(count), None) => top(rows, count),
                    (&Pick::Top(count), Some(boxes)) => boxes.top(count),
                    (&Pick::Layers(last), None) => rows.layers(Depth::Layers(last)),
                    (&Pick::Layers(last), Some(boxes)) => boxes.layers(Depth::Layers(last)),
                    (_, boxes) => {
                        let skyline = boxes.map_or_else(|| rows.skyline(), |boxes| boxes.skyline());
                        skyline.into_iter().map(|row| (row, 1)).collect()
                    }
                })
            });
            picked?.into_iter().for_each(|(row, rank)| members[group[row]].rank = Some(rank));
            self.check_doubts(
                &group.iter().map(|&position| &members[position]).collect::<Vec<_>>(),
            )?;
        }
        members.retain(|member| member.rank.is_some());
        if *pick == Pick::Skyline {
            members.iter_mut().for_each(|member| member.rank = None);
        }
        Ok(members)
    }

    /// Refuses a doubtful row in any rank that a group's rows were picked from. Even if the row was
    /// not picked, it had a part in the choice.
    fn check_doubts(&self, group: &[&Member]) -> Result<(), Error> {
        if group.iter().all(|member| member.record.doubt.is_none()) {
            return Ok(());
        }
        let ranks = self.dataset(group.iter().copied())?.ranks();
        let ranked = || group.iter().zip(&ranks);
        let deepest = ranked().filter(|(member, _)| member.rank.is_some()).map(|it| it.1).max();
        ranked().filter(|it| Some(it.1) <= deepest).try_for_each(|it| it.0.record.check())
    }

    /// The members of the exact skyline that keep `sought` off the query's own skyline, which may
    /// have tolerances.
    pub(super) fn beating(
        &self,
        mut members: Vec<Member>,
        sought: Member,
    ) -> Result<Vec<Member>, Error> {
        members.retain(|member| member.group == sought.group && member.id != sought.id);
        let place = members.partition_point(|member| member.id < sought.id);
        members.insert(place, sought);
        let rows = self.dataset(members.iter())?;
        let beating: Vec<usize> = match self.boxes(&rows)? {
            Some(boxes) => {
                boxes.skyline().into_iter().filter(|&row| boxes.beats(row, place)).collect()
            }
            None => (0..rows.len())
                .filter(|&row| rows.relation().excludes(rows.key(row), rows.key(place)))
                .collect(),
        };
        Ok(beating.into_iter().map(|row| std::mem::take(&mut members[row])).collect())
    }

    /// The members' values as a dataset. A column that has a tolerance is measured from zero, not
    /// from its first value, so that no box depends on which row came first.
    fn dataset<'a>(
        &self,
        members: impl Iterator<Item = &'a Member>,
    ) -> Result<Dataset<'static>, Error> {
        let mut values = Vec::new();
        for member in members {
            let start = values.len();
            values.extend_from_slice(&member.values);
            for (&(column, _), numbers) in self.query.tolerances.iter().zip(&self.numbers) {
                values[start + column] = numbers.absolute(values[start + column]);
            }
        }
        Ok(Dataset::from_flat(self.query.relation.clone(), values)?)
    }

    /// The rows in their tolerance boxes, or `None` if the query has no tolerance.
    fn boxes<'a>(&self, rows: &'a Dataset<'a>) -> Result<Option<Boxes<'a>>, Error> {
        if self.query.tolerances.is_empty() {
            return Ok(None);
        }
        let mut tolerances = vec![Tolerance::Exact; rows.relation().width()];
        for (&(column, own), numbers) in self.query.tolerances.iter().zip(&self.numbers) {
            tolerances[column] = own.for_boxes(numbers.holds_dates());
        }
        Boxes::new(rows, &tolerances).map(Some).map_err(|error| match error {
            skyline_select::Error::TooFine { column, .. } => {
                Error::ToleranceTooFine { column: self.query.criteria[column].name.clone() }
            }
            other => Error::Select(other),
        })
    }
}
