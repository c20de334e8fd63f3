//! Writes records as Parquet or Arrow.
//!
//! Neither format can be truncated or appended to, and the type of a text column is known only once
//! all its values have been seen. So rows first go to a *spool* file, and the output is made from
//! that at the end. Only an Arrow stream of changes or snapshots is written as they come.
//!
//! In a spool, each row is its length as 8 little-endian bytes and then one [item](crate::item) for
//! each column. The leading columns, and all those that keep no type, hold text. A checkpoint with
//! a note of version 2 or later may have a spool beside it, so this encoding must never change.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::Arc;

use arrow_schema::{ArrowError, Field, SchemaRef};
use skyline_table::{Event, Mark, Record, Snapshot, Style, Unit};

use super::arrays::Builder;
use super::cells::{Cell, Tables};
use super::destination::Output;
use super::encoder::{Encoder, from_arrow};
use super::format::{Format, Lead, Printing};
use super::inference::{Guess, Kind, Spelling};
use super::schema::{Columns, Recode, has_dictionary, parquet_substitute, with_wide_keys};
use super::sink::Sink;
use super::text;
use crate::item;

/// A batch of the output ends at this many bytes.
const BATCH_BYTES: usize = 4 << 20;

pub(super) fn spool_row(
    out: &mut Vec<u8>,
    (tables, columns): (&mut Tables, &Columns),
    lead: Lead<'_, impl Display>,
    record: &Record,
) -> io::Result<()> {
    let start = out.len();
    out.extend([0; 8]);
    let mut push = |text: String| item::push(out, Some(text.as_bytes()));
    match lead {
        Lead::Nothing => {}
        Lead::Rank(rank) => push(rank.to_string()),
        Lead::Compared(side, status) => {
            [side.into(), status.to_string()].into_iter().for_each(push)
        }
        Lead::Change(Event { at, style, reason, row }) => {
            let (at, diff) = (text::moment(*at, *style), reason.diff().to_string());
            [at, diff, reason.to_string(), row.to_string()].into_iter().for_each(push);
        }
        Lead::Snapshot(Snapshot { at, style, row, .. }) => {
            [text::moment(at, style), row.to_string()].into_iter().for_each(push);
        }
    }

    for (cell, kept) in tables.cells(record)?.0.into_iter().zip(&columns.kept) {
        match cell {
            Cell::Typed(_, item) if kept.is_some() => item::push(out, item),
            Cell::Absent => item::push(out, None),
            _ => item::push(out, Some(&cell.text()?)),
        }
    }
    let length = (out.len() - start - 8) as u64;
    out[start..start + 8].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// A row with only its `_at`, and then this many nulls.
pub(super) fn spool_blanks(out: &mut Vec<u8>, at: &str, nulls: usize) {
    let mut row = Vec::new();
    item::push(&mut row, Some(at.as_bytes()));
    (0..nulls).for_each(|_| item::push(&mut row, None));
    out.extend((row.len() as u64).to_le_bytes().into_iter().chain(row));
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

/// What becomes of a column's spooled items.
#[derive(Clone, Copy)]
enum Conversion {
    Keep,
    Recode(Recode),
    /// The items are text, to be parsed as this kind.
    Parse(Kind, Spelling),
}

impl Conversion {
    fn push(self, item: item::Item<'_>, row: &mut Vec<u8>) -> Option<()> {
        match (self, item) {
            (Self::Parse(kind, spelling), _) => {
                kind.push_item(item.unwrap_or_default(), spelling, row)?
            }
            (Self::Recode(recode), Some(bytes)) => item::push(row, Some(&recode(bytes)?)),
            _ => item::push(row, item),
        }
        Some(())
    }
}

/// Turns spooled rows into batches of the output's schema.
struct Converter {
    schema: SchemaRef,
    conversions: Vec<Conversion>,
    builder: Builder,
}

impl Converter {
    /// There is a conversion for each leading column, and then for each of `columns`.
    fn new(
        columns: &Columns,
        printing: Printing,
        mut conversions: Vec<Conversion>,
        format: Format,
    ) -> Self {
        let leading = printing.leading_columns();
        let names = leading.iter().copied().chain(columns.names.iter().map(String::as_str));
        let kept = leading.iter().map(|_| None).chain(columns.kept.iter().cloned());
        let field = |((name, kept), conversion): ((_, Option<Field>), &mut Conversion)| {
            let field = match (kept, *conversion) {
                // A dictionary is rebuilt from the printed rows, so its order no longer means
                // anything. An empty snapshot is a row of nulls.
                (Some(field), _) => {
                    let is_nullable = field.is_nullable() || printing == Printing::Snapshots;
                    field.with_dict_is_ordered(false).with_nullable(is_nullable)
                }
                (None, Conversion::Parse(kind, _)) => Field::new(name, kind.arrow_type(), true),
                (None, _) => unreachable!("a column that keeps no type is parsed"),
            };
            match parquet_substitute(field.data_type()).filter(|_| format == Format::Parquet) {
                Some((kind, recode)) => {
                    *conversion = Conversion::Recode(recode);
                    field.with_data_type(kind)
                }
                None => field,
            }
        };
        let fields = names.zip(kept).zip(&mut conversions).map(field).collect();
        Self { schema: Arc::new(columns.schema(fields)), conversions, builder: Builder::default() }
    }

    /// Widens narrow dictionary keys to 32 bits. Several tables or row groups together may have
    /// more distinct values than the input's key type can index.
    fn widen_keys(&mut self) {
        let widen = |field: &Arc<Field>| match with_wide_keys(field.data_type()) {
            Some(kind) => Arc::new(Field::clone(field).with_data_type(kind)),
            None => field.clone(),
        };
        Arc::make_mut(&mut self.schema).fields = self.schema.fields().iter().map(widen).collect();
        self.builder = Builder::default();
    }

    /// Converts spooled rows and writes them in batches. With no encoder, it only fills the
    /// builder's dictionaries.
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
            let mut row = Vec::new();
            for (conversion, item) in self.conversions.iter().zip(item::split(spooled)) {
                let fits = conversion.push(item, &mut row);
                fits.ok_or_else(|| io::Error::other("a value does not fit its column's type"))?;
            }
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

/// For each column of a spool, the conversion that fits all its values.
fn infer(
    columns: &Columns,
    printing: Printing,
    mark: Option<Mark>,
    spool: impl BufRead,
) -> io::Result<Vec<Conversion>> {
    let mut guesses = vec![Some(Guess::new(Spelling::OURS)); printing.leading_columns().len()];
    guesses.extend(
        columns
            .kept
            .iter()
            .zip(&columns.uses)
            .map(|(kept, &usage)| kept.is_none().then(|| Guess::new(Spelling { mark, usage }))),
    );
    for_each_row(spool, |row| {
        for (guess, text) in guesses.iter_mut().zip(item::split(row)) {
            guess.iter_mut().for_each(|guess| guess.observe(text.unwrap_or_default()));
        }
        Ok(())
    })?;
    let conversion = |guess: &Option<Guess>| {
        guess.as_ref().map_or(Conversion::Keep, |it| Conversion::Parse(it.kind(), it.spelling))
    };
    let mut conversions: Vec<_> = guesses.iter().map(conversion).collect();
    // With no rows, or only empty snapshots, the leading columns still have their usual types.
    for (conversion, &name) in conversions.iter_mut().zip(printing.leading_columns()) {
        if let Conversion::Parse(kind @ Kind::Null, _) = conversion {
            *kind = if matches!(name, "_reason" | "_side" | "_status") {
                Kind::Text
            } else {
                Kind::Integer
            };
        }
    }
    Ok(conversions)
}

/// Makes the output from a whole spool.
pub(super) fn write_spool(
    spool: &File,
    sink: Sink,
    output: &Output,
    (columns, printing, mark): (&Columns, Printing, Option<Mark>),
) -> io::Result<()> {
    let from_start = || (&mut &*spool).rewind().map(|()| BufReader::new(spool));
    let conversions = infer(columns, printing, mark, from_start()?)?;
    let mut converter = Converter::new(columns, printing, conversions, output.format);
    // A first pass shows whether the dictionary keys are wide enough, and lets an Arrow file's
    // batches share complete dictionaries.
    if converter.schema.fields().iter().any(|field| has_dictionary(field.data_type())) {
        match converter.convert(from_start()?, None) {
            Err(error) if is_key_overflow(&error) => {
                converter.widen_keys();
                converter.convert(from_start()?, None)?;
            }
            outcome => outcome?,
        }
    }
    let mut encoder = Encoder::new(sink, output, &converter.schema)?;
    converter.convert(from_start()?, Some(&mut encoder))?;
    encoder.finish()
}

fn is_key_overflow(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(ArrowError::DictionaryKeyOverflowError))
}

/// An Arrow stream of changes or snapshots. Its schema is written with the first batch.
pub(super) struct Live {
    converter: Converter,
    encoder: Encoder,
}

impl Live {
    /// Starts the stream. Later rows are not known yet, so text columns stay text, dictionary keys
    /// get at least 32 bits, and `_at` gets a type that holds any time of its `style`.
    pub(super) fn start(
        sink: Sink,
        output: &Output,
        (columns, printing): (&Columns, Printing),
        style: Option<Style>,
        spool: &[u8],
    ) -> io::Result<Self> {
        let mut conversions = infer(columns, printing, None, spool)?;
        for conversion in &mut conversions[printing.leading_columns().len()..] {
            if let Conversion::Parse(kind, _) = conversion {
                *kind = Kind::Text;
            }
        }
        let at = match style {
            None | Some(Style::Number(Unit::Ns)) => Kind::Integer,
            Some(Style::Number(_)) => Kind::Float,
            Some(Style::Date) => Kind::INSTANT,
        };
        conversions[0] = Conversion::Parse(at, Spelling::OURS);
        let mut converter = Converter::new(columns, printing, conversions, output.format);
        converter.widen_keys();
        Ok(Self { encoder: Encoder::new(sink, output, &converter.schema)?, converter })
    }

    pub(super) fn write(&mut self, spool: &[u8]) -> io::Result<()> {
        self.converter.convert(spool, Some(&mut self.encoder))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.encoder.finish()
    }
}
