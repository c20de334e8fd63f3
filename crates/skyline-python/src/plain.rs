//! Floats that the engine can read with no table layer in between.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use skyline_engine::{Column, Error, Relation, par_ranks, par_skyline, ranks, skyline};

/// With fewer columns or values, threads cost more than they gain.
const SHARED_FROM: (usize, usize) = (5, 100_000);

/// Up to this many rows, plain comparisons take less time than the engine needs to set up.
const FEW_ROWS: usize = 128;

/// Columns are turned into rows this many at a time, which stay in the cache.
const PIECE: usize = 32_768;

/// While a skyline has at most this many rows, it is cheap to search again with each piece.
const SMALL_SKYLINE: usize = PIECE / 32;

type Solver<T> = fn(Relation, &[f64]) -> Result<T, Error>;
type Mask<'py> = Bound<'py, PyArray1<bool>>;

/// Its answers are `None` if the engine refuses the rows. The table layer then says why, or knows what to do.
struct Task {
    relation: Relation,
    threads: usize,
}

impl Task {
    fn new(is_max: &[bool], threads: usize) -> Self {
        let column = |&is_max| if is_max { Column::Max } else { Column::Min };
        Self { relation: Relation::pareto(is_max.iter().map(column)), threads }
    }

    fn solve<T: Send>(&self, rows: &[f64], [alone, shared]: [Solver<T>; 2]) -> Option<T> {
        let relation = self.relation.clone();
        let is_shared =
            self.threads > 1 && relation.width() >= SHARED_FROM.0 && rows.len() >= SHARED_FROM.1;
        // Rayon's global pool would not survive a fork, so each call has its own.
        match is_shared.then(|| ThreadPoolBuilder::new().num_threads(self.threads).build()) {
            Some(Ok(pool)) => pool.install(|| shared(relation, rows)).ok(),
            _ => alone(relation, rows).ok(),
        }
    }

    fn skyline(&self, rows: &[f64]) -> Option<Vec<usize>> {
        let width = self.relation.width();
        if rows.len() > FEW_ROWS * width {
            return self.solve(rows, [skyline, par_skyline]);
        }
        let (mut turned, mut members) = (Vec::new(), Vec::new());
        let keys = self.relation.keys(rows, &mut turned).ok()?;
        let beats = |a: usize, b: usize| {
            self.relation.excludes(&keys[a * width..][..width], &keys[b * width..][..width])
        };
        for row in 0..keys.len() / width {
            if !members.iter().any(|&member| beats(member, row)) {
                members.retain(|&member| !beats(row, member));
                members.push(row);
            }
        }
        Some(members)
    }

    /// Each piece of the columns is searched behind the skyline so far. Once that is large, the rest is one piece.
    fn skyline_of_columns(&self, columns: &[&[f64]], count: usize) -> Option<Vec<usize>> {
        let (width, mut members, mut rows, mut start) = (columns.len(), Vec::new(), Vec::new(), 0);
        while start < count {
            let end = if members.len() > SMALL_SKYLINE { count } else { count.min(start + PIECE) };
            rows.resize((members.len() + end - start) * width, 0.0);
            let (old, new) = rows.split_at_mut(members.len() * width);
            for (column, values) in columns.iter().enumerate() {
                old.chunks_exact_mut(width)
                    .zip(&members)
                    .for_each(|(row, &member)| row[column] = values[member]);
            }
            for (piece, first) in new.chunks_mut(256 * width).zip((start..).step_by(256)) {
                for (column, values) in columns.iter().enumerate() {
                    piece
                        .chunks_exact_mut(width)
                        .zip(&values[first..])
                        .for_each(|(row, &value)| row[column] = value);
                }
            }
            let position = |row: usize| {
                members.get(row).copied().unwrap_or_else(|| start + row - members.len())
            };
            (members, start) = (self.skyline(&rows)?.into_iter().map(position).collect(), end);
        }
        Some(members)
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
    Some(mask(rows.py(), rows.py().detach(|| task.skyline(values))?, rows.shape()[0]))
}

/// The columns must be equally long.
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
    Some(mask(py, py.detach(|| task.skyline_of_columns(&columns, count))?, count))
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
