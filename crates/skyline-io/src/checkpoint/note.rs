//! The *note*, which a run adds to the library's checkpoint: the run's settings, and its positions
//! in its input and output.
//!
//! This file converts to and from the wire types, and changes when the crate's own types do.

use serde::Serialize;
use skyline_table::{DateOrder, Intake, Length, Mark, Snapshots};

use super::{v1, v2, v4};
use crate::error::Error;
use crate::input::{Input, Reader};
use crate::layout::Syntax;
use crate::output::Format;
use crate::prefix::Prefix;
use crate::reading::Dialect;
use crate::text::Charset;

/// The head of a note of any version, converted to the latest wire types.
pub(super) struct Note {
    version: u8,
    head: v2::Head,
    snapshots: Option<v4::Head>,
}

fn append(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("a vector has room")
}

/// Encodes the query's fingerprint, the dialect and the output format, which must all match on
/// resuming. `None` if this version of the note cannot express the format.
fn settings(input: &Input, format: Format, version: u8) -> Option<Vec<u8>> {
    let Dialect { delimiter, decimal, date_order, encoding, .. } = input.reading.dialect;
    let dialect = v1::Dialect {
        delimiter,
        has_decimal_comma: decimal.map(|mark| mark == Mark::Comma),
        has_month_first: date_order.map(|order| order == DateOrder::Mdy),
        encoding: encoding.map(|encoding| encoding.name()),
    };
    let format = match format {
        Format::Csv => v2::Format::Text(v1::Format::Csv),
        Format::Jsonl => v2::Format::Text(v1::Format::Jsonl),
        Format::Parquet => v2::Format::Parquet,
        Format::Arrow => v2::Format::Arrow,
    };
    let bytes = append(input.query().fingerprint(), &dialect);
    match (version, format) {
        (v1::VERSION, v2::Format::Text(format)) => Some(append(bytes, &format)),
        (v1::VERSION, _) => None,
        (_, format) => Some(append(bytes, &format)),
    }
}

fn syntax(input: &Input) -> v2::Syntax {
    match &input.table.layout().syntax {
        Syntax::Delimited(delimiter) => v2::Syntax::Text(v1::Syntax::Delimited(*delimiter)),
        Syntax::JsonLines => v2::Syntax::Text(v1::Syntax::JsonLines),
        Syntax::Typed(_, shapes) => {
            v2::Syntax::Typed(shapes.iter().map(ToString::to_string).collect())
        }
    }
}

fn stored(Prefix { length, checksum }: Prefix) -> v1::Prefix {
    v1::Prefix { length, checksum }
}

fn restored(v1::Prefix { length, checksum }: v1::Prefix) -> Prefix {
    Prefix { length, checksum }
}

fn every(snapshots: &Snapshots) -> v4::Every {
    match snapshots.every {
        Length::Rows(count) => v4::Every::Rows(count),
        Length::Nanoseconds(time) => v4::Every::Nanoseconds(time),
    }
}

/// Encodes a note in the lowest version that can express it, so that older releases can read the
/// checkpoint of any run that uses only features they have.
pub(super) fn write(
    input: &Input,
    snapshots: Option<&Snapshots>,
    format: Format,
    output: Option<Prefix>,
) -> Vec<u8> {
    let (position, charset) = match &input.table.reader {
        Reader::Text(reader) => reader.position(),
        Reader::Columns(reader) => (reader.position, Charset::Utf8),
    };
    let (position, names) =
        (position.filter(|_| input.is_file()).map(stored), input.table.layout().names().into());
    let charset = match charset {
        Charset::Unknown => v1::Charset::Unknown,
        Charset::Utf8 => v1::Charset::Utf8,
        Charset::Windows1252 => v1::Charset::Windows1252,
    };
    let has_withdrawals = input.query().has_withdrawals();
    let head = match (syntax(input), settings(input, format, v1::VERSION)) {
        (v2::Syntax::Text(syntax), Some(settings)) if !has_withdrawals => {
            append(vec![v1::VERSION], &v1::Head { settings, position, syntax, names, charset })
        }
        (syntax, _) => {
            let version = if has_withdrawals { v2::VERSION_WITH_WITHDRAWALS } else { v2::VERSION };
            let settings = settings(input, format, version).unwrap_or_default();
            append(vec![version], &v2::Head { settings, position, syntax, names, charset })
        }
    };
    let snapshots = snapshots.map_or(Vec::new(), |snapshots| {
        append(vec![v4::VERSION], &v4::Head { every: every(snapshots), latest: snapshots.latest })
    });
    append([snapshots, head, input.intake.save()].concat(), &output.map(stored))
}

/// Reads the last part of a note: the output's length and checksum. The outer `None` means that the
/// bytes are malformed, and the inner `None` means standard output.
pub(super) fn read_output(bytes: &[u8]) -> Option<Option<Prefix>> {
    Some(postcard::from_bytes::<Option<v1::Prefix>>(bytes).ok()?.map(restored))
}

impl Note {
    /// Parses a note's head, and returns it with the bytes that follow it. `None` if the head is
    /// malformed or its version is unknown.
    pub(super) fn read(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (snapshots, bytes) = match bytes {
            [v4::VERSION, rest @ ..] => {
                postcard::take_from_bytes(rest).map(|(head, rest)| (Some(head), rest)).ok()?
            }
            _ => (None, bytes),
        };
        let (&version, bytes) = bytes.split_first()?;
        let (head, rest) = match version {
            v1::VERSION => {
                let (v1::Head { settings, position, syntax, names, charset }, rest) =
                    postcard::take_from_bytes(bytes).ok()?;
                (
                    v2::Head {
                        settings,
                        position,
                        syntax: v2::Syntax::Text(syntax),
                        names,
                        charset,
                    },
                    rest,
                )
            }
            v2::VERSION | v2::VERSION_WITH_WITHDRAWALS => postcard::take_from_bytes(bytes).ok()?,
            _ => return None,
        };
        Some((Self { version, head, snapshots }, rest))
    }

    /// Whether the note was written for this input's query and dialect, and for this output format.
    pub(super) fn is_of(&self, input: &Input, format: Format) -> bool {
        settings(input, format, self.version).as_ref() == Some(&self.head.settings)
    }

    /// Restores the snapshots' progress. Returns whether both runs print the same thing: snapshots
    /// at the same interval, or changes.
    pub(super) fn restore_snapshots(&self, snapshots: Option<&mut Snapshots>) -> bool {
        match (&self.snapshots, snapshots) {
            (Some(stored), Some(snapshots)) => {
                snapshots.latest = stored.latest;
                stored.every == every(snapshots)
            }
            (stored, snapshots) => stored.is_none() && snapshots.is_none(),
        }
    }

    /// Moves a new input to the note's position. Returns whether it is the same input that the note
    /// was written for.
    pub(super) fn seek(&self, input: &mut Input) -> Result<bool, Error> {
        let head = &self.head;
        if head.syntax != syntax(input) || head.position.is_some() != input.is_file() {
            return Ok(false);
        }
        if let (Reader::Text(reader), v2::Syntax::Text(v1::Syntax::JsonLines)) =
            (&mut input.table.reader, &head.syntax)
        {
            reader.adopt_keys(head.names.clone());
            input.intake = Intake::new(input.intake.query());
            input.layouts.clear();
            input.begin_table(Vec::new())?;
        }
        if head.names != input.table.layout().names() {
            return Ok(false);
        }
        let position = head.position.map(restored);
        let charset = match head.charset {
            v1::Charset::Unknown => Charset::Unknown,
            v1::Charset::Utf8 => Charset::Utf8,
            v1::Charset::Windows1252 => Charset::Windows1252,
        };
        match &mut input.table.reader {
            Reader::Text(reader) => reader.seek(position, charset),
            Reader::Columns(reader) => reader.seek(position.unwrap_or_default(), &input.intake),
        }
    }
}
