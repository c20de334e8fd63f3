//! A workload's rows as CSV, and the answer that the program must print for them.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use skyline_core::{SkylineOf, Window};
use skyline_engine::Engine;

use crate::checksum::Checksum;
use crate::data::Data;
use crate::workload::Workload;

pub(super) fn columns(workload: &Workload) -> Vec<String> {
    (1..=workload.relation.width()).map(|column| format!("a{column}")).collect()
}

/// Writes the rows as CSV, round-robin over `outputs`. With several outputs, each row also gets its
/// number as a time, in a column `t`.
pub(super) fn write_csv(outputs: Vec<impl Write>, workload: &Workload, data: &Data) -> Result<()> {
    let (columns, is_timed, mut number) = (columns(workload), outputs.len() > 1, 0);
    let mut outputs: Vec<_> = outputs.into_iter().map(BufWriter::new).collect();
    let (last_name, last_field) = match workload.padding {
        0 => ("", String::new()),
        bytes => (",padding", format!(",{}", "x".repeat(bytes))),
    };
    for out in &mut outputs {
        writeln!(out, "{}{}{last_name}", if is_timed { "t," } else { "" }, columns.join(","))?;
    }
    data.feed(|part| {
        for row in part.values.chunks(columns.len()) {
            let turn = number % outputs.len();
            let out = &mut outputs[turn];
            if is_timed {
                write!(out, "{number},")?;
            }
            for (index, value) in row.iter().enumerate() {
                write!(out, "{}{value}", if index == 0 { "" } else { "," })?;
            }
            writeln!(out, "{last_field}")?;
            number += 1;
        }
        Ok(())
    })?;
    Ok(outputs.iter_mut().try_for_each(Write::flush)?)
}

fn digest(values: impl IntoIterator<Item = f64>) -> u64 {
    let mut checksum = Checksum::default();
    values.into_iter().for_each(|value| checksum.add(value.to_bits()));
    checksum.0
}

/// The checksum of the library's answer: all its changes if there is a window, and otherwise its
/// final skyline.
pub(super) fn expected(workload: &Workload, data: &Data) -> Result<u64> {
    let (relation, window) = (workload.relation.clone(), workload.window);
    let (width, mut checksum) = (relation.width(), Checksum::default());
    let mut skyline = SkylineOf::new(Engine::new(), relation, window)?;
    data.feed(|part| {
        let digests = part.values.chunks(width).map(|row| digest(row.iter().copied()));
        for (change, &row) in skyline.push_batch(part.batch(), digests)? {
            if window != Window::Unbounded {
                checksum.add(digest([
                    change.at() as f64,
                    change.diff() as f64,
                    change.row() as f64,
                ]));
                checksum.add(row);
            }
        }
        Ok(())
    })?;
    if window == Window::Unbounded {
        skyline.members().into_iter().for_each(|&row| checksum.add(row));
    }
    Ok(checksum.0)
}

/// The checksum of the program's output, which equals that from `expected` if the output is right.
pub(super) fn printed(workload: &Workload, output: &str) -> Result<u64> {
    let mut checksum = Checksum::default();
    for line in output.lines().skip(1) {
        let mut fields = line.split(',');
        let mut number_after = |skipped: usize| {
            let number = fields.nth(skipped).and_then(|field| field.parse::<f64>().ok());
            number.with_context(|| format!("the program printed a bad line: {line:.80}"))
        };
        if workload.window != Window::Unbounded {
            checksum.add(digest([number_after(0)?, number_after(0)?, number_after(1)?]));
        }
        let values = (0..workload.relation.width()).map(|_| number_after(0));
        checksum.add(digest(values.collect::<Result<Vec<_>>>()?));
    }
    Ok(checksum.0)
}
