//! The fast path for `float64` arrays, which the engine reads directly, bypassing the table layer.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use skyline_engine::{Column, Engine, Error, Relation, par_ranks, par_skyline, ranks, skyline};

/// The fewest columns, and the fewest values in all, for which threads gain more than they cost.
const SHARED_FROM: (usize, usize) = (5, 100_000);

type Solver<T> = fn(Relation, &[f64]) -> Result<T, Error>;
type Mask<'py> = Bound<'py, PyArray1<bool>>;

/// One search on floats. Its methods return `None` if the engine refuses the rows, as it does for a
/// NaN. Python then falls back on the table layer, which handles the case or reports it.
struct Task {
    relation: Relation,
    threads: usize,
}

impl Task {
    fn new(is_max: &[bool], threads: usize) -> Self {
        let column = |&is_max| if is_max { Column::Max } else { Column::Min };
        Self { relation: Relation::pareto(is_max.iter().map(column)), threads }
    }

    /// A thread pool, if the input is large enough to gain from one. Each call starts its own,
    /// since Rayon's global pool would not survive a fork.
    fn pool(&self, values: usize) -> Option<ThreadPool> {
        let is_shared =
            self.threads > 1 && self.relation.width() >= SHARED_FROM.0 && values >= SHARED_FROM.1;
        is_shared.then(|| ThreadPoolBuilder::new().num_threads(self.threads).build().ok())?
    }

    fn solve<T: Send>(&self, rows: &[f64], [alone, shared]: [Solver<T>; 2]) -> Option<T> {
        let relation = self.relation.clone();
        match self.pool(rows.len()) {
            Some(pool) => pool.install(|| shared(relation, rows)).ok(),
            None => alone(relation, rows).ok(),
        }
    }

    fn skyline_of_columns(&self, columns: &[&[f64]]) -> Option<Vec<usize>> {
        let search = |engine: Engine| engine.skyline_of_columns(&self.relation, columns);
        match self.pool(columns.iter().map(|column| column.len()).sum()) {
            Some(pool) => pool.install(|| search(Engine::parallel())),
            None => search(Engine::new()),
        }
    }
}

fn mask(py: Python<'_>, positions: Vec<usize>, count: usize) -> Mask<'_> {
    let mut mask = vec![false; count];
    positions.into_iter().for_each(|position| mask[position] = true);
    mask.into_pyarray(py)
}

fn end_to_end<'a>(rows: &'a PyReadonlyArray2<'_, f64>) -> Option<&'a [f64]> {
    rows.as_slice().ok().filter(|_| rows.is_c_contiguous())
}

#[pyfunction]
pub(crate) fn plain_mask<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    is_max: Vec<bool>,
    threads: usize,
) -> Option<Mask<'py>> {
    let (task, values) = (Task::new(&is_max, threads), end_to_end(&rows)?);
    Some(mask(
        rows.py(),
        rows.py().detach(|| task.solve(values, [skyline, par_skyline]))?,
        rows.shape()[0],
    ))
}

#[pyfunction]
pub(crate) fn plain_mask_of_columns<'py>(
    py: Python<'py>,
    columns: Vec<PyReadonlyArray1<'py, f64>>,
    is_max: Vec<bool>,
    threads: usize,
) -> Option<Mask<'py>> {
    let columns: Vec<&[f64]> =
        columns.iter().map(|column| column.as_slice().ok()).collect::<Option<_>>()?;
    let (task, count) = (Task::new(&is_max, threads), columns.first()?.len());
    Some(mask(py, py.detach(|| task.skyline_of_columns(&columns))?, count))
}

#[pyfunction]
pub(crate) fn plain_ranks<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    is_max: Vec<bool>,
    threads: usize,
) -> Option<Bound<'py, PyArray1<i64>>> {
    let (task, values) = (Task::new(&is_max, threads), end_to_end(&rows)?);
    let ranks = rows.py().detach(|| task.solve(values, [ranks, par_ranks]))?;
    Some(PyArray1::from_iter(rows.py(), ranks.into_iter().map(i64::from)))
}
