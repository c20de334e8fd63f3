//! What process 0 prints.

use skyline_cluster::{Member, ShardChange};
use skyline_flags::Failure;
use skyline_io::Printer;
use skyline_table::{Event, Mark};

use super::payload::Payload;

#[derive(Debug)]
pub(super) struct Report {
    printer: Printer,
    /// The decimal marks of the shards whose rows have been printed.
    marks: Vec<Mark>,
}

impl Report {
    pub(super) fn new(printer: Printer) -> Self {
        Self { printer, marks: Vec::new() }
    }

    fn unpack(&mut self, bytes: &[u8]) -> Payload {
        let payload = Payload::read(bytes);
        self.marks.extend(payload.decimal_mark.filter(|mark| !self.marks.contains(mark)));
        payload
    }

    pub(super) fn members(&mut self, members: &[Member]) -> Result<(), Failure> {
        for member in members {
            let record = self.unpack(member.payload()).record;
            self.printer.row(&record)?;
        }
        Ok(())
    }

    pub(super) fn changes(&mut self, changes: &[ShardChange]) -> Result<(), Failure> {
        for change in changes {
            let Payload { time_style: style, record, .. } = self.unpack(change.payload());
            let event =
                Event { at: change.at(), style, reason: change.reason(), row: change.row() };
            self.printer.change(&event, &record)?;
        }
        Ok(self.printer.flush()?)
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        Ok(self.printer.finish(self.marks.first().copied().filter(|_| self.marks.len() == 1))?)
    }
}
