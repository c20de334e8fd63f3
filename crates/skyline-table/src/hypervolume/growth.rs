//! Each group's hypervolume, as it grows row by row.

use skyline_core::{Relation, RowId, Window};
use skyline_engine::Archive;
use skyline_select::{Dataset, RunningVolume};

use super::{ChosenReference, Hypervolume, choose_reference, convert, refusal};
use crate::batch::Batch;
use crate::error::Error;
use crate::groups::GroupCodes;
use crate::intake::Intake;
use crate::labels;
use crate::query::Query;

/// A row that has made its group's volume grow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The row's arrival number, from 1.
    pub id: RowId,
    /// The row's [place](crate::Member::place).
    pub place: u64,
    /// The number of the row's [group](Growth::group).
    pub group: u32,
    /// The group's volume with the row.
    pub volume: f64,
}

/// Follows the [running hypervolume](RunningVolume) of each group.
///
/// The default reference depends on the last skylines. So with no reference given, the rows that enter
/// a skyline are kept, and all the steps come at the [end](Self::finish).
#[derive(Debug)]
pub struct Growth {
    hypervolume: Hypervolume,
    codes: GroupCodes,
    arrivals: RowId,
    reference: Vec<f64>,
    volumes: Vec<RunningVolume>,
    /// With no reference: each group's skyline of keys, with where each member is among the `entrants`.
    skylines: Vec<Archive<usize>>,
    entrants: Vec<(Step, Box<[f64]>)>,
}

impl Growth {
    /// The volumes of no rows.
    ///
    /// # Errors
    /// The query lets rows leave, by a window or by keys, or asks for more than the exact skyline.
    pub fn new(query: &Query, hypervolume: Hypervolume) -> Result<Self, Error> {
        if query.window != Window::Unbounded || !query.question.key.is_empty() || query.chooses() {
            return Err(Error::ShrinkingVolume);
        }
        let (codes, reference, volumes, skylines, entrants) = Default::default();
        Ok(Self { hypervolume, codes, arrivals: 0, reference, volumes, skylines, entrants })
    }

    /// Adds a batch that `intake` has given, and appends the steps that it makes.
    ///
    /// # Errors
    /// As [`Hypervolume::of`] and [`Measuring::volumes`](super::Measuring::volumes), or a doubtful row
    /// counts. The steps before the error have been appended.
    pub fn push(
        &mut self,
        batch: &Batch,
        intake: &Intake,
        steps: &mut Vec<Step>,
    ) -> Result<(), Error> {
        let (query, has_reference) = (intake.query(), !self.hypervolume.reference.is_empty());
        // A column's terms change only with its first finite value, before which no volume has grown.
        let reference = convert(intake, &self.hypervolume.reference)?;
        if self.reference != reference {
            (self.reference, self.volumes) = (reference, Vec::new());
        }
        let mut groups = Vec::new();
        match query.question.by.is_empty() {
            true => groups.resize(batch.len(), 0),
            false => self.codes.read(batch, &mut groups),
        }
        for (row, group) in groups.into_iter().enumerate() {
            self.arrivals += 1;
            let (step, values) = (
                Step { id: self.arrivals, place: batch.place(row).number(), group, volume: 0.0 },
                batch.values(row),
            );
            let grown = if has_reference { self.grow(query, step, values)? } else { None };
            if grown.is_some() || (!has_reference && self.enters(query, step, values)?) {
                batch.check_doubt(row)?;
            }
            steps.extend(grown);
        }
        Ok(())
    }

    fn grow(&mut self, query: &Query, step: Step, values: &[f64]) -> Result<Option<Step>, Error> {
        let refusal = |error| refusal(query, error);
        if self.volumes.is_empty() {
            self.volumes.push(
                RunningVolume::new(query.relation.clone(), &self.reference).map_err(refusal)?,
            );
        }
        let running = of_group(&mut self.volumes, step.group);
        let before = running.volume();
        running.add(values).map_err(refusal)?;
        Ok((running.volume() > before).then_some(Step { volume: running.volume(), ..step }))
    }

    fn enters(&mut self, query: &Query, step: Step, values: &[f64]) -> Result<bool, Error> {
        if self.skylines.is_empty() {
            self.skylines.push(Archive::new(Relation::minimize(values.len()))?);
        }
        let enters = of_group(&mut self.skylines, step.group)
            .add(&query.relation.key(values)?, self.entrants.len())?;
        self.entrants.extend(enters.then(|| (step, values.into())));
        Ok(enters)
    }

    /// Ends the input. If no reference was given, chooses one, and appends all the steps.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish(
        &mut self,
        intake: &Intake,
        steps: &mut Vec<Step>,
    ) -> Result<ChosenReference, Error> {
        if !self.hypervolume.reference.is_empty() {
            return Ok(Vec::new());
        }
        let (skylines, entrants) =
            (std::mem::take(&mut self.skylines), std::mem::take(&mut self.entrants));
        let members = skylines.into_iter().flat_map(Archive::into_items).map(|at| &*entrants[at].1);
        let chosen;
        (self.reference, chosen) =
            choose_reference(intake, &Dataset::new(intake.query().relation.clone(), members)?)?;
        for (step, values) in entrants {
            steps.extend(self.grow(intake.query(), step, &values)?);
        }
        Ok(chosen)
    }

    /// The fields that name a step's group. There are none if the query has no groups.
    pub fn group(&self, step: &Step) -> Vec<String> {
        labels::fields(self.codes.labels.get(step.group as usize))
    }
}

/// A group's state. The list's last state stays empty, and new groups get clones of it, which share its columns.
fn of_group<T: Clone>(states: &mut Vec<T>, group: u32) -> &mut T {
    while states.len() < group as usize + 2 {
        states.push(states[states.len() - 1].clone());
    }
    &mut states[group as usize]
}
