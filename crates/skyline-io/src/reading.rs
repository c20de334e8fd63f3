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
    /// Whether delimited text has no header line. Its columns are then called 1, 2 and so on, and
    /// comments start with `#` unless another byte is given.
    pub no_header: bool,
}

/// The settings of an [`Input`](crate::Input).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// How text is written.
    pub dialect: Dialect,
    /// How many threads parse a file, including the caller's. Text or an Arrow stream from a pipe
    /// is always parsed by one thread. No batch depends on this number.
    pub threads: usize,
    /// Whether the input will be saved in a [`Checkpoint`](crate::Checkpoint). The input then keeps
    /// a checksum of what it has read. At the end, rows held back for late rows wait for the next
    /// run, and so does a file's last line if it is unterminated.
    pub resumable: bool,
    /// Whether the columns of a Parquet file that the query does not name are left unread until
    /// [`Input::complete`](crate::Input::complete). No record can be printed before that.
    pub defers_columns: bool,
    /// As [`Intake::measure_from_zero`](skyline_table::Intake::measure_from_zero).
    pub measures_from_zero: bool,
    /// Makes the reader for a named pipe or, given `None`, for standard input. Set it to make waits
    /// interruptible.
    pub open_pipe: Option<fn(Option<File>) -> io::Result<Pipe>>,
    /// Returns the current time, in nanoseconds since 1970. While a pipe is silent, the input
    /// yields ten batches a second that [advance](skyline_table::Intake::advance) to that time. A
    /// file is never silent.
    pub clock: Option<fn() -> Tick>,
}
