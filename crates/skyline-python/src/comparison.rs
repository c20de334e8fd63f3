//! The skylines of two tables, side by side.

use numpy::PyArray1;
use pyo3::prelude::*;
use skyline_table::{self as table, Comparer, Intake, Member};

use crate::errors::raise;
use crate::question::tolerances;
use crate::search::{Plan, Rows, position};

/// The skyline of one table.
#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Skyline(Vec<Member>, Intake);

#[pymethods]
impl Skyline {
    #[new]
    fn new(plan: &Plan, rows: Rows<'_>) -> PyResult<Self> {
        let (mut members, intake) = plan.members(&rows)?;
        // With lateness, rows arrive in another order.
        members.sort_by_key(position);
        Ok(Self(members, intake))
    }
}

#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Comparison(pub(crate) table::Comparison);

#[pymethods]
impl Comparison {
    #[new]
    fn new(
        py: Python<'_>,
        old: &Skyline,
        new: &Skyline,
        tolerance: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let comparer = Comparer::new(old.1.query(), &tolerances(&tolerance)?, 1).map_err(raise)?;
        py.detach(|| comparer.compare([old, new].map(|it| (&it.1, it.0.clone()))))
            .map(Self)
            .map_err(raise)
    }

    /// The positions of the rows of side 0, which is the old one, or of side 1.
    fn positions<'py>(&self, py: Python<'py>, side: usize) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.sides[side].members.iter().map(|it| position(it) as i64))
    }

    /// The status of each old row, and then of each new one.
    fn statuses(&self) -> Vec<String> {
        self.0.sides.iter().flat_map(|side| &side.statuses).map(ToString::to_string).collect()
    }
}
