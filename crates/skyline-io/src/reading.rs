//! How files are to be read.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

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
    pub(crate) fn comment_mark(&self) -> Option<CommentMark> {
        self.comment.or(self.no_header.then_some(CommentMark::HASH))
    }

    pub(crate) fn notation(&self) -> Notation {
        Notation { decimal: self.decimal, date_order: self.date_order, doubts_points: false }
    }
}

/// What a log's first file has before its rows. Later files need not repeat it.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    /// `None` for JSON Lines.
    pub(crate) delimiter: Option<u8>,
    pub(crate) names: Vec<String>,
    /// The header's line, or nothing if there is none.
    pub(crate) header_text: Vec<u8>,
    /// All the text before the first row: any titles, and the header.
    pub(crate) preamble: Vec<u8>,
    /// The encoding, if it is not UTF-8.
    pub(crate) transcoded: Option<&'static Encoding>,
    /// Whether no row has been read under it, so that the log may still get another.
    pub(crate) is_provisional: bool,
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
    /// Whether to wait for more at the end of a file of text, and to go on when it is rotated. While
    /// it has nothing more, the input yields some empty batches a second.
    pub follows: bool,
    /// Whether to go on, with a notice, where rows of a rotated file cannot be found.
    pub skips_gaps: bool,
    /// The files that the run writes. Whatever their names, they are not taken for rotated files.
    pub written: Vec<PathBuf>,
    /// The heading that a checkpoint has saved.
    pub(crate) heading: Option<Heading>,
    /// Whether a silent pipe yields ten empty batches a second, so that the caller can keep a schedule.
    pub reports_silence: bool,
    /// Whether the columns of a Parquet file that the query does not name are left unread until
    /// [`Input::complete`](crate::Input::complete). No record can be printed before that.
    pub defers_columns: bool,
    /// Whether nothing is answered before the input ends. A pipe's row may then wait for the rows
    /// after it, as a file's does, to show whether its time is a stray or its first mark a comment's.
    pub is_patient: bool,
    /// Whether a single file gets a column for each folder `key=value` in its path. Several files
    /// always do.
    pub is_partition: bool,
    /// Whether errors and warnings name the file even if it is the only one, as they must beside another input.
    pub names_file: bool,
    /// As [`Intake::measure_from_zero`](skyline_table::Intake::measure_from_zero).
    pub measures_from_zero: bool,
    /// Makes the reader for a named pipe or, given `None`, for standard input. Set it to make waits
    /// interruptible.
    pub open_pipe: Option<fn(Option<File>) -> io::Result<Pipe>>,
    /// Returns the current time, in nanoseconds since 1970. While a pipe or a file that is
    /// followed is silent, the input yields about ten batches a second that
    /// [advance](skyline_table::Intake::advance) to that time.
    pub clock: Option<fn() -> Tick>,
}

impl Reading {
    /// Whether a file of text is read as a log, through its rotations.
    pub(crate) fn is_of_log(&self) -> bool {
        self.resumable || self.follows
    }

    /// These settings, for a second look at a file as it is now.
    pub(crate) fn once(&self) -> Self {
        Self { resumable: false, follows: false, heading: None, ..self.clone() }
    }
}

/// The system's time, in nanoseconds since 1970.
pub fn system_clock() -> Tick {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.as_nanos().try_into().unwrap_or(Tick::MAX)
}
