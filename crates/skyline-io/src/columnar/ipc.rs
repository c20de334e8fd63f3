//! Arrow IPC, as a file or as a stream. One record batch is in memory at a time.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::SchemaRef;
use skyline_table::BoxError;

use super::block::{BLOCK_ROWS, Block, Rest};
use super::paths::Path;
use crate::ahead::Task;
use crate::error::Error;
use crate::feed::Blocks;
use crate::origin::Origin;
use crate::reading::Pipe;

pub(super) struct Ipc {
    origin: Origin,
    pub(super) schema: SchemaRef,
    next: Box<dyn FnMut() -> Result<Option<RecordBatch>, BoxError> + Send>,
}

impl Ipc {
    pub(super) fn of_file(file: File, origin: Origin) -> Result<Self, Error> {
        let mut reader = origin.read(|| Ok(FileReader::try_new_buffered(file, None)?))?;
        Ok(Self {
            origin,
            schema: reader.schema(),
            next: Box::new(move || Ok(reader.next().transpose()?)),
        })
    }

    /// Opens an IPC stream. If `may_go_on`, as for a pipe or a file that may grow, the stream may
    /// stop after any whole batch. Otherwise it must have its end marker.
    pub(super) fn of_stream(bytes: Pipe, origin: Origin, may_go_on: bool) -> Result<Self, Error> {
        let bytes = origin.read(|| with_our_byte_order(bytes))?;
        let bytes = Watched { bytes: BufReader::new(bytes), count: 0, has_ended: false };
        let mut reader = origin.read(|| Ok(StreamReader::try_new(bytes, None)?))?;
        let schema = reader.schema();
        let next = move || {
            let before = reader.get_ref().count;
            let batch = reader.next().transpose()?;
            let Watched { count, has_ended, .. } = *reader.get_ref();
            if has_ended && (count > before || !may_go_on) {
                return Err("the stream stops before its end marker".into());
            } else if batch.is_none() && !has_ended && reader.get_mut().read(&mut [0])? > 0 {
                return Err("more follows the stream's end; save one table in each file".into());
            }
            Ok(batch)
        };
        Ok(Self { origin, schema, next: Box::new(next) })
    }

    pub(super) fn blocks(mut self, queried: Arc<[Path]>) -> Blocks<Block> {
        let (mut left, mut rows_read, mut has_failed) = (None::<(RecordBatch, usize)>, 0, false);
        Box::new(std::iter::from_fn(move || {
            let (batch, row_size) = match left.take() {
                Some(left) => left,
                None if has_failed => return None,
                None => match self.origin.read(&mut self.next).transpose()? {
                    Ok(batch) => (batch.clone(), row_size(&batch)),
                    Err(error) => {
                        has_failed = true;
                        return Some(Box::new(|| Err(error)) as Task<_>);
                    }
                },
            };
            let (rows, first_row) = (batch.num_rows().min(BLOCK_ROWS), rows_read);
            rows_read += rows as u64;
            left = (rows < batch.num_rows())
                .then(|| (batch.slice(rows, batch.num_rows() - rows), row_size));
            let (origin, queried) = (self.origin.clone(), queried.clone());
            let block = move || {
                Block::new(&batch.slice(0, rows), queried, Rest::None, first_row, rows * row_size)
            };
            Some(Box::new(move || origin.read(|| Ok(block()))))
        }))
    }
}

/// Refuses a stream whose byte order is not this machine's. The Arrow library checks that only for a
/// file, and would misread every number of a stream.
fn with_our_byte_order(mut bytes: Pipe) -> Result<Pipe, BoxError> {
    // A stream starts with a marker, the length of its schema's message, and that message.
    let mut start = vec![0; 8];
    bytes.read_exact(&mut start)?;
    let length = u32::from_le_bytes(start[4..].try_into()?);
    bytes.by_ref().take(length.into()).read_to_end(&mut start)?;
    let schema = arrow_ipc::root_as_message(&start[8..]).ok().and_then(|it| it.header_as_schema());
    if schema.is_some_and(|schema| !schema.endianness().equals_to_target_endianness()) {
        return Err("its byte order is not this machine's".into());
    }
    Ok(Box::new(Cursor::new(start).chain(bytes)))
}

/// The mean bytes in a row, from the lengths of the buffers. A batch's columns share one
/// allocation, so summing their capacities would count it many times.
fn row_size(batch: &RecordBatch) -> usize {
    fn size(data: &arrow_data::ArrayData) -> usize {
        let own: usize = data.buffers().iter().map(|buffer| buffer.len()).sum();
        own + data.child_data().iter().map(size).sum::<usize>()
    }
    let bytes: usize = batch.columns().iter().map(|array| size(&array.to_data())).sum();
    bytes.div_ceil(batch.num_rows().max(1))
}

/// A reader that counts bytes and notes the end of input, to detect a truncated stream. The Arrow
/// library treats a stream that stops between messages, or just inside one, as complete.
struct Watched {
    bytes: BufReader<Pipe>,
    count: usize,
    has_ended: bool,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        (self.count, self.has_ended) = (self.count + count, count == 0 && !buffer.is_empty());
        Ok(count)
    }
}
