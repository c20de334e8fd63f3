//! Reads NumPy arrays.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail};
use npyz::{NpyFile, Order};

/// No algorithm is of use past this, and a damaged header could claim any number.
const WIDEST: u64 = u16::MAX as u64;

fn open(path: &Path) -> Result<(NpyFile<BufReader<File>>, usize)> {
    let name = path.display();
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    let array =
        NpyFile::new(BufReader::new(file)).with_context(|| format!("{name} is not a .npy file"))?;
    match *array.shape() {
        [_, width @ 1..=WIDEST] => Ok((array, width as usize)),
        ref shape => {
            bail!("{name} has shape {shape:?}; save a 2-D array with one row for each point")
        }
    }
}

pub(crate) fn width(path: &Path) -> Result<usize> {
    Ok(open(path)?.1)
}

/// The values, row after row, whichever order the file has them in.
pub(crate) fn read(path: &Path) -> Result<Vec<f64>> {
    let ((array, width), name) = (open(path)?, path.display());
    let (order, kind) = (array.order(), array.dtype().descr());
    let Ok(data) = array.data::<f64>() else {
        bail!("{name} holds {kind}, not 64-bit floats; convert it with .astype('float64')");
    };
    let mut values = Vec::new();
    for value in data {
        values.push(
            value.with_context(|| {
                format!("{name} is shorter than its header says; save it again")
            })?,
        );
    }
    if order == Order::Fortran {
        let rows = values.len() / width;
        values =
            (0..values.len()).map(|index| values[index % width * rows + index / width]).collect();
    }
    if let Some(index) = values.iter().position(|value| value.is_nan()) {
        bail!(
            "{name} holds NaN at [{}, {}]; drop that row, or make it an infinity",
            index / width,
            index % width
        );
    }
    Ok(values)
}
