//! `skyline watch`: every change as it happens.

use std::io::{self, Write};

use clap::Args;
use skyline_core::{Change, Tick};

use super::{Job, output};
use crate::Failure;
use crate::input::time::Style;

const EXAMPLES: &str = "\
Output columns, before the row's own:
  _at      the number of rows accepted so far or, with --time, the time
  _diff    1 if the row enters the skyline, -1 if it leaves
  _reason  arrived, promoted, expired or dominated
  _row     the row's arrival number, from 1

Examples:
  The best flights of the last three days:
    skyline watch flights.csv --min delay,air_time --window 3d --time ts --missing skip
  The best standing offers in a growing log:
    tail -n +1 -f offers.csv | skyline watch --min price --max size --time ts --until expires";

/// Print every change of the skyline as it happens
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Watch {
    #[command(flatten)]
    job: Job,
}

impl Watch {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (mut skyline, mut input) = self.job.start::<Box<[u8]>>()?;
        let timed = skyline.skyline().window().is_timed();
        let mut out = output();
        let header = [b"_at,_diff,_reason,_row,", input.header(), b"\n"].concat();
        out.write_all(&header).map_err(Failure::writing)?;

        while let Some(row) = input.next_row(&mut || out.flush().map_err(Failure::writing))? {
            let changes =
                skyline.push(row.row(), row.text.into()).map_err(|error| row.refused(error))?;
            // Where the clock counts rows, every change comes at the time of the latest.
            let fixed_time = row.time.filter(|_| !timed);
            for (change, text) in changes {
                let at = (fixed_time.unwrap_or(change.at()), input.time_style());
                write_change(&mut out, at, change, text).map_err(Failure::writing)?;
            }
        }
        out.flush().map_err(Failure::writing)?;
        input.report_skipped();
        Ok(())
    }
}

fn write_change(
    out: &mut impl Write,
    at: (Tick, Option<Style>),
    change: Change,
    text: &[u8],
) -> io::Result<()> {
    match at {
        (time, Some(style)) => style.write(out, time)?,
        (rows, None) => write!(out, "{rows}")?,
    }
    write!(out, ",{},{},{},", change.diff(), change.reason(), change.row())?;
    out.write_all(text)?;
    out.write_all(b"\n")
}
