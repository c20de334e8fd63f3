//! Writes records as Parquet or Arrow.
//!
//! Neither format can be cut back or added to, and the type of a column of text is known only when
//! all its values are. So rows first go to a *spool*, and the output is made from that at the end.
//! Only an Arrow stream of changes is written as they come.
//!
//! In a spool, each row is its length as 8 little-endian bytes and then one [item](crate::item) for
//! each column. The columns of a change, and all those of an input of text, hold text. A checkpoint
//! with a note of version 2 may have a spool beside it, so this must never change.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use skyline_table::{Event, Mark, Record, Style, Unit};

use super::arrays::Builder;
use super::cells::{Cell, Table, Tables};
use super::encoder::{Encoder, from_arrow};
use super::format::{EVENT_COLUMNS, Output, Printing};
use super::inference::{Guess, Kind};
use super::sink::Sink;
use super::text;
use crate::error::Error;
use crate::item;
use crate::layout::{Layout, Syntax};
use crate::shape::{Scalar, Shape};

/// A batch of the output ends at this many bytes.
const BATCH_BYTES: usize = 4 << 20;

/// The output keeps the types of a typed first table, so a later table must have those too.
pub(super) fn check_types(first: &Layout, later: &Table) -> Result<(), Error> {
    let Syntax::Typed(schema, shapes) = &first.syntax else { return Ok(()) };
    for ((field, expected), position) in schema.fields().iter().zip(shapes).zip(&later.positions) {
        let found = match (&later.layout.syntax, *position) {
            (Syntax::Typed(_, shapes), Some(position)) => &shapes[position],
            (Syntax::Typed(..), None) => &Shape::Scalar(Scalar::Null),
            _ => &Shape::Scalar(Scalar::Text),
        };
        if found != expected && !(*found == Shape::Scalar(Scalar::Null) && field.is_nullable()) {
            let (name, column) = (later.layout.name.clone(), field.name().clone());
            return Err(Error::OtherType {
                name,
                column,
                found: found.to_string(),
                expected: expected.to_string(),
            });
        }
    }
    Ok(())
}

pub(super) fn spool_row(
    out: &mut Vec<u8>,
    tables: &mut Tables,
    event: Option<&Event<impl Display>>,
    record: &Record,
) -> io::Result<()> {
    let start = out.len();
    out.extend([0; 8]);
    if let Some(event @ Event { reason, row, .. }) = event {
        let texts =
            [text::at(event), reason.diff().to_string(), reason.to_string(), row.to_string()];
        texts.iter().for_each(|text| item::push(out, Some(text.as_bytes())));
    }
    let (keeps_types, mut scratch) =
        (matches!(tables.first().syntax, Syntax::Typed(..)), Vec::new());
    for cell in tables.cells(record)?.0 {
        match cell {
            Cell::Typed(_, item) if keeps_types => item::push(out, item),
            Cell::Absent => item::push(out, None),
            _ => item::push(out, Some(cell.text(&mut scratch)?)),
        }
    }
    let length = (out.len() - start - 8) as u64;
    out[start..start + 8].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

fn for_each_row(
    mut spool: impl BufRead,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let (mut length, mut row) = ([0; 8], Vec::new());
    while !spool.fill_buf()?.is_empty() {
        spool.read_exact(&mut length)?;
        row.clear();
        spool.by_ref().take(u64::from_le_bytes(length)).read_to_end(&mut row)?;
        visit(&row)?;
    }
    Ok(())
}

/// Turns spooled rows into batches of the output's schema.
struct Converter {
    schema: SchemaRef,
    /// For each of the leading columns that hold text, its kind and its decimal mark.
    texts: Vec<(Kind, Option<Mark>)>,
    builder: Builder,
}

impl Converter {
    fn new(first: &Layout, printing: Printing, texts: Vec<(Kind, Option<Mark>)>) -> Self {
        let events = EVENT_COLUMNS.into_iter().filter(|_| printing == Printing::Changes);
        let names = events.chain(first.names().iter().map(String::as_str));
        let inferred =
            names.zip(&texts).map(|(name, (kind, _))| Field::new(name, kind.arrow_type(), true));
        let schema = match &first.syntax {
            Syntax::Typed(own, _) => {
                // A dictionary is rebuilt from the printed rows, so its order no longer means anything.
                let kept = own
                    .fields()
                    .iter()
                    .map(|field| field.as_ref().clone().with_dict_is_ordered(false));
                Schema::new_with_metadata(
                    inferred.chain(kept).collect::<Vec<_>>(),
                    own.metadata().clone(),
                )
            }
            _ => Schema::new(inferred.collect::<Vec<_>>()),
        };
        Self { schema: Arc::new(schema), texts, builder: Builder::default() }
    }

    /// With no encoder, it only fills the builder's dictionaries.
    fn convert(
        &mut self,
        spool: impl BufRead,
        mut encoder: Option<&mut Encoder>,
    ) -> io::Result<()> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let mut write = |rows: Vec<Vec<u8>>| {
            if matches!(encoder, Some(Encoder::Parquet(_) | Encoder::ArrowStream(_))) {
                self.builder = Builder::default();
            }
            let batch = self.builder.batch(&self.schema, &rows).map_err(from_arrow)?;
            encoder.as_mut().map_or(Ok(()), |encoder| encoder.write(&batch))
        };
        for_each_row(spool, |spooled| {
            let (mut row, mut items) = (Vec::new(), item::split(spooled));
            for (&(kind, mark), text) in self.texts.iter().zip(&mut items) {
                let fits = kind.push_item(text.unwrap_or_default(), mark, &mut row);
                fits.ok_or_else(|| io::Error::other("a value does not fit its column's type"))?;
            }
            items.for_each(|item| item::push(&mut row, item));
            bytes += row.len();
            rows.push(row);
            if bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            write(std::mem::take(&mut rows))
        })?;
        if rows.is_empty() { Ok(()) } else { write(rows) }
    }
}

/// What each of the leading columns that hold text has been seen to hold.
fn guess(
    first: &Layout,
    printing: Printing,
    mark: Option<Mark>,
    spool: impl BufRead,
) -> io::Result<Vec<(Kind, Option<Mark>)>> {
    let events = if printing == Printing::Changes { EVENT_COLUMNS.len() } else { 0 };
    let own = if matches!(first.syntax, Syntax::Typed(..)) { 0 } else { first.names().len() };
    let marks = [vec![Some(Mark::Point); events], vec![mark; own]].concat();
    let mut guesses: Vec<Guess> = marks.iter().copied().map(Guess::new).collect();
    for_each_row(spool, |row| {
        let texts = item::split(row).map(Option::unwrap_or_default);
        guesses.iter_mut().zip(texts).for_each(|(guess, text)| guess.observe(text));
        Ok(())
    })?;
    let mut kinds: Vec<Kind> = guesses.iter().map(Guess::kind).collect();
    if events > 0 && kinds[0] == Kind::Null {
        kinds[..events].copy_from_slice(&[Kind::Integer, Kind::Integer, Kind::Text, Kind::Integer]);
    }
    Ok(kinds.into_iter().zip(marks).collect())
}

fn has_dictionary(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(..) => true,
        DataType::List(field)
        | DataType::LargeList(field)
        | DataType::FixedSizeList(field, _)
        | DataType::Map(field, _) => has_dictionary(field.data_type()),
        DataType::Struct(fields) => fields.iter().any(|field| has_dictionary(field.data_type())),
        _ => false,
    }
}

/// Makes the output from a whole spool.
pub(super) fn write_spool(
    spool: &File,
    sink: Sink,
    output: &Output,
    (first, printing, mark): (&Layout, Printing, Option<Mark>),
) -> io::Result<()> {
    let from_start = || (&mut &*spool).rewind().map(|()| BufReader::new(spool));
    let mut converter =
        Converter::new(first, printing, guess(first, printing, mark, from_start()?)?);
    let mut encoder = Encoder::new(sink, output, &converter.schema)?;
    // All the batches of an Arrow file share each dictionary.
    if matches!(encoder, Encoder::ArrowFile(_))
        && converter.schema.fields().iter().any(|it| has_dictionary(it.data_type()))
    {
        converter.convert(from_start()?, None)?;
    }
    converter.convert(from_start()?, Some(&mut encoder))?;
    encoder.finish()
}

/// An Arrow stream of changes. Its schema goes out with the first of them.
pub(super) struct Live {
    converter: Converter,
    encoder: Encoder,
}

impl Live {
    /// Later rows are not known yet, so the columns of an input of text stay text, and `_at` gets
    /// a type that holds any time of its `style`.
    pub(super) fn start(
        sink: Sink,
        output: &Output,
        first: &Layout,
        style: Option<Style>,
        spool: &[u8],
    ) -> io::Result<Self> {
        let mut texts = guess(first, Printing::Changes, None, spool)?;
        texts[EVENT_COLUMNS.len()..].iter_mut().for_each(|(kind, _)| *kind = Kind::Text);
        texts[0].0 = match style {
            None | Some(Style::Number(Unit::Ns)) => Kind::Integer,
            Some(Style::Number(_)) => Kind::Float,
            Some(Style::Date) => Kind::INSTANT,
        };
        let converter = Converter::new(first, Printing::Changes, texts);
        Ok(Self { encoder: Encoder::new(sink, output, &converter.schema)?, converter })
    }

    pub(super) fn write(&mut self, spool: &[u8]) -> io::Result<()> {
        self.converter.convert(spool, Some(&mut self.encoder))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.encoder.finish()
    }
}
