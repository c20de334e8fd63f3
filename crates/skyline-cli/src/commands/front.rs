//! `skyline front`: the skyline when the input ends.

use std::collections::HashSet;
use std::io::Write;

use clap::Args;

use super::{Job, output};
use crate::{Failure, InputRow};

const EXAMPLES: &str = "\
Examples:
  The hotels that no other beats on both price and stars:
    skyline front hotels.csv --min price --max stars
  Window and aisle seats both beat middle ones, but not each other:
    skyline front seats.csv --min price --prefer seat=window,middle --prefer seat=aisle,middle
  The buyers for whom a car at 9000 with 60000 km is among the nearest to their wishes:
    skyline front wishes.csv --reverse price=9000,km=60000
  The best flights of each route, among those of the file's last week:
    skyline front flights.csv --min delay,air_time --by route --window 7d --time ts";

/// Print the skyline when the input ends: the header, then its rows in input order
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Front {
    /// Of rows that are equal in every query and group column, print only the first
    #[arg(long)]
    distinct: bool,

    #[command(flatten)]
    job: Job,
}

/// A record's text and then, for `--distinct`, what makes it equal to others.
struct Kept {
    bytes: Vec<u8>,
    text_length: usize,
}

impl Front {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (mut skyline, mut input) = self.job.start()?;
        while let Some(row) = input.next_row(&mut || Ok(()))? {
            if let Err(error) = skyline.push(row.row(), self.keep(&row)) {
                return Err(row.refused(error));
            }
        }
        input.report_skipped();

        let mut seen = HashSet::new();
        let members =
            skyline.members().into_iter().map(|kept| kept.bytes.split_at(kept.text_length));
        let rows = members.filter(|&(_, identity)| !self.distinct || seen.insert(identity));
        let mut out = output();
        for text in [input.header()].into_iter().chain(rows.map(|(text, _)| text)) {
            out.write_all(text).and_then(|()| out.write_all(b"\n")).map_err(Failure::writing)?;
        }
        out.flush().map_err(Failure::writing)
    }

    fn keep(&self, row: &InputRow<'_>) -> Kept {
        let mut bytes = row.text.to_vec();
        if self.distinct {
            // Adding zero turns -0.0 into 0.0.
            bytes.extend(row.values.iter().flat_map(|value| (value + 0.0).to_le_bytes()));
            bytes.extend(row.group);
        }
        Kept { bytes, text_length: row.text.len() }
    }
}
