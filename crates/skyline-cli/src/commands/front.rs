//! `skyline front`: the skyline when the input ends.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;

use super::job::Job;
use crate::input::Access;
use crate::output::{Plot, Printer, Sink};
use crate::{Failure, InputRow};

const EXAMPLES: &str = "\
Examples:
  The hotels that no other beats on both price and stars, with a picture:
    skyline front hotels.csv --min price --max stars --plot hotels.svg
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

    /// Also draw it as SVG: a scatter for two columns, parallel coordinates for more
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    job: Job,
}

/// A record's text and then, if they are needed, its values and its group.
struct Kept {
    bytes: Vec<u8>,
    text_length: usize,
}

impl Kept {
    fn new(row: &InputRow<'_>, with_values: bool) -> Self {
        let mut bytes = row.text.to_vec();
        if with_values {
            // Adding zero turns -0.0 into 0.0.
            bytes.extend(row.values.iter().flat_map(|value| (value + 0.0).to_le_bytes()));
            bytes.extend(row.group);
        }
        Self { bytes, text_length: row.text.len() }
    }

    /// What makes it equal to others.
    fn identity(&self) -> &[u8] {
        &self.bytes[self.text_length..]
    }

    fn group_and_values(&self, width: usize) -> (&[u8], Vec<f64>) {
        let (values, group) = self.identity().split_at(8 * width);
        (group, values.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
    }
}

impl Front {
    pub(super) fn run(self) -> Result<(), Failure> {
        let query = self.job.query(&[("--plot", self.plot.as_deref())])?;
        let (mut skyline, mut stats) = self.job.start(&query)?;
        let mut input = self.job.open(&query, Access { progress: true, resumable: false })?;
        let mut plot = self.plot.as_ref().map(|_| Plot::default());
        while let Some(row) = input.next_row(&mut || Ok(()))? {
            let kept = Kept::new(&row, self.distinct || plot.is_some());
            let changes = skyline.push(row.row(), kept).map_err(|error| row.refused(error))?.len();
            stats.note(changes, skyline.skyline());
            plot.iter_mut().for_each(|plot| plot.note(&row, skyline.skyline()));
        }

        let (mut members, mut seen) = (skyline.members(), HashSet::new());
        members.retain(|kept| !self.distinct || seen.insert(kept.identity()));
        if let Some((plot, path)) = plot.zip(self.plot.as_ref()) {
            let front: Vec<_> =
                members.iter().map(|kept| kept.group_and_values(query.relation.width())).collect();
            let svg = plot.draw(&query, input.numbers(), skyline.skyline(), &front);
            std::fs::write(path, svg).map_err(|error| Failure::cannot_write(path, error))?;
        }
        // Only now is an earlier output replaced, so bad data does not cost it.
        let sink = Sink::create(self.job.output.file.as_deref())?;
        let mut printer = Printer::new(sink, self.job.output.format, input.layout(), false)?;
        self.job.report(input, &stats, skyline.skyline());
        members.iter().try_for_each(|kept| printer.row(&kept.bytes[..kept.text_length]))?;
        printer.flush()
    }
}
