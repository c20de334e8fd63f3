//! The *note*, which a run adds to the library's checkpoint: the run's settings, and its positions
//! in its input and output.
//!
//! This file converts to and from the wire types, and changes when the crate's own types do.

use std::path::PathBuf;

use encoding_rs::Encoding;
use skyline_core::RowId;
use skyline_table::{DateOrder, Doubt, Intake, Length, Lookalike, Mark, Place, Snapshots};

use super::v5::{Note, UsualOpening};
use super::{v1, v2, v4, v5};
use crate::error::Error;
use crate::input::{Input, Reader};
use crate::layout::Syntax;
use crate::output::{Compression, Format, Output};
use crate::prefix::Prefix;
use crate::reading::{Dialect, Heading};
use crate::text::{Bookmark, FirstRows, Opening, Saved, Trail};

fn dialect(input: &Input) -> v5::Dialect {
    let Dialect { delimiter, decimal, date_order, .. } = input.reading.dialect;
    v5::Dialect {
        delimiter,
        has_decimal_comma: decimal.map(|mark| mark == Mark::Comma),
        has_month_first: date_order.map(|order| order == DateOrder::Mdy),
    }
}

pub(super) fn syntax(input: &Input) -> v2::Syntax {
    match &input.table.layout().syntax {
        Syntax::Delimited(delimiter) => v2::Syntax::Text(v1::Syntax::Delimited(*delimiter)),
        Syntax::JsonLines => v2::Syntax::Text(v1::Syntax::JsonLines),
        Syntax::Typed(_, shapes) => {
            v2::Syntax::Typed(shapes.iter().map(ToString::to_string).collect())
        }
    }
}

impl From<Prefix> for v1::Prefix {
    fn from(Prefix { length, checksum }: Prefix) -> Self {
        Self { length, checksum }
    }
}

impl From<v1::Prefix> for Prefix {
    fn from(v1::Prefix { length, checksum }: v1::Prefix) -> Self {
        Self { length, checksum }
    }
}

fn every(snapshots: &Snapshots) -> v4::Every {
    match snapshots.every {
        Length::Rows(count) => v4::Every::Rows(count),
        Length::Nanoseconds(time) => v4::Every::Nanoseconds(time),
    }
}

impl From<Option<Opening>> for UsualOpening {
    fn from(opening: Option<Opening>) -> Self {
        match opening {
            None => Self::None,
            Some(Opening::Hash) => Self::Hash,
            Some(Opening::Slashes) => Self::Slashes,
            Some(Opening::Percent) => Self::Percent,
            Some(Opening::Total) => Self::Total,
        }
    }
}

impl UsualOpening {
    pub(super) fn of(input: &Input) -> Self {
        let known = input.table.text().and_then(|reader| reader.usual_opening.get());
        known.map_or(Self::Unknown, |&opening| opening.into())
    }

    fn known(self) -> Option<Option<Opening>> {
        Some(match self {
            Self::Unknown => return None,
            Self::None => None,
            Self::Hash => Some(Opening::Hash),
            Self::Slashes => Some(Opening::Slashes),
            Self::Percent => Some(Opening::Percent),
            Self::Total => Some(Opening::Total),
        })
    }

    pub(super) fn restore(self, input: &Input) {
        if let Some((reader, opening)) = input.table.text().zip(self.known()) {
            _ = reader.usual_opening.set(opening);
        }
    }
}

fn name_of(input: &Input) -> &[u8] {
    input.paths[0].file_name().unwrap_or_default().as_encoded_bytes()
}

impl v5::Log {
    fn of(input: &Input) -> Option<Self> {
        let reader = input.table.text()?;
        let ((heading, first_rows), Bookmark { trail, read, .. }) =
            (reader.form_of_log()?, reader.bookmark());
        let is_whole = read.length > 0 || !reader.has_torn_heading;
        Some(Self {
            name: name_of(input).into(),
            heading: is_whole.then(|| v5::Heading {
                header_text: heading.header_text.clone(),
                preamble: heading.preamble.clone(),
                transcoded: heading.transcoded.map(|encoding| encoding.name().into()),
            }),
            first_rows: first_rows.map(|it| (it.opening.into(), it.extra_fields as u64)),
            head: trail.head.map(Into::into),
            finished: trail.finished.iter().map(|&head| head.into()).collect(),
            counters: trail.counters,
            leftover: trail.leftover.clone(),
        })
    }

    fn trail(&self) -> Trail {
        Trail {
            head: self.head.map(Into::into),
            finished: self.finished.iter().map(|&head| head.into()).collect(),
            counters: self.counters,
            leftover: self.leftover.clone(),
            path: PathBuf::new(),
        }
    }

    fn first_rows(&self) -> Option<FirstRows> {
        let (opening, extra_fields) = self.first_rows?;
        Some(FirstRows {
            opening: opening.known()?,
            extra_fields: extra_fields as usize,
            is_settled: true,
        })
    }
}

impl Note {
    pub(super) fn of(
        input: &Input,
        doubts: &[(RowId, Doubt)],
        snapshots: Option<&Snapshots>,
        (output, written): (&Output, Prefix),
    ) -> Self {
        let position = match &input.table.reader {
            Reader::Text(reader) => Some(reader.bookmark().read),
            Reader::Columns(reader) => reader.position,
        };
        let doubt = |&(id, Doubt { place, lookalike })| {
            let (Place::Line(line) | Place::Row(line)) = place;
            (id, line, lookalike == Lookalike::Total)
        };
        Self {
            fingerprint: input.query().fingerprint(),
            dialect: dialect(input),
            encoding: input.reading.dialect.encoding.map(|encoding| encoding.name().into()),
            position: position.filter(|_| input.is_file()).map(Into::into),
            log: v5::Log::of(input),
            syntax: syntax(input),
            names: input.table.layout().names().into(),
            usual_opening: UsualOpening::of(input),
            intake: input.intake.save(),
            doubts: doubts.iter().map(doubt).collect(),
            snapshots: snapshots.map(|it| v4::Head { every: every(it), latest: it.latest }),
            output: v5::Output {
                format: match output.format {
                    Format::Csv => v5::Format::Csv,
                    Format::Tsv => v5::Format::Tsv,
                    Format::Jsonl => v5::Format::Jsonl,
                    Format::Parquet => v5::Format::Parquet,
                    Format::Arrow => v5::Format::Arrow,
                },
                compression: output.compression.map(|compression| match compression {
                    Compression::Gzip => v5::Compression::Gzip,
                    Compression::Zstd => v5::Compression::Zstd,
                }),
                shows_notation: [output.respeller.shows_mark, output.respeller.shows_date_order],
                written: output.path.as_ref().map(|_| written.into()),
            },
        }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![v5::VERSION]).expect("a vector has room")
    }

    /// `None` unless the bytes are a note of the newest version.
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(&[v5::VERSION])?).ok()
    }

    /// Whether the note was written for this input's query and delimiter, and for a run that prints
    /// the same thing: snapshots at the same interval, or changes.
    pub(super) fn is_of(&self, input: &Input, snapshots: Option<&Snapshots>) -> bool {
        self.fingerprint == input.query().fingerprint()
            && self.dialect.delimiter == input.reading.dialect.delimiter
            && self.snapshots.as_ref().map(|it| &it.every) == snapshots.map(every).as_ref()
    }

    /// The output in the format that it began in. `None` if another format has been asked for.
    pub(super) fn continued(&self, output: &Output) -> Option<Output> {
        let format = match self.output.format {
            v5::Format::Csv => Format::Csv,
            v5::Format::Tsv => Format::Tsv,
            v5::Format::Jsonl => Format::Jsonl,
            v5::Format::Parquet => Format::Parquet,
            v5::Format::Arrow => Format::Arrow,
        };
        let compression = self.output.compression.map(|compression| match compression {
            v5::Compression::Gzip => Compression::Gzip,
            v5::Compression::Zstd => Compression::Zstd,
        });
        // A file of text is known by its content, so its name need not say its format.
        let is_known_by_content = !format.is_typed() && output.path.is_some();
        let fits = output.format == format
            || output.given_format.map_or(is_known_by_content, |given| given == format);
        let mut respeller = output.respeller;
        [respeller.shows_mark, respeller.shows_date_order] = self.output.shows_notation;
        (fits && self.output.written.is_some() == output.path.is_some()).then(|| Output {
            format,
            compression,
            respeller,
            ..output.clone()
        })
    }

    /// The heading of the log that the run was reading, if it is known.
    pub(super) fn heading(&self) -> Option<Heading> {
        let v5::Heading { header_text, preamble, transcoded } =
            self.log.as_ref()?.heading.clone()?;
        let delimiter = match self.syntax {
            v2::Syntax::Text(v1::Syntax::Delimited(delimiter)) => Some(delimiter),
            _ => None,
        };
        let transcoded = transcoded.and_then(|name| Encoding::for_label(name.as_bytes()));
        let (names, is_provisional) =
            (self.names.clone(), self.position.is_none_or(|it| it.length == 0));
        Some(Heading { delimiter, names, header_text, preamble, transcoded, is_provisional })
    }

    /// Moves a new input, if it is a log, to the place that it had been `read` to. Returns the file
    /// and the line there.
    pub(super) fn resume_log(
        &self,
        input: &mut Input,
        read: Prefix,
    ) -> Result<Option<(PathBuf, u64)>, Error> {
        let log = self.log.as_ref();
        let is_same_name = log.is_some_and(|log| log.name == name_of(input));
        let Reader::Text(reader) = &mut input.table.reader else { return Ok(None) };
        let saved = Saved { read, trail: log.map(v5::Log::trail), is_same_name };
        reader.resume_log(saved, log.and_then(v5::Log::first_rows))
    }

    pub(super) fn doubts(&self) -> impl Iterator<Item = (RowId, Doubt)> {
        self.doubts.iter().map(|&(id, line, is_total)| {
            let lookalike = if is_total { Lookalike::Total } else { Lookalike::Comment };
            (id, Doubt { place: Place::Line(line), lookalike })
        })
    }

    /// Whether the input is the same typed file, but a column of it is now read as another type of
    /// time. The stored rows then hold other values than the file gives, so the run starts over.
    pub(super) fn has_other_times(&self, input: &Input) -> bool {
        let (v2::Syntax::Typed(stored), v2::Syntax::Typed(now)) = (&self.syntax, syntax(input))
        else {
            return false;
        };
        let is_retimed = |(stored, now): (&String, &String)| {
            stored.replace("timestamp[ns", "timestamp[us")
                == now.replace("timestamp[ns", "timestamp[us")
                || (stored == "int64" && now.starts_with("period"))
        };
        let is_same_file = input.is_file()
            && self.position.is_some()
            && self.names == input.table.layout().names();
        is_same_file && *stored != now && stored.iter().zip(&now).all(is_retimed)
    }

    /// Moves a new input to the note's position, unless it is a log. Returns whether it is the same input that the note
    /// was written for.
    pub(super) fn seek(&self, input: &mut Input) -> Result<bool, Error> {
        if self.syntax != syntax(input) || self.position.is_some() != input.is_file() {
            return Ok(false);
        }
        if let (Reader::Text(reader), v2::Syntax::Text(v1::Syntax::JsonLines)) =
            (&mut input.table.reader, &self.syntax)
        {
            reader.adopt_keys(self.names.clone());
            input.intake = Intake::new(input.intake.query());
            input.layouts.clear();
            input.begin_table(Vec::new())?;
        }
        if self.names != input.table.layout().names() {
            return Ok(false);
        }
        self.usual_opening.restore(input);
        match (&mut input.table.reader, self.position) {
            (_, None) => Ok(true),
            (Reader::Text(reader), _) if reader.form_of_log().is_some() => Ok(true),
            (Reader::Text(reader), Some(position)) => reader.seek(position.into()),
            (Reader::Columns(reader), Some(position)) => {
                reader.seek(position.into(), &input.intake)
            }
        }
    }
}
