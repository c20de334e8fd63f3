//! One file or pipe, whatever its format.

use std::path::Path;
use std::sync::atomic::Ordering;

use skyline_table::{Header, Intake, Query};

use crate::columnar::{ColumnReader, Completion};
use crate::error::Error;
use crate::feed::Taken;
use crate::layout::Layout;
use crate::notice::Notice;
use crate::reading::Reading;
use crate::source::{Content, Progress, Source};
use crate::text::TextReader;

pub(crate) struct Table {
    pub(crate) reader: Reader,
    pub(crate) is_file: bool,
    progress: Progress,
}

pub(crate) enum Reader {
    Text(Box<TextReader>),
    Columns(Box<ColumnReader>),
}

fn is_typed(source: &Source) -> bool {
    !matches!(source.content, Content::Text | Content::Gzip | Content::Zstd)
}

/// The columns of a Parquet, Arrow or `.npy` file. Text gives `None`, since it takes a query to
/// tell its header from a title.
///
/// # Errors
/// The file cannot be read.
pub fn column_names(path: &Path) -> Result<Option<Vec<String>>, Error> {
    let (reading, source) = (Reading::default(), Source::open(path, &Reading::default())?);
    let reader = is_typed(&source).then(|| ColumnReader::open(source, &reading)).transpose()?;
    Ok(reader.map(|reader| reader.layout.names().into()))
}

impl Table {
    pub(super) fn open(
        path: &Path,
        query: &Query,
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let source = Source::open(path, reading)?;
        let (is_file, progress) = (source.is_file, source.progress.clone());
        let reader = match is_typed(&source) {
            true => Reader::Columns(Box::new(ColumnReader::open(source, reading)?)),
            false => Reader::Text(Box::new(TextReader::open(source, query, reading, notices)?)),
        };
        Ok(Self { reader, is_file, progress })
    }

    pub(crate) fn layout(&self) -> &Layout {
        match &self.reader {
            Reader::Text(reader) => &reader.layout,
            Reader::Columns(reader) => &reader.layout,
        }
    }

    /// All the names that a query may use.
    pub(super) fn queryable(&self) -> &Header {
        match &self.reader {
            Reader::Text(reader) => &reader.layout.header,
            Reader::Columns(reader) => &reader.paths.header,
        }
    }

    pub(super) fn text(&self) -> Option<&TextReader> {
        if let Reader::Text(reader) = &self.reader { Some(reader) } else { None }
    }

    /// As [`Feed::is_silent`](crate::feed::Feed::is_silent).
    pub(super) fn is_silent(&mut self, intake: &Intake) -> bool {
        match &mut self.reader {
            Reader::Text(reader) => reader.is_silent(intake),
            Reader::Columns(reader) => reader.is_silent(),
        }
    }

    /// Finds the query's columns. If other columns are deferred, returns the function that
    /// completes the partial records.
    pub(super) fn begin(&mut self, intake: &mut Intake) -> Result<Option<Completion>, Error> {
        match &mut self.reader {
            Reader::Text(reader) => reader.begin(intake).map(|()| None),
            Reader::Columns(reader) => reader.begin(intake).map(|()| reader.completion()),
        }
    }

    /// Takes at most `most` records. `None` at the end.
    pub(super) fn take(
        &mut self,
        intake: &mut Intake,
        most: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Taken>, Error> {
        match &mut self.reader {
            Reader::Text(reader) => reader.take(intake, most, notices),
            Reader::Columns(reader) => reader.take(intake, most),
        }
    }

    /// Searches a text file for an unambiguous number or date, and returns whether that settled
    /// more of the notation. Always false for a pipe or a typed file.
    pub(super) fn look_ahead(&self, path: &Path, reading: &Reading, intake: &mut Intake) -> bool {
        let (Reader::Text(reader), true) = (&self.reader, self.is_file) else { return false };
        match Self::open(path, intake.query(), reading, &mut Vec::new()).map(|table| table.reader) {
            Ok(Reader::Text(second)) => reader.look_ahead(*second, intake),
            _ => false,
        }
    }

    pub(super) fn progress(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }
}
