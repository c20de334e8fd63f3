//! The *note*, which a run adds to the library's checkpoint: the run's settings, and its positions
//! in its input and output.
//!
//! This file converts to and from the wire types, and changes when the crate's own types do.

use skyline_core::RowId;
use skyline_table::{DateOrder, Doubt, Intake, Length, Lookalike, Mark, Place, Snapshots};

use super::v5::{Note, UsualOpening};
use super::{v1, v2, v4, v5};
use crate::error::Error;
use crate::input::{Input, Reader};
use crate::layout::Syntax;
use crate::output::{Compression, Format, Output};
use crate::prefix::Prefix;
use crate::reading::Dialect;
use crate::text::Opening;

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

impl UsualOpening {
    pub(super) fn of(input: &Input) -> Self {
        match input.table.text().and_then(|reader| reader.usual_opening.get()) {
            None => Self::Unknown,
            Some(None) => Self::None,
            Some(Some(Opening::Hash)) => Self::Hash,
            Some(Some(Opening::Slashes)) => Self::Slashes,
            Some(Some(Opening::Percent)) => Self::Percent,
            Some(Some(Opening::Total)) => Self::Total,
        }
    }

    pub(super) fn restore(self, input: &Input) {
        let opening = match self {
            Self::Unknown => return,
            Self::None => None,
            Self::Hash => Some(Opening::Hash),
            Self::Slashes => Some(Opening::Slashes),
            Self::Percent => Some(Opening::Percent),
            Self::Total => Some(Opening::Total),
        };
        input.table.text().into_iter().for_each(|reader| _ = reader.usual_opening.set(opening));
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
            Reader::Text(reader) => reader.position(),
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

    /// Whether the note was written for this input's query and dialect, and for a run that prints
    /// the same thing: snapshots at the same interval, or changes.
    pub(super) fn is_of(&self, input: &Input, snapshots: Option<&Snapshots>) -> bool {
        self.fingerprint == input.query().fingerprint()
            && self.dialect == dialect(input)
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

    /// Moves a new input to the note's position. Returns whether it is the same input that the note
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
            (Reader::Text(reader), Some(position)) => reader.seek(position.into()),
            (Reader::Columns(reader), Some(position)) => {
                reader.seek(position.into(), &input.intake)
            }
        }
    }
}
