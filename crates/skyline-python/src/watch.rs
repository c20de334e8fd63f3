//! The state of a `Stream`.
//!
//! A push has two stages, so that a failed push changes nothing. `stage` decodes its blocks with a
//! copy of the intake, and may fail. `commit` then pushes the batches to the skyline, and replaces
//! the intake with the copy.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use skyline_catalog::{Checkpoint, Listing};
use skyline_table::{
    self as table, Batch, Error, Event, Header, Intake, Record, Records, Style, Unit,
};

use crate::block::{Block, Piece, serial};
use crate::errors::raise;
use crate::question::{Asked, resolved};
use crate::search::Integers;

/// A push of more batches than this can be interrupted by Ctrl-C, at the cost of first taking a
/// checkpoint to roll back to.
const SHORT_PUSH: usize = 4;

/// The changes of one push, in three parts.
///
/// The first is a flat array with five integers for each change: `_at`, `_diff`, the index of its
/// reason, `_row` and the row's serial. The second has the names of the reasons. The third is the
/// nanoseconds in a unit of the time column, or 0 for dates, or 1 if `_at` counts rows.
type Changes<'py> = (Integers<'py>, Vec<String>, i64);

#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Watch(Mutex<State>);

struct State {
    intake: Intake,
    watch: table::Watch,
    /// The push under way: its copy of the intake, and the batches that it has decoded so far.
    staged: (Intake, Vec<Batch>),
    algorithm: Listing,
    threads: usize,
    /// The id of the process that owns the watch's threads. It differs from the current id after a
    /// fork.
    process: u32,
}

impl Watch {
    /// Locks the state. `Stream` lets in one call at a time, so no thread blocks here while it
    /// holds the GIL.
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Watch {
    #[new]
    fn new(asked: Asked, names: Vec<String>) -> PyResult<Self> {
        let query = resolved(asked.question()?, &Header::new(names))?;
        let (algorithm, threads, intake) =
            (asked.algorithm(&query)?, asked.threads, Intake::new(&query));
        let watch = table::Watch::with_threads(&query, algorithm, threads).map_err(raise)?;
        let (staged, process) = ((intake.clone(), Vec::new()), std::process::id());
        Ok(Self(Mutex::new(State { intake, watch, staged, algorithm, threads, process })))
    }

    /// Starts a push, and discards whatever a failed push had staged. Returns the position in
    /// `names` of each column that a block must have.
    fn begin(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        let State { intake, staged, .. } = &mut *self.state();
        *staged = (intake.clone(), Vec::new());
        staged.0.begin(&Header::new(names), intake.notation()).map_err(raise)
    }

    /// Decodes one block for the push under way, without touching the skyline. `action` is `push`,
    /// `advance` or `remove`. A push gives the present time with its last block, so that only a row
    /// which is dated later waits for the next push.
    fn stage(
        &self,
        py: Python<'_>,
        action: &str,
        pieces: Vec<Option<Piece<'_>>>,
        rows: (usize, usize),
        first_serial: u64,
        now: Option<i64>,
    ) -> PyResult<()> {
        let block = Block::new(pieces, rows, first_serial)?;
        let outcome = py.detach(|| {
            let (intake, batches) = &mut self.state().staged;
            intake.set_present(now);
            batches.push(match action {
                "advance" => intake.advance_to_record(&*block)?,
                "remove" => intake.remove(&block)?,
                _ => {
                    let (batch, outcome) = intake.take(&block, &mut (0..rows.1 - rows.0), None);
                    outcome.map(|()| batch)?
                }
            });
            Ok(())
        });
        outcome.inspect_err(|error| self.state().intake.forget_refused(error)).map_err(raise)
    }

    fn commit<'py>(&self, py: Python<'py>) -> PyResult<Changes<'py>> {
        let state = &mut *self.state();
        state.leave_the_parents_threads().map_err(raise)?;
        let batches = std::mem::take(&mut state.staged.1);
        let before = (batches.len() > SHORT_PUSH)
            .then(|| state.watch.checkpoint(&[]))
            .transpose()
            .map_err(raise)?;
        let (mut numbers, mut reasons, mut style) = (Vec::new(), Vec::new(), None);
        for batch in batches {
            style = batch.time_style();
            let note = |(Event { at, reason, row, .. }, record): (Event, &Record)| {
                let known =
                    reasons.iter().position(|&known| known == reason).unwrap_or(reasons.len());
                reasons.extend((known == reasons.len()).then_some(reason));
                numbers.extend([
                    at,
                    reason.diff().into(),
                    known as i64,
                    row as i64,
                    serial(record),
                ]);
            };
            py.detach(|| state.watch.push(batch).map(|changes| changes.for_each(note)))
                .map_err(raise)?;
            if let Some(before) = &before
                && let Err(interruption) = py.check_signals()
            {
                state.watch.restore(before).map_err(raise)?;
                return Err(interruption);
            }
        }
        std::mem::swap(&mut state.intake, &mut state.staged.0);
        let unit = match style {
            Some(Style::Date) => 0,
            Some(Style::Number(Unit::S)) => 1_000_000_000,
            Some(Style::Number(Unit::Ms)) => 1_000_000,
            Some(Style::Number(Unit::Us)) => 1000,
            Some(Style::Number(Unit::Ns)) | None => 1,
        };
        Ok((numbers.into_pyarray(py), reasons.iter().map(ToString::to_string).collect(), unit))
    }

    fn __len__(&self) -> usize {
        self.state().watch.tally().members
    }

    /// The serials of the rows on the skyline, in arrival order.
    fn members<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        Ok(PyArray1::from_iter(py, self.state().watch.member_records().map_err(raise)?.map(serial)))
    }

    /// A cheap upper bound on the number of rows that [`needed`](Self::needed) would list.
    fn most_needed(&self) -> usize {
        let State { watch, intake, .. } = &*self.state();
        watch.tally().retained + intake.held()
    }

    /// The serials of all the rows that a later change may be about.
    fn needed<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        let State { watch, intake, .. } = &mut *self.state();
        let records = watch.retained_records().map_err(raise)?.chain(intake.held_records());
        Ok(PyArray1::from_iter(py, records.map(serial)))
    }

    fn checkpoint<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let State { watch, intake, .. } = &mut *self.state();
        Ok(PyBytes::new(py, &watch.checkpoint(&intake.save()).map_err(raise)?))
    }

    fn restore(&self, checkpoint: &[u8]) -> PyResult<()> {
        let State { watch, intake, .. } = &mut *self.state();
        let note = watch.restore(checkpoint).map_err(raise)?;
        intake.restore(&note).ok_or_else(damaged)
    }

    /// As [`restore`](Self::restore), for a pickle of version 1. Its groups and keys are spelled anew
    /// from the kept rows, which have these `serials`, and these `pieces` in the query's columns.
    fn restore_old(
        &self,
        checkpoint: &[u8],
        serials: Vec<i64>,
        pieces: Vec<Option<Piece<'_>>>,
    ) -> PyResult<()> {
        let State { watch, intake, .. } = &mut *self.state();
        let kept = Block::new(pieces, (0, serials.len()), 0)?;
        let (mut rows, _) =
            Checkpoint::take_from(checkpoint).map_err(|error| raise(error.into()))?;
        intake.restore_old(rows.note()).ok_or_else(damaged)?;
        intake.respell_labels(&mut rows, |record, column, old| {
            let row =
                record.and_then(|it| serials.binary_search(&serial(&Record::new(0, it))).ok());
            row.map_or(old.into(), |row| kept.field(row, column).group().into())
        });
        watch.restore(&rows.to_bytes()).map(drop).map_err(raise)
    }
}

fn damaged() -> PyErr {
    PyValueError::new_err("the pickled stream is damaged")
}

impl State {
    /// After a fork, rebuilds the watch from a checkpoint and leaks the old one. A forked process
    /// has none of its parent's threads, and would wait for them for ever.
    fn leave_the_parents_threads(&mut self) -> Result<(), Error> {
        if self.threads > 1 && self.process != std::process::id() {
            let mut own =
                table::Watch::with_threads(self.intake.query(), self.algorithm, self.threads)?;
            own.restore(&self.watch.checkpoint(&[])?)?;
            std::mem::forget(std::mem::replace(&mut self.watch, own));
            self.process = std::process::id();
        }
        Ok(())
    }
}
