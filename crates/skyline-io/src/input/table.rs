//! One file or pipe, whatever its format.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Instant, SystemTime};

use skyline_table::{Header, Intake, Query};

use crate::columnar::{ColumnReader, Completion};
use crate::error::Error;
use crate::feed::Taken;
use crate::folder;
use crate::layout::{Columns, Layout};
use crate::notice::Notice;
use crate::reading::Reading;
use crate::shape::Shape;
use crate::source::{Content, Progress, Source};
use crate::text::{POLL, ROTATION, TextReader};

pub(crate) struct Table {
    pub(crate) reader: Reader,
    pub(crate) is_file: bool,
    progress: Progress,
    /// The columns that the file's folders give, where it has none of that name, with their values.
    pub(super) partition: Vec<(String, String)>,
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
    /// Reads up to the first record. A file that is followed is waited for until it has a whole line.
    pub(super) fn open(
        path: &Path,
        query: &Query,
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let is_pipe = path == "-" || path.metadata().is_ok_and(|about| !about.is_file());
        if let Some(heading) = reading.heading.as_ref().filter(|_| !is_pipe) {
            if heading.is_provisional
                && !heading.header_text.is_empty()
                && let Ok(table) = Self::open_now(path, query, reading, notices)
            {
                return Ok(table);
            }
            let reader = TextReader::of_heading(path.display().to_string(), heading, reading);
            let (reader, (progress, partition)) = (Reader::Text(reader.into()), Default::default());
            return Ok(Self { reader, is_file: true, progress, partition });
        } else if !reading.follows {
            return Self::open_now(path, query, reading, notices);
        } else if is_pipe {
            return Err(Error::Unfollowable { what: "a pipe, which is read to its end anyway" });
        }
        let (mut last_seen, mut awaited_since) = (Instant::now(), None);
        loop {
            let now = SystemTime::now();
            match Self::open_now(path, query, reading, notices) {
                Err(Error::Empty { .. }) => last_seen = Instant::now(),
                Err(Error::Open { .. }) if !path.exists() && last_seen.elapsed() < ROTATION => {}
                Ok(mut table) => {
                    if let Reader::Text(reader) = &mut table.reader {
                        reader.awaited_since = awaited_since;
                    }
                    return Ok(table);
                }
                failed => return failed,
            }
            awaited_since.get_or_insert(now);
            sleep(POLL);
        }
    }

    fn open_now(
        path: &Path,
        query: &Query,
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let source = Source::open(path, reading)?;
        if reading.follows && (source.is_compressed || source.sheet.is_some() || is_typed(&source))
        {
            return Err(Error::Unfollowable { what: "a file that is not plain CSV or JSON Lines" });
        }
        let (is_file, progress) = (source.is_file, source.progress.clone());
        let mut partition =
            if reading.is_partition { folder::columns_of(path) } else { Vec::new() };
        let supplied = Header::new(partition.iter().map(|(name, _)| name.clone()).collect());
        let names = (query, &supplied);
        let reader = match is_typed(&source) {
            true => Reader::Columns(Box::new(ColumnReader::open(source, reading)?)),
            false => Reader::Text(TextReader::open(source, names, reading, notices)?.into()),
        };
        let table = Self { reader, is_file, progress, partition: Vec::new() };
        partition.retain(|(name, _)| table.layout().header.matches(name).is_empty());
        Ok(Self { partition, ..table })
    }

    /// The layout of the records themselves, without the partition's columns.
    pub(crate) fn layout(&self) -> &Layout {
        match &self.reader {
            Reader::Text(reader) => &reader.layout,
            Reader::Columns(reader) => &reader.layout,
        }
    }

    /// All the names that a query may use.
    pub(super) fn queryable(&self) -> Header {
        let own = match &self.reader {
            Reader::Text(reader) => reader.layout.names(),
            Reader::Columns(reader) => reader.paths.header.names(),
        };
        Header::new(
            own.iter().chain(self.partition.iter().map(|(name, _)| name)).cloned().collect(),
        )
    }

    /// The shape of a typed table's column, or of a field of one of its structs.
    pub(crate) fn shape_of(&self, name: &str) -> Option<Shape> {
        let Reader::Columns(reader) = &self.reader else { return None };
        Shape::of(&reader.paths.fields[reader.paths.header.position(name).ok()?].1)
    }

    pub(crate) fn text(&self) -> Option<&TextReader> {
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
    pub(super) fn begin(
        &mut self,
        intake: &mut Intake,
        path: &Path,
    ) -> Result<Option<Completion>, Error> {
        let header = self.queryable();
        let notation = match &self.reader {
            Reader::Text(reader) => reader.notation(),
            Reader::Columns(reader) => reader.reading.dialect.notation(),
        };
        let (mut positions, mut constants) = (intake.begin(&header, notation)?, Vec::new());
        let own = header.names().len() - self.partition.len();
        let roles = intake.query().names().map(|(_, role)| role);
        for (column, (position, role)) in positions.iter_mut().zip(roles).enumerate() {
            if *position >= own {
                let (_, value) = &self.partition[std::mem::take(position) - own];
                constants.push((column, folder::column_of(value, role)));
            }
        }
        let columns = Columns { positions, constants: constants.into() };
        match &mut self.reader {
            Reader::Text(reader) => reader.begin(columns, intake.query(), path).map(|()| None),
            Reader::Columns(reader) => reader.begin(columns, intake).map(|()| reader.completion()),
        }
    }

    /// Goes on from the table before this one.
    pub(super) fn follow(&mut self, earlier: &Self) {
        if let (Reader::Text(reader), Some(earlier)) = (&mut self.reader, earlier.text()) {
            reader.follow(earlier);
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
        let path = reader.file_of_log().map_or(path, |(path, _)| path);
        match Self::open(path, intake.query(), &reading.once(), &mut Vec::new())
            .map(|table| table.reader)
        {
            Ok(Reader::Text(second)) => reader.look_ahead(*second, intake),
            _ => false,
        }
    }

    pub(super) fn progress(&self) -> u64 {
        let of_log = self.text().and_then(TextReader::file_of_log);
        of_log.map_or_else(|| self.progress.load(Ordering::Relaxed), |(_, progress)| progress)
    }
}
