//! One question about a table that comes in pieces.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use skyline_table::{Error, Front, Intake, Numbered, group_hashes};

use crate::columns::blocks;
use crate::errors::raise;
use crate::search::{Plan, Remarked, parts, positions, remarked};

/// Rows are known by their positions among all the pieces.
#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Feed(Mutex<State>);

struct State {
    /// `None` once it has given its answer.
    front: Option<Front>,
    intake: Intake,
    positions: Vec<usize>,
    rows: u64,
}

impl Feed {
    /// Locks the state. A feed has one caller, so no thread blocks here while it holds the GIL.
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("the feed has given its answer")
}

#[pymethods]
impl Feed {
    #[new]
    fn new(plan: &Plan) -> PyResult<Self> {
        let (front, intake) = (Some(plan.front(false)?), plan.intake.clone());
        Ok(Self(Mutex::new(State { front, intake, positions: plan.positions.clone(), rows: 0 })))
    }

    fn push(&self, columns: &Bound<'_, PyAny>, len: usize) -> PyResult<()> {
        let State { front, intake, positions, rows } = &mut *self.state();
        let blocks =
            blocks(columns, positions, len, Numbered { earlier_rows: *rows, first_serial: 0 })?;
        let front = front.as_mut().ok_or_else(finished)?;
        *rows += len as u64;
        let push_all = || -> Result<(), Error> {
            for (block, mut part) in parts(&blocks) {
                let (batch, outcome) = intake.take(block, &mut part, None);
                outcome.and_then(|()| front.push(batch))?;
                front.cut_off(intake);
            }
            Ok(())
        };
        columns.py().detach(push_all).map_err(raise)
    }

    /// The rows that may yet be picked, in order.
    fn candidates<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let mut state = self.state();
        let front = state.front.as_mut().ok_or_else(finished)?;
        Ok(py.detach(|| front.candidates().map(positions)).map_err(raise)?.into_pyarray(py))
    }

    /// The rows that are picked, in order.
    fn picked<'py>(&self, py: Python<'py>) -> PyResult<Remarked<'py, i64>> {
        let front = self.state().front.take().ok_or_else(finished)?;
        let picked = py.detach(|| front.finish_places()).map_err(raise)?;
        Ok(remarked(py, positions(&picked.places), &picked.remarks))
    }
}

/// For each of `len` rows, a hash of the group that these columns name.
#[pyfunction]
pub(crate) fn hashes<'py>(
    groups: &Bound<'py, PyAny>,
    len: usize,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let blocks = blocks(groups, &[], len, Numbered::default())?;
    Ok(PyArray1::from_iter(groups.py(), group_hashes(&blocks).map(i64::from)))
}
