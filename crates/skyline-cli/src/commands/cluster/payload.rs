//! What travels with a row to process 0, which may never have seen the row's shard.

use skyline_table::{Notation, Record, Style};

#[derive(Debug)]
pub(super) struct Payload {
    pub(super) time_style: Option<Style>,
    pub(super) notation: Notation,
    pub(super) partition: Vec<String>,
    pub(super) record: Record,
}

impl Payload {
    pub(super) fn write(self, out: &mut Vec<u8>) {
        let head =
            (self.time_style, self.notation, self.partition, self.record.doubt.map(|it| *it));
        *out = postcard::to_extend(&head, std::mem::take(out)).expect("a vector has room");
        out.extend_from_slice(&self.record.bytes);
    }

    pub(super) fn read(bytes: &[u8]) -> Self {
        let ((time_style, notation, partition, doubt), record) =
            postcard::take_from_bytes(bytes).unwrap_or_default();
        Self { time_style, notation, partition, record: Record { doubt, ..Record::new(0, record) } }
    }
}
