//! What process 0 prints.

use skyline_cluster::{Member, ShardChange};
use skyline_flags::Failure;
use skyline_io::Printer;
use skyline_table::Event;

use super::payload::Payload;

#[derive(Debug)]
pub(super) struct Report(pub(super) Printer);

impl Report {
    /// Unpacks all the rows of one answer, so that none is printed if one of them is doubtful.
    fn unpack<'a>(
        &mut self,
        payloads: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Vec<Payload>, Failure> {
        let unpack = |bytes| {
            let mut payload = Payload::read(bytes);
            payload.record.check()?;
            payload.record.table = self.0.learn_shard(&payload.partition, payload.notation)?;
            Ok(payload)
        };
        payloads.map(unpack).collect()
    }

    pub(super) fn members(&mut self, members: &[Member]) -> Result<(), Failure> {
        let payloads = self.unpack(members.iter().map(Member::payload))?;
        Ok(payloads.iter().try_for_each(|payload| self.0.row(&payload.record))?)
    }

    pub(super) fn changes(&mut self, changes: &[ShardChange]) -> Result<(), Failure> {
        for (change, payload) in
            changes.iter().zip(self.unpack(changes.iter().map(ShardChange::payload))?)
        {
            let (at, reason, row) = (change.at(), change.reason(), change.row());
            self.0
                .change(&Event { at, style: payload.time_style, reason, row }, &payload.record)?;
        }
        Ok(self.0.flush()?)
    }

    /// Ends the output, unless the run `has_failed` before its first row.
    pub(super) fn finish(self, has_failed: bool) -> Result<(), Failure> {
        if has_failed && !self.0.has_printed() {
            self.0.abandon();
            return Ok(());
        }
        Ok(self.0.finish()?)
    }
}
