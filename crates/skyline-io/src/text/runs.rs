//! An optimiser's runs: in a file with no header, the stretches of rows between blank or comment
//! lines.

use std::io::Write;

use super::block::Block;
use super::csv::Fields;

/// The column that numbers the runs from 1. A table has it only if the query names it.
pub(super) const RUN_COLUMN: &str = "_run";

/// Numbers the runs of blocks that come in order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Runs {
    /// The number of the latest row's run.
    pub(super) latest: u64,
    /// Whether the next row starts a run.
    is_between: bool,
}

impl Runs {
    /// For a table whose first run comes after `earlier` runs.
    pub(super) fn after(earlier: u64) -> Self {
        Self { latest: earlier, is_between: true }
    }

    /// Passes over a block, and returns the records that start a run.
    pub(super) fn starts(&mut self, block: &Block) -> Vec<usize> {
        let mut starts = Vec::from_iter(self.is_between.then_some(0));
        starts.extend(&block.gaps);
        starts.dedup();
        self.is_between = starts.pop_if(|last| *last == block.records.len()).is_some();
        self.latest += starts.len() as u64;
        starts
    }

    /// Adds its run to each record of a block, as a field after the table's own `width` fields, and
    /// as the field of these columns of the query.
    pub(super) fn number(
        &mut self,
        block: &mut Block,
        delimiter: u8,
        width: usize,
        columns: &[usize],
    ) {
        let (earlier, starts, mut fields) = (self.latest, self.starts(block), Fields::default());
        for record in 0..block.records.len() {
            let run =
                (earlier + starts.partition_point(|&start| start <= record) as u64).to_string();
            let own = block.records[record].text.of(&block.bytes);
            let end = own.iter().rposition(|&byte| byte != delimiter && byte != b' ');
            let mut text = own[..end.map_or(0, |last| last + 1)].to_vec();
            let count = fields.split(&text, delimiter).map_or(width, |()| fields.len());
            (count..width).for_each(|_| text.extend([delimiter, b'"', b'"']));
            write!(text, "{}{run}", char::from(delimiter)).expect("a vector has room");
            block.records[record].text = block.append(&text);
            let field = block.append_field(run.as_bytes(), false);
            columns.iter().for_each(|column| block.fields[record * block.width + column] = field);
        }
    }
}
