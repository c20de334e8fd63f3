//! An optimiser's archive.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use pyo3::{PyTraverseError, PyVisit};
use skyline_engine::{Column, Error, Relation};

use crate::errors::{DataError, QueryError};

/// A member's whole row, which may have columns that are not compared, and its item.
type Member = (Box<[f64]>, Py<PyAny>);

/// An archive of rows of one width.
#[pyclass(module = "skyline._core")]
pub(crate) struct Archive {
    width: usize,
    /// The position in a row of each column that is compared.
    compared: Vec<usize>,
    members: skyline_engine::Archive<Member>,
}

/// A number as a float, unless the float would be another number.
fn exactly(value: &Bound<'_, PyAny>, column: usize) -> PyResult<f64> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(float.value());
    }
    // NumPy would compare its own integer with a float after rounding it.
    let index = value.hasattr("__index__")?.then(|| value.call_method0("__index__").ok()).flatten();
    let plain = index.as_ref().unwrap_or(value);
    match plain.extract::<f64>() {
        Ok(float) if float.is_nan() || plain.eq(float)? => Ok(float),
        Ok(_) => Err(DataError::new_err(format!(
            "column {column} holds {value}, which a float cannot hold exactly; subtract a common origin, or round it"
        ))),
        Err(_) => Err(DataError::new_err(format!(
            "column {column} holds {value:?}, which is no number; add one row at a time"
        ))),
    }
}

#[pymethods]
impl Archive {
    /// `min` and `max` are positions below `width`.
    #[new]
    fn new(width: usize, min: Vec<usize>, max: Vec<usize>) -> PyResult<Self> {
        let columns = min.iter().map(|_| Column::Min).chain(max.iter().map(|_| Column::Max));
        let members = skyline_engine::Archive::new(Relation::pareto(columns));
        let members = members.map_err(|error| QueryError::new_err(error.to_string()))?;
        Ok(Self { width, compared: [min, max].concat(), members })
    }

    fn add(&mut self, values: &Bound<'_, PyAny>, item: Py<PyAny>) -> PyResult<bool> {
        let row: Vec<f64> = match values.cast_exact::<PyArray1<f64>>() {
            Ok(array) => array.readonly().as_array().to_vec(),
            Err(_) => values
                .try_iter()?
                .enumerate()
                .map(|(column, it)| exactly(&it?, column))
                .collect::<PyResult<_>>()?,
        };
        if row.len() != self.width {
            let (found, width) = (row.len(), self.width);
            return Err(DataError::new_err(format!(
                "the row has {found} values, but the first had {width}"
            )));
        }
        let compared = Vec::from_iter(self.compared.iter().map(|&column| row[column]));
        self.members.add(&compared, (row.into(), item)).map_err(|error| match error {
            Error::NotANumber { column, .. } => DataError::new_err(format!(
                "column {} is NaN; leave the row out, or give an infinity",
                self.compared[column]
            )),
            other => DataError::new_err(other.to_string()),
        })
    }

    fn __len__(&self) -> usize {
        self.members.len()
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let values = self.members.iter().flat_map(|(_, (row, _))| row.iter().copied());
        PyArray1::from_iter(py, values).reshape([self.members.len(), self.width])
    }

    fn items(&self, py: Python<'_>) -> Vec<Py<PyAny>> {
        self.members.iter().map(|(_, (_, item))| item.clone_ref(py)).collect()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.members.iter().try_for_each(|(_, (_, item))| visit.call(item))
    }

    fn __clear__(&mut self) {
        self.members.retain(|_, _| false);
    }
}
