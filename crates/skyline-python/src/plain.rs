//! Arrays whose rows the engine can read where they lie.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use skyline_engine::{Column, Error, Relation, par_ranks, par_skyline, ranks, skyline};

/// With fewer columns or values, threads cost more than they gain.
const SHARED_FROM: (usize, usize) = (5, 100_000);

type Solver<T> = fn(Relation, &[f64]) -> Result<T, Error>;

/// `None` if the engine refuses the rows. The table layer then says why, or knows what to do.
fn solve<T: Send>(
    rows: &PyReadonlyArray2<'_, f64>,
    is_max: &[bool],
    threads: usize,
    [alone, shared]: [Solver<T>; 2],
) -> Option<T> {
    let values = rows.as_slice().ok().filter(|_| rows.is_c_contiguous())?;
    let relation = Relation::pareto(
        is_max.iter().map(|&is_max| if is_max { Column::Max } else { Column::Min }),
    );
    let is_shared = threads > 1 && is_max.len() >= SHARED_FROM.0 && values.len() >= SHARED_FROM.1;
    // Rayon's global pool would not survive a fork, so each call has its own.
    let answer = rows.py().detach(|| {
        match is_shared.then(|| ThreadPoolBuilder::new().num_threads(threads).build()) {
            Some(Ok(pool)) => pool.install(|| shared(relation, values)),
            _ => alone(relation, values),
        }
    });
    answer.ok()
}

#[pyfunction]
pub(crate) fn plain_mask<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    is_max: Vec<bool>,
    threads: usize,
) -> Option<Bound<'py, PyArray1<bool>>> {
    let positions = solve(&rows, &is_max, threads, [skyline, par_skyline])?;
    let mut mask = vec![false; rows.shape()[0]];
    positions.into_iter().for_each(|position| mask[position] = true);
    Some(mask.into_pyarray(rows.py()))
}

#[pyfunction]
pub(crate) fn plain_ranks<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    is_max: Vec<bool>,
    threads: usize,
) -> Option<Bound<'py, PyArray1<i64>>> {
    let ranks = solve(&rows, &is_max, threads, [ranks, par_ranks])?;
    Some(PyArray1::from_iter(rows.py(), ranks.into_iter().map(i64::from)))
}
