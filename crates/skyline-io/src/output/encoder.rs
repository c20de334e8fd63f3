//! Writes Arrow batches as Parquet or Arrow IPC.

use std::io::{self, BufWriter};

use arrow_array::RecordBatch;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{ArrowError, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::destination::Output;
use super::format::Format;
use super::sink::Sink;

/// A Parquet row group ends when it takes this much memory.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(super) enum Encoder {
    Parquet(Box<ArrowWriter<Sink>>),
    ArrowFile(Box<FileWriter<BufWriter<Sink>>>),
    ArrowStream(Box<StreamWriter<BufWriter<Sink>>>),
}

/// Converts an Arrow error. An I/O error keeps its `ErrorKind`, so that callers can still recognise
/// a broken pipe.
pub(super) fn from_arrow(error: ArrowError) -> io::Error {
    match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    }
}

fn from_parquet(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}

impl Encoder {
    pub(super) fn new(sink: Sink, output: &Output, schema: &SchemaRef) -> io::Result<Self> {
        Ok(if output.format == Format::Parquet {
            let properties =
                WriterProperties::builder().set_compression(Compression::SNAPPY).build();
            let writer = ArrowWriter::try_new(sink, schema.clone(), Some(properties));
            Self::Parquet(Box::new(writer.map_err(from_parquet)?))
        } else if output.is_arrow_stream() {
            Self::ArrowStream(Box::new(
                StreamWriter::try_new_buffered(sink, schema).map_err(from_arrow)?,
            ))
        } else {
            Self::ArrowFile(Box::new(
                FileWriter::try_new_buffered(sink, schema).map_err(from_arrow)?,
            ))
        })
    }

    /// Writes a batch. An Arrow stream is flushed, so that its reader gets the batch at once.
    pub(super) fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        match self {
            Self::Parquet(writer) => {
                writer.write(batch).map_err(from_parquet)?;
                let is_full = writer.memory_size() > ROW_GROUP_BYTES;
                if is_full { writer.flush().map_err(from_parquet) } else { Ok(()) }
            }
            Self::ArrowFile(writer) => writer.write(batch).map_err(from_arrow),
            Self::ArrowStream(writer) => {
                writer.write(batch).and_then(|()| writer.flush()).map_err(from_arrow)
            }
        }
    }

    pub(super) fn finish(self) -> io::Result<()> {
        let mut sink = match self {
            Self::Parquet(writer) => writer.into_inner().map_err(from_parquet)?,
            Self::ArrowFile(writer) => writer.into_inner().map_err(from_arrow)?.into_inner()?,
            Self::ArrowStream(writer) => writer.into_inner().map_err(from_arrow)?.into_inner()?,
        };
        sink.finish()
    }
}
