//! The state of a `Stream`.
//!
//! A push first decodes all its rows with a copy of the intake, which may fail. Only then do its
//! batches reach the skyline, and the copy take the intake's place. So a failed push changes nothing.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use skyline_catalog::{Checkpoint, Listing, Reason};
use skyline_table::{
    self as table, Batch, Block, Error, Event, Header, Intake, Numbered, Record, Style, Unit,
};

use crate::columns::blocks;
use crate::errors::raise;
use crate::question::{Asked, resolved};

/// A batch is long enough for a second thread to help with it.
const BATCH_ROWS: usize = 65_536;

/// A push of more batches than this can be interrupted by Ctrl-C, at the cost of first taking a
/// checkpoint to roll back to.
const SHORT_PUSH: usize = 4;

const REASONS: [Reason; 6] = [
    Reason::Arrived,
    Reason::Promoted,
    Reason::Expired,
    Reason::Dominated,
    Reason::Replaced,
    Reason::Removed,
];

type Integers<'py> = Bound<'py, PyArray1<i64>>;

/// The changes of one push, if it had any: `_at`, `_diff`, the index among the [`reasons`], `_row` and
/// the row's serial. And the nanoseconds in a unit of the time column, or 0 for dates, or 1 if `_at`
/// counts rows.
type Changes<'py> = (Option<[Integers<'py>; 5]>, i64);

/// The name of each reason for a change.
#[pyfunction]
pub(crate) fn reasons() -> [String; 6] {
    REASONS.map(|reason| reason.to_string())
}

fn serial(record: &Record) -> i64 {
    record.bytes.first_chunk().map_or(0, |&bytes| i64::from_le_bytes(bytes))
}

#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Watch(Mutex<State>);

struct State {
    intake: Intake,
    watch: table::Watch,
    /// Where the tables that are pushed have the query's columns.
    positions: Vec<usize>,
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
        let (positions, process) = (Vec::new(), std::process::id());
        Ok(Self(Mutex::new(State { intake, watch, positions, algorithm, threads, process })))
    }

    /// Takes the header of the tables that follow, and returns the position there of each column that
    /// the query reads.
    fn locate(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        let State { intake, positions, .. } = &mut *self.state();
        *positions = intake.begin(&Header::new(names), intake.notation()).map_err(raise)?;
        Ok(positions.clone())
    }

    /// `action` is `push`, `advance` or `remove`. A push gives the present time, so that only a row which
    /// is dated later waits for the next push.
    fn take<'py>(
        &self,
        action: &str,
        columns: &Bound<'py, PyAny>,
        len: usize,
        first_serial: u64,
        now: Option<i64>,
    ) -> PyResult<Changes<'py>> {
        let (py, state) = (columns.py(), &mut *self.state());
        let (blocks, mut intake) = (
            blocks(columns, &state.positions, len, Numbered { earlier_rows: 0, first_serial })?,
            state.intake.clone(),
        );
        let batches = py.detach(|| decode(&mut intake, action, &blocks, now));
        let batches =
            batches.inspect_err(|error| state.intake.forget_refused(error)).map_err(raise)?;
        state.leave_the_parents_threads().map_err(raise)?;
        let before = (len > SHORT_PUSH * BATCH_ROWS).then(|| state.watch.checkpoint(&[]));
        let (before, mut lists) = (before.transpose().map_err(raise)?, [const { Vec::new() }; 5]);
        for batch in batches {
            let note = |(Event { at, reason, row, .. }, record): (Event, &Record)| {
                let index = REASONS.iter().take_while(|&&known| known != reason).count();
                let numbers = [at, reason.diff().into(), index as i64, row as i64, serial(record)];
                lists.iter_mut().zip(numbers).for_each(|(list, number)| list.push(number));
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
        let unit = match intake.time_style() {
            Some(Style::Date) => 0,
            Some(Style::Number(Unit::S)) => 1_000_000_000,
            Some(Style::Number(Unit::Ms)) => 1_000_000,
            Some(Style::Number(Unit::Us)) => 1000,
            Some(Style::Number(Unit::Ns)) | None => 1,
        };
        state.intake = intake;
        Ok(((!lists[0].is_empty()).then(|| lists.map(|list| list.into_pyarray(py))), unit))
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
    /// from the kept rows, which have these `serials`, and these `columns`.
    fn restore_old(
        &self,
        checkpoint: &[u8],
        serials: Vec<i64>,
        columns: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let State { watch, intake, positions, .. } = &mut *self.state();
        let blocks = blocks(columns, positions, serials.len(), Numbered::default())?;
        let kept =
            Vec::from_iter(blocks.iter().flat_map(|it| (0..it.len()).map(move |row| (it, row))));
        let (mut rows, _) =
            Checkpoint::take_from(checkpoint).map_err(|error| raise(error.into()))?;
        intake.restore_old(rows.note()).ok_or_else(damaged)?;
        intake.respell_labels(&mut rows, |record, column, old| {
            let row =
                record.and_then(|it| serials.binary_search(&serial(&Record::new(0, it))).ok());
            row.map_or(old.into(), |row| {
                kept[row].0.columns()[column].field(kept[row].1).group().into()
            })
        });
        watch.restore(&rows.to_bytes()).map(drop).map_err(raise)
    }
}

fn decode(
    intake: &mut Intake,
    action: &str,
    blocks: &[Block],
    now: Option<i64>,
) -> Result<Vec<Batch>, Error> {
    let mut batches = Vec::new();
    intake.begin_alike();
    for (number, block) in (1..).zip(blocks) {
        intake.set_present(now.filter(|_| number == blocks.len()));
        match action {
            "advance" => batches.push(intake.advance_to_record(block)?),
            "remove" => batches.push(intake.remove(block)?),
            _ => {
                for mut part in block.parts(BATCH_ROWS) {
                    let (batch, outcome) = intake.take(block, &mut part, None);
                    batches.push(outcome.map(|()| batch)?);
                }
            }
        }
    }
    Ok(batches)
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
