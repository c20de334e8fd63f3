//! Picks the rows that a query asks for, from a superset of them.

use skyline_engine::{Dataset, Depth};
use skyline_select::{Boxes, Tolerance, top};

use super::candidates::{Candidates, MANY_ROWS};
use super::pool::Pool;
use super::store::Member;
use crate::error::Error;
use crate::numbers::Numbers;
use crate::query::Query;
use crate::question::Pick;

/// The rank of a row that is not picked, but had a part in the choice. It must not be doubtful either.
pub(super) const UNPICKED: u32 = 0;

#[derive(Debug)]
pub(super) struct Choice {
    pub(super) query: Query,
    pub(super) distinct: bool,
    /// How each column's cells were converted to `f64`. It is empty before the first batch.
    pub(super) numbers: Vec<Numbers>,
    pub(super) pool: Pool,
}

impl Choice {
    /// The deepest rank that must be kept. A deeper row can never be picked, whatever rows follow.
    pub(super) fn deepest_rank(&self) -> u32 {
        match self.query.question.pick {
            // With a tolerance, the row that stands for an unbeaten box is itself unbeaten, so rank 1
            // is enough. The row that stands for a deeper box may be of any rank.
            Pick::Skyline | Pick::Why(_) | Pick::WhyAt(_) => 1,
            _ if !self.query.tolerances.is_empty() => u32::MAX,
            Pick::Layers(last) => last,
            // Later rows may push those that are the top rows now below a row that is deeper at
            // present. So keep N ranks, and not just N rows.
            Pick::Top(count) => count.try_into().unwrap_or(u32::MAX),
        }
    }

    /// The ranks to pick from, once no more rows will come.
    fn final_depth(&self) -> Depth {
        match self.query.question.pick {
            Pick::Top(count) if self.query.tolerances.is_empty() && !self.distinct => {
                Depth::Rows(count)
            }
            _ => Depth::Layers(self.deepest_rank()),
        }
    }

    /// A row that this many others beat, in whatever groups, can never be picked.
    pub(super) fn rivals(&self) -> Option<usize> {
        match self.final_depth() {
            _ if !self.query.question.by.is_empty() => None,
            Depth::Layers(1) => Some(1),
            Depth::Rows(count) => Some(count),
            _ => None,
        }
    }

    /// Leaves of some rows those that the query picks, and those that are [`UNPICKED`].
    pub(super) fn rank_and_pick(
        &self,
        rows: &mut Candidates,
        sought: Option<&Member>,
    ) -> Result<(), Error> {
        rows.reduce(&self.query.relation, self.final_depth(), &self.pool)?;
        self.pick(rows, sought)
    }

    /// The same for the members of the skyline or, if the query has ranks, for all the live rows.
    pub(super) fn pick_among(
        &self,
        mut members: Vec<Member>,
        sought: Option<&Member>,
    ) -> Result<(Candidates, Vec<Member>), Error> {
        let mut rows = Candidates::default();
        members.iter().for_each(|member| rows.add_member(member));
        match self.query.question.pick.has_ranks() {
            true => self.rank_and_pick(&mut rows, sought)?,
            false => self.pick(&mut rows, sought)?,
        }
        let mut left = rows.ids.iter().peekable();
        members.retain(|member| left.next_if_eq(&&member.id).is_some());
        Ok((rows, members))
    }

    fn pick(&self, rows: &mut Candidates, sought: Option<&Member>) -> Result<(), Error> {
        if self.distinct {
            rows.keep_distinct();
        }
        let (pick, is_exact) = (&self.query.question.pick, self.query.tolerances.is_empty());
        if let Some(sought) = sought {
            return self.pick_beating(rows, sought);
        } else if is_exact && !matches!(pick, Pick::Top(_)) {
            return Ok(());
        }
        let (mut by_group, mut ranks) = (Vec::from_iter(0..rows.len()), vec![None; rows.len()]);
        by_group.sort_by_key(|&row| rows.groups.get(row));
        for group in by_group.chunk_by(|&a, &b| rows.groups.get(a) == rows.groups.get(b)) {
            let own = self.dataset(group.iter().map(|&row| rows.values_of(row)))?;
            let picked = self.pool.ask(own, group.len() >= MANY_ROWS, |own| {
                self.boxes(own).map(|boxes| match (pick, boxes) {
                    (&Pick::Top(count), Some(boxes)) => boxes.top(count),
                    (&Pick::Top(count), None) => top(own, count),
                    (&Pick::Layers(last), Some(boxes)) => boxes.layers(Depth::Layers(last)),
                    (_, boxes) => {
                        boxes.iter().flat_map(Boxes::skyline).map(|row| (row, 1)).collect()
                    }
                })
            })?;
            let deepest = picked.iter().map(|&(row, _)| rows.ranks[group[row]]).max();
            let considered = group.iter().filter(|&&row| Some(rows.ranks[row]) <= deepest);
            considered.for_each(|&row| ranks[row] = Some(UNPICKED));
            picked.into_iter().for_each(|(row, rank)| ranks[group[row]] = Some(rank));
        }
        rows.keep(&Vec::from_iter((0..rows.len()).filter(|&row| ranks[row].is_some())));
        rows.ranks = ranks.into_iter().flatten().collect();
        Ok(())
    }

    /// Picks the rows of the exact skyline that keep `sought` off the query's own skyline, which may
    /// have tolerances.
    fn pick_beating(&self, rows: &mut Candidates, sought: &Member) -> Result<(), Error> {
        let code = (!sought.group.is_empty()).then(|| rows.codes.of_label(&sought.group));
        let is_rival =
            |&row: &usize| rows.groups.get(row) == code.as_ref() && rows.ids[row] != sought.id;
        let mut group: Vec<Option<usize>> = (0..rows.len()).filter(is_rival).map(Some).collect();
        let place = group.partition_point(|row| row.is_some_and(|row| rows.ids[row] < sought.id));
        group.insert(place, None);
        let own = self.dataset(
            group.iter().map(|row| row.map_or(&*sought.values, |it| rows.values_of(it))),
        )?;
        let beating: Vec<usize> = match self.boxes(&own)? {
            Some(boxes) => {
                boxes.skyline().into_iter().filter(|&row| boxes.beats(row, place)).collect()
            }
            None => (0..own.len())
                .filter(|&row| own.relation().excludes(own.key(row), own.key(place)))
                .collect(),
        };
        rows.ranks.fill(UNPICKED);
        beating.into_iter().filter_map(|row| group[row]).for_each(|row| rows.ranks[row] = 1);
        Ok(())
    }

    /// Some rows as a dataset. A column that has a tolerance is measured from zero, not from its first
    /// value, so that no box depends on which row came first.
    fn dataset<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f64]>,
    ) -> Result<Dataset<'static>, Error> {
        let mut values = Vec::new();
        for row in rows {
            let start = values.len();
            values.extend(row.iter().map(|value| value + 0.0));
            for &(column, _) in &self.query.tolerances {
                values[start + column] = self.numbers[column].absolute(row[column]);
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
        for &(column, own) in &self.query.tolerances {
            tolerances[column] = own.for_boxes(self.numbers[column].holds_dates());
        }
        Boxes::new(rows, &tolerances).map(Some).map_err(|error| match error {
            skyline_select::Error::TooFine { column, .. } => {
                Error::ToleranceTooFine { column: self.query.criteria[column].name.clone() }
            }
            other => Error::Select(other),
        })
    }
}
