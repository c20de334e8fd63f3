//! Each group's hypervolume, as it grows row by row.

use skyline_core::{Relation, RowId, Window};
use skyline_engine::Archive;
use skyline_select::{RunningVolume, running_hypervolume};

use super::{ChosenReference, Hypervolume, convert, refusal};
use crate::batch::Batch;
use crate::error::Error;
use crate::groups::GroupCodes;
use crate::intake::Intake;
use crate::labels;
use crate::points::Points;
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
#[derive(Debug)]
pub struct Growth {
    hypervolume: Hypervolume,
    codes: GroupCodes,
    arrivals: RowId,
    method: Method,
}

#[derive(Debug)]
enum Method {
    /// Each group's volume, up to a reference in the intake's terms.
    AtOnce { reference: Vec<f64>, volumes: Vec<RunningVolume> },
    /// Each group's skyline of keys, and the rows that have entered one, with their values end to end.
    AtTheEnd { skylines: Vec<Archive<()>>, entrants: Vec<Step>, values: Vec<f64> },
}

impl Growth {
    /// The volumes of no rows. If the input `is_live` and a reference was given, each step comes at once.
    /// Otherwise all come at the [end](Self::finish), where the default reference is known, and where a
    /// skyline that is too large is refused before any time is spent on it.
    ///
    /// # Errors
    /// The query lets rows leave, by a window or by keys, or asks for more than the exact skyline.
    pub fn new(query: &Query, hypervolume: Hypervolume, is_live: bool) -> Result<Self, Error> {
        if query.window != Window::Unbounded || !query.question.key.is_empty() || query.chooses() {
            return Err(Error::ShrinkingVolume);
        }
        let method = if is_live && !hypervolume.reference.is_empty() {
            Method::AtOnce { reference: Vec::new(), volumes: Vec::new() }
        } else {
            let skylines = vec![Archive::new(Relation::minimize(query.relation.width()))?];
            Method::AtTheEnd { skylines, entrants: Vec::new(), values: Vec::new() }
        };
        Ok(Self { hypervolume, codes: GroupCodes::default(), arrivals: 0, method })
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
        let (query, now) = (intake.query(), convert(intake, &self.hypervolume.reference)?);
        let refusal = |error| refusal(query, error);
        // A column's terms change only with its first finite value, before which no volume has grown.
        if let Method::AtOnce { reference, volumes } = &mut self.method
            && *reference != now
        {
            *volumes = vec![RunningVolume::new(query.relation.clone(), &now).map_err(refusal)?];
            *reference = now;
        }
        let mut groups = Vec::new();
        match query.question.by.is_empty() {
            true => groups.resize(batch.len(), 0),
            false => self.codes.read(batch, &mut groups),
        }
        for (row, group) in groups.into_iter().enumerate() {
            self.arrivals += 1;
            if batch.violation(row) > 0.0 {
                continue;
            }
            let step =
                Step { id: self.arrivals, place: batch.place(row).number(), group, volume: 0.0 };
            match &mut self.method {
                Method::AtOnce { volumes, .. } => {
                    let running = of_group(volumes, group);
                    let before = running.volume();
                    running.add(batch.values(row)).map_err(refusal)?;
                    if running.volume() > before {
                        batch.check_doubt(row)?;
                        steps.push(Step { volume: running.volume(), ..step });
                    }
                }
                Method::AtTheEnd { skylines, entrants, values } => {
                    if of_group(skylines, group).add(&query.relation.key(batch.values(row))?, ())? {
                        batch.check_doubt(row)?;
                        entrants.push(step);
                        values.extend_from_slice(batch.values(row));
                    }
                }
            }
        }
        Ok(())
    }

    /// Ends the input, and appends the steps that have not come yet. Returns any default reference.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish(
        &mut self,
        intake: &Intake,
        steps: &mut Vec<Step>,
    ) -> Result<ChosenReference, Error> {
        let Method::AtTheEnd { skylines, entrants, values } = &mut self.method else {
            return Ok(Vec::new());
        };
        skylines.drain(..skylines.len() - 1);
        let has_groups = !intake.query().question.by.is_empty();
        let points = Points {
            relation: intake.query().relation.clone(),
            values: std::mem::take(values),
            violations: Vec::new(),
            // Each point's place is that of its step.
            places: (0..entrants.len() as u64).collect(),
            codes: entrants.iter().filter(|_| has_groups).map(|step| step.group).collect(),
            labels: self.codes.labels.clone(),
        };
        let measuring = self.hypervolume.of(intake, &points)?;
        measuring.each_group(|group, reference| {
            let mut before = 0.0;
            for (&at, volume) in
                group.places.iter().zip(running_hypervolume(&group.rows, reference)?)
            {
                entrants[at as usize].volume =
                    if volume > std::mem::replace(&mut before, volume) { volume } else { 0.0 };
            }
            Ok(())
        })?;
        steps.extend(entrants.drain(..).filter(|step| step.volume > 0.0));
        Ok(measuring.chosen_reference)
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
