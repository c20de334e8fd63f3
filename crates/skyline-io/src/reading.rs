//! How files are to be read.

use std::fs::File;
use std::io::{self, Read};

use encoding_rs::Encoding;
use skyline_core::Tick;
use skyline_table::{DateOrder, Mark};

/// The bytes of a pipe.
pub type Pipe = Box<dyn Read + Send>;

/// How text is written. What is not set here is detected.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dialect {
    /// The byte between fields. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Mark>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// The encoding.
    pub encoding: Option<&'static Encoding>,
    /// A line that starts with this byte is a comment. It is never detected.
    pub comment: Option<u8>,
    /// Whether delimited text starts with a row. Its columns are then called 1, 2 and so on, and
    /// comments start with `#` unless another byte is given.
    pub no_header: bool,
}

/// The settings of an [`Input`](crate::Input).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// How text is written.
    pub dialect: Dialect,
    /// How many threads parse a file, the caller's among them. A pipe is never read ahead, so the
    /// caller's thread parses it alone. No batch depends on this number.
    pub threads: usize,
    /// Whether a [`Checkpoint`](crate::Checkpoint) will follow it. It then keeps a checksum of what
    /// it has read. At the end, rows that wait for late ones keep waiting for the next run, and so
    /// does a file's last line if that has no end.
    pub resumable: bool,
    /// Whether the columns of a Parquet file that the query does not name are left unread until
    /// [`Input::complete`](crate::Input::complete). No record can be printed before that.
    pub defers_columns: bool,
    /// As [`Intake::measure_from_zero`](skyline_table::Intake::measure_from_zero).
    pub measures_from_zero: bool,
    /// Reads a named pipe or, given none, standard input. Set it to make waits interruptible.
    pub open_pipe: Option<fn(Option<File>) -> io::Result<Pipe>>,
    /// Tells the time, in nanoseconds since 1970. While a pipe is silent, ten batches a second
    /// [advance](skyline_table::Intake::advance) to it. A file is never silent.
    pub clock: Option<fn() -> Tick>,
}
