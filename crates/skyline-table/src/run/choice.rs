//! Picks the rows that a query asks for, from a superset of them.

use skyline_engine::{Dataset, Depth};
use skyline_select::{Boxes, Constrained, Tolerance, by_priority, by_weights};

use super::candidates::Candidates;
use super::store::Member;
use crate::error::Error;
use crate::numbers::Numbers;
use crate::pool::{MANY_ROWS, Pool};
use crate::query::Query;
use crate::question::Pick;
use crate::remarks::Remarks;
use crate::tolerance::under_slacks;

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
            Pick::Skyline
            | Pick::Priority(_)
            | Pick::Weights(_)
            | Pick::Why(_)
            | Pick::WhyAt(_) => 1,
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
            _ if !self.query.question.by.is_empty() || self.query.has_constraints() => None,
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
    ) -> Result<Remarks, Error> {
        rows.reduce(&self.query.relation, self.final_depth(), &self.pool)?;
        self.pick(rows, sought)
    }

    /// The same for the members of the skyline or, if the query has ranks, for all the live rows.
    pub(super) fn pick_among(
        &self,
        members: &mut Vec<Member>,
        sought: Option<&Member>,
    ) -> Result<(Candidates, Remarks), Error> {
        let mut rows = Candidates::default();
        members.iter().for_each(|member| rows.add_member(member, &self.query));
        let remarks = match self.query.question.pick.has_ranks() {
            true => self.rank_and_pick(&mut rows, sought)?,
            false => self.pick(&mut rows, sought)?,
        };
        let mut left = rows.ids.iter().peekable();
        members.retain(|member| left.next_if_eq(&&member.id).is_some());
        Ok((rows, remarks))
    }

    fn pick(&self, rows: &mut Candidates, sought: Option<&Member>) -> Result<Remarks, Error> {
        if self.distinct {
            rows.keep_distinct();
        }
        let mut remarks = Remarks { infeasibility: rows.infeasibility(), counts: Vec::new() };
        let pick = &self.query.question.pick;
        let skyline = rows.ids.iter().zip(&rows.ranks).filter(|(_, rank)| **rank == 1);
        let keeps_ranks =
            self.query.tolerances.is_empty() && matches!(pick, Pick::Skyline | Pick::Layers(_));
        rows.skyline = (!keeps_ranks).then(|| skyline.map(|(&id, _)| id).collect());
        if let Some(sought) = sought {
            self.pick_beating(rows, sought)?;
        } else if !self.query.tolerances.is_empty() || matches!(pick, Pick::Top(_)) {
            self.shortlist(rows)?;
        }
        match pick {
            Pick::Priority(_) => remarks.counts = self.pick_by_priority(rows)?,
            Pick::Weights(_) => {
                let weights = self.query.weights()?;
                self.narrow(rows, &[], |own| Ok(by_weights(own, &weights)?.into_iter().collect()))?;
            }
            _ => {}
        }
        Ok(remarks)
    }

    /// Applies the tolerances, and the count of the top rows.
    fn shortlist(&self, rows: &mut Candidates) -> Result<(), Error> {
        let mut ranks = vec![None; rows.len()];
        rows.each_group(|group| {
            let own = self.in_box_units(group.iter().map(|&row| rows.values_of(row)))?;
            let violations = rows.violations_of(group);
            let picked = self.pool.ask(own, group.len() >= MANY_ROWS, |own| {
                let own = Constrained::new(own, &violations)?;
                self.boxes(own).map(|boxes| match (&self.query.question.pick, boxes) {
                    (&Pick::Top(count), Some(boxes)) => boxes.top(count),
                    (&Pick::Top(count), None) => own.top(count),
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
            Ok(())
        })?;
        rows.keep_ranked(ranks);
        Ok(())
    }

    /// Returns the [counts](Remarks::counts).
    fn pick_by_priority(&self, rows: &mut Candidates) -> Result<Vec<usize>, Error> {
        let steps = self.query.priority()?;
        let mut counts = vec![0; steps.len() + 1];
        if rows.len() > 0 {
            let slacks = self.query.slacks(&steps, &self.numbers)?;
            self.narrow(rows, &steps, |own| {
                let narrowed = by_priority(own, &slacks)?;
                counts.iter_mut().zip(narrowed.counts).for_each(|(sum, count)| *sum += count);
                Ok(narrowed.rows)
            })?;
        }
        Ok(counts)
    }

    /// Of each group's picked rows, leaves picked those that `choose` gives.
    fn narrow(
        &self,
        rows: &mut Candidates,
        slacks: &[(usize, crate::tolerance::Tolerance)],
        mut choose: impl FnMut(&Dataset<'_>) -> Result<Vec<usize>, Error>,
    ) -> Result<(), Error> {
        let mut ranks = vec![UNPICKED; rows.len()];
        rows.each_group(|group| {
            let picked =
                Vec::from_iter(group.iter().copied().filter(|&row| rows.ranks[row] != UNPICKED));
            let values = picked.iter().map(|&row| rows.values_of(row));
            let chosen =
                choose(&self.query.dataset(values, |column, it| {
                    under_slacks(slacks, &self.numbers, column, it)
                })?)?;
            chosen.into_iter().for_each(|row| ranks[picked[row]] = 1);
            Ok(())
        })?;
        rows.ranks = ranks;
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
        let values = self.in_box_units(
            group.iter().map(|row| row.map_or(&*sought.values, |it| rows.values_of(it))),
        )?;
        let violation = |row: &Option<usize>| {
            row.map_or(sought.violation, |it| rows.violations.get(it).copied().unwrap_or(0.0))
        };
        let violations = Vec::from_iter(group.iter().map(violation));
        let own = Constrained::new(&values, &violations)?;
        let beating: Vec<usize> = match self.boxes(own)? {
            Some(boxes) => {
                boxes.skyline().into_iter().filter(|&row| boxes.beats(row, place)).collect()
            }
            None => (0..group.len()).filter(|&row| own.beats(row, place)).collect(),
        };
        rows.ranks.fill(UNPICKED);
        beating.into_iter().filter_map(|row| group[row]).for_each(|row| rows.ranks[row] = 1);
        Ok(())
    }

    /// Some rows as a dataset. A column that has a tolerance is measured from zero, so that no box depends
    /// on which row came first.
    fn in_box_units<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f64]>,
    ) -> Result<Dataset<'static>, Error> {
        let has_tolerance = |column: usize| self.query.tolerances.iter().any(|it| it.0 == column);
        self.query.dataset(rows, |column, it| {
            if has_tolerance(column) { self.numbers[column].absolute(it) } else { it }
        })
    }

    /// The rows in their tolerance boxes, or `None` if the query has no tolerance.
    fn boxes<'a>(&self, rows: Constrained<'a>) -> Result<Option<Boxes<'a>>, Error> {
        if self.query.tolerances.is_empty() {
            return Ok(None);
        }
        let mut tolerances = vec![Tolerance::Exact; self.query.relation.width()];
        for &(column, own) in &self.query.tolerances {
            tolerances[column] = own.for_boxes(self.numbers[column].holds_dates());
        }
        Boxes::of_constrained(rows, &tolerances).map(Some).map_err(|error| match error {
            skyline_select::Error::TooFine { column, .. } => {
                Error::ToleranceTooFine { column: self.query.criteria[column].name.clone() }
            }
            other => Error::Select(other),
        })
    }
}
