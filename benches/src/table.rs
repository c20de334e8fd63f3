//! The results as text.

use crate::columns::{self, Column};
use crate::outcome::{Outcome, by_workload};

pub(crate) fn render(columns: &[Column], outcomes: &[Outcome]) -> String {
    let columns = columns::in_use(columns, outcomes);
    let titles = columns.iter().map(|column| column.title.clone());
    let header: Vec<String> =
        [String::new()].into_iter().chain(titles).chain([String::new()]).collect();

    let mut widths: Vec<usize> = header.iter().map(String::len).collect();
    for outcome in outcomes {
        for (width, cell) in widths.iter_mut().zip(columns::cells(&columns, outcome)) {
            *width = cell.len().max(*width);
        }
    }
    let line = |cells: &[String]| {
        let padded = cells.iter().zip(&widths).enumerate().map(|(index, (cell, &width))| {
            if index == 0 || index == cells.len() - 1 {
                format!("  {cell:width$}")
            } else {
                format!("  {cell:>width$}")
            }
        });
        format!("{}\n", padded.collect::<String>().trim_end())
    };

    let mut text = String::new();
    for rivals in by_workload(outcomes) {
        text += &format!("\n{}\n{}", rivals[0].job.workload, line(&header));
        text.extend(rivals.iter().map(|outcome| line(&columns::cells(&columns, outcome))));
    }
    text
}
