//! How files are to be read.

use std::fs::File;
use std::io::{self, Read};
use std::str::FromStr;

use encoding_rs::Encoding;
use skyline_core::Tick;
use skyline_table::{DateOrder, Mark, Notation};

/// The bytes of a pipe.
pub type Pipe = Box<dyn Read + Send>;

/// What starts a comment line. It parses from one to three punctuation marks, such as `#` or `//`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommentMark {
    bytes: [u8; 3],
    length: u8,
}

impl CommentMark {
    pub(crate) const HASH: Self = Self { bytes: [b'#', 0, 0], length: 1 };

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl FromStr for CommentMark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_mark = |byte: u8| byte.is_ascii_punctuation() && byte != b'"';
        let mut bytes = [0; 3];
        if !(1..=bytes.len()).contains(&text.len()) || !text.bytes().all(is_mark) {
            return Err("give one to three punctuation marks other than a quote, such as # or //");
        }
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Ok(Self { bytes, length: text.len() as u8 })
    }
}

/// How text is written. A delimiter or a notation that is not set here is detected.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dialect {
    /// The byte between fields. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Mark>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// The encoding. By default it is UTF-8, or UTF-16 after a byte order mark.
    pub encoding: Option<&'static Encoding>,
    /// A line that starts with this mark is a comment.
    pub comment: Option<CommentMark>,
    /// Whether delimited text has no header line. Its columns are then called 1, 2 and so on, and
    /// comments start with `#` unless another mark is given.
    pub no_header: bool,
    /// The sheet of a workbook. It need not be named if no other holds data.
    pub sheet: Option<String>,
}

impl Dialect {
    pub(crate) fn notation(&self) -> Notation {
        Notation { decimal: self.decimal, date_order: self.date_order, doubts_points: false }
    }
}

/// The settings of an [`Input`](crate::Input).
#[derive(Clone, Debug, Default)]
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
    /// Whether nothing is answered before the input ends. A pipe's row may then wait for the rows
    /// after it, as a file's does, to show whether its time is a stray or its first mark a comment's.
    pub is_patient: bool,
    /// Whether a single file gets a column for each folder `key=value` in its path. Several files
    /// always do.
    pub is_partition: bool,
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
