//! Prints rows or changes in any format.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::Arc;

use skyline_table::{Event, Mark, Notation, Record, Snapshot, Status, Style};
use skyline_text::{Keeping, Respeller};

use super::cells::Tables;
use super::destination::Output;
use super::format::{Format, Lead, Printing};
use super::replacement::Replacement;
use super::schema::Columns;
use super::sink::Sink;
use super::terminal::escape_controls;
use super::text::{Delimited, moment, write_empty_json_snapshot, write_json_line};
use super::typed::{self, Live};
use crate::error::Error;
use crate::input::Input;
use crate::layout::Layout;
use crate::prefix::Prefix;

const BUFFER: usize = 64 << 10;
/// If this many records do not show a notation, a reader of the output is not made to search on.
const FORESEEN: usize = 1000;

/// Writes records in the columns of the first table. Nothing is certain to be written before
/// [`flush`](Self::flush). Files of rows or ranks, and all files of Parquet or Arrow, replace any
/// earlier ones only when [`finish`](Self::finish) succeeds.
pub struct Printer {
    output: Output,
    printing: Printing,
    tables: Tables,
    /// The columns of Parquet or Arrow output. Empty for text output.
    columns: Columns,
    has_printed: bool,
    is_on_terminal: bool,
    /// Output that has not been written yet: lines of text, or rows in the spool's encoding.
    buffer: Vec<u8>,
    /// The output itself or, if `is_spooled`, the spool. `None` once `live` has taken it over.
    sink: Option<Sink>,
    is_spooled: bool,
    replacement: Option<Replacement>,
    live: Option<Live>,
    /// How the time of the latest change or snapshot is written. It decides the type of `_at` in a
    /// live Arrow stream.
    style: Option<Style>,
}

impl Printer {
    /// Opens the output for an input's rows. A file of text for changes or snapshots keeps its old
    /// content until the first of them is printed.
    ///
    /// # Errors
    /// The output cannot be written, its name would mislead, or an input column has the name of a
    /// column that changes, ranks or snapshots add.
    pub fn new(output: &Output, input: &Input, printing: Printing) -> Result<Self, Error> {
        let mut printer = Self::of_layout(output, &input.layouts()[0], printing)?;
        printer.learn(input).map(|()| printer)
    }

    pub(super) fn of_layout(
        output: &Output,
        first: &Arc<Layout>,
        printing: Printing,
    ) -> Result<Self, Error> {
        output.check_name()?;
        output.check_room(first, printing)?;
        if output.format.is_typed() {
            // Refuse unfit columns before any file is touched.
            Columns::of(first)?;
        }
        let is_live = printing.is_running() && output.is_arrow_stream();
        let is_spooled = output.format.is_typed() && !is_live;
        let (sink, replacement) = match output.path.as_deref() {
            _ if is_spooled => (Sink::temporary()?, None),
            path if printing.is_running() => (Sink::create(path)?, None),
            _ => Replacement::of(output)?,
        };
        Ok(Self { replacement, ..Self::onto(sink, is_spooled, output, first, printing)? })
    }

    /// A printer that writes to an open sink. CSV output starts with its header, unless the sink
    /// already has content.
    pub(crate) fn onto(
        sink: Sink,
        is_spooled: bool,
        output: &Output,
        first: &Arc<Layout>,
        printing: Printing,
    ) -> Result<Self, Error> {
        // Spooled output is created only at the end, so report an unwritable path now, before the
        // work is done.
        if let Some(path) = output.path.as_deref().filter(|_| is_spooled && !output.must_be_renamed)
        {
            Sink::check_creatable(path)?;
        }
        let is_on_terminal = if is_spooled {
            output.path.is_none() && Sink::default().is_terminal()
        } else {
            sink.is_terminal()
        };
        if is_on_terminal && output.format.is_typed() {
            return Err(Error::BinaryOnTerminal);
        }
        let columns =
            if output.format.is_typed() { Columns::of(first)? } else { Columns::default() };
        let (mut tables, mut buffer) = (Tables::default(), Vec::new());
        tables.add(first);
        let mut respeller = output.respeller;
        if output.format == Format::Jsonl {
            respeller.keeping = Keeping::DateOrder;
        }
        tables.respeller = Some(respeller);
        if let Some(delimited) = Delimited::of(output).filter(|_| sink.written.length == 0) {
            delimited.write_header(&mut buffer, &mut tables, printing).map_err(Error::Write)?;
        }
        if is_on_terminal {
            escape_controls(&mut buffer, 0);
        }
        let sink = sink.compressing(output.compression.filter(|_| !is_spooled));
        Ok(Self {
            output: output.clone(),
            printing,
            tables,
            columns,
            has_printed: false,
            is_on_terminal,
            buffer,
            sink: Some(sink),
            is_spooled,
            replacement: None,
            live: None,
            style: None,
        })
    }

    /// Learns of an input's further tables, and of how they write numbers and dates. Call it before
    /// printing the records of each batch.
    ///
    /// # Errors
    /// Rows have already been printed with the column types of a typed first table, and a later
    /// table has different types.
    pub fn learn(&mut self, input: &Input) -> Result<(), Error> {
        // The last table that is known may have shown more of its notation since.
        let known = self.tables.all.len() - 1;
        for (table, (layout, notation)) in
            input.layouts().iter().zip(input.notations()).enumerate().skip(known)
        {
            self.learn_table(table, layout, notation)?;
        }
        self.respell_if_mixed(input.paths.len() > 1);
        Ok(())
    }

    /// Learns of the tables of a second input, which has been read to its end. Returns the number to add to the
    /// [table](Record::table) of each of its records.
    ///
    /// # Errors
    /// As [`learn`](Self::learn).
    pub fn learn_second(&mut self, input: &Input) -> Result<usize, Error> {
        let first = self.tables.all.len();
        for (table, (layout, notation)) in
            (first..).zip(input.layouts().iter().zip(input.notations()))
        {
            self.learn_table(table, layout, notation)?;
        }
        self.respell_if_mixed(true);
        Ok(first)
    }

    fn respell_if_mixed(&mut self, has_several_tables: bool) {
        let notations = || self.tables.all.iter().map(|table| table.notation);
        let are_mixed = match self.printing.is_running() {
            true => has_several_tables,
            false => {
                differ(notations().map(|it| it.decimal))
                    || differ(notations().map(|it| it.date_order))
            }
        };
        if let Some(respeller) = self.tables.respeller.as_mut().filter(|_| are_mixed) {
            respeller.keeping = Keeping::Nothing;
        }
    }

    /// For a shard that another process reads, whose columns are those of the first table: learns
    /// its [partition](Layout::partition) and its notation. Returns the table to give its records.
    ///
    /// # Errors
    /// As [`learn`](Self::learn).
    pub fn learn_shard(
        &mut self,
        partition: &[String],
        notation: Notation,
    ) -> Result<usize, Error> {
        let known = self.tables.all.iter().position(|it| it.layout.partition == partition);
        let mut layout = self.tables.first().clone();
        if known.is_none() && layout.partition.len() == partition.len() {
            Arc::make_mut(&mut layout).partition = partition.into();
        }
        let table = known.unwrap_or(self.tables.all.len());
        self.learn_table(table, &layout, notation).map(|()| table)
    }

    fn learn_table(
        &mut self,
        table: usize,
        layout: &Arc<Layout>,
        notation: Notation,
    ) -> Result<(), Error> {
        if table == self.tables.all.len() {
            self.output.check_room(layout, self.printing)?;
            self.columns.admit(self.tables.add(layout), self.has_printed)?;
        }
        let own = &mut self.tables.all[table].notation;
        (own.decimal, own.date_order) =
            (notation.decimal.or(own.decimal), notation.date_order.or(own.date_order));
        own.doubts_points = notation.doubts_points;
        Ok(())
    }

    /// Shows the printer all the records that it will print, so that it respells no more than it must.
    ///
    /// # Errors
    /// A record cannot be taken apart.
    pub fn foresee<'a>(&mut self, records: impl Iterator<Item = &'a Record>) -> Result<(), Error> {
        records
            .take(FORESEEN)
            .try_for_each(|record| self.tables.foresee(record))
            .map_err(Error::Write)
    }

    pub(crate) fn respeller(&self) -> Respeller {
        self.tables.respeller.unwrap_or_default()
    }

    /// The decimal mark of the text that has been printed, unless it is in doubt.
    fn decimal_mark(&self) -> Option<Mark> {
        let notations = || self.tables.all.iter().map(|table| table.notation);
        let is_plain = self.respeller().keeping == Keeping::Nothing;
        match notations().find_map(|notation| notation.decimal) {
            Some(Mark::Comma) if !is_plain => Some(Mark::Comma),
            _ if notations().any(|it| it.decimal.is_none() && it.doubts_points) => None,
            _ => Some(Mark::Point),
        }
    }

    /// Prints a row.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn row(&mut self, record: &Record) -> Result<(), Error> {
        self.print(<Lead<'_>>::Nothing, record).map_err(Error::Write)
    }

    /// Prints a row after its rank.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn ranked_row(&mut self, rank: u32, record: &Record) -> Result<(), Error> {
        self.print(<Lead<'_>>::Rank(rank), record).map_err(Error::Write)
    }

    /// Prints a row after the name of its side, and its status.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn compared_row(
        &mut self,
        side: &'static str,
        status: Status,
        record: &Record,
    ) -> Result<(), Error> {
        self.print(<Lead<'_>>::Compared(side, status), record).map_err(Error::Write)
    }

    /// Prints a change.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn change(&mut self, event: &Event<impl Display>, record: &Record) -> Result<(), Error> {
        self.style = event.style;
        self.print(Lead::Change(event), record).map_err(Error::Write)
    }

    /// Prints a row of a snapshot. With no record, the snapshot is empty, and all but its time is blank.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn snapshot(&mut self, snapshot: Snapshot, record: Option<&Record>) -> Result<(), Error> {
        self.style = snapshot.style;
        match record {
            Some(record) => self.print(<Lead<'_>>::Snapshot(snapshot), record),
            None => self.print_blanks(&moment(snapshot.at, snapshot.style)),
        }
        .map_err(Error::Write)
    }

    fn print_blanks(&mut self, at: &str) -> io::Result<()> {
        let (blanks, buffer) = (1 + self.tables.first().names().len(), &mut self.buffer);
        match self.output.format.delimiter() {
            Some(delimiter) => {
                writeln!(buffer, "{at}{}", char::from(delimiter).to_string().repeat(blanks))?
            }
            None if self.output.format == Format::Jsonl => write_empty_json_snapshot(buffer, at)?,
            None => typed::spool_blanks(buffer, at, blanks),
        }
        self.has_printed = true;
        if self.buffer.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    fn print(&mut self, lead: Lead<'_, impl Display>, record: &Record) -> io::Result<()> {
        if record.table >= self.tables.all.len() || lead.printing() != self.printing {
            return Err(io::Error::other(
                "the printer was not told of this table or this kind of row",
            ));
        }
        self.has_printed = true;
        let (start, buffer, tables) = (self.buffer.len(), &mut self.buffer, &mut self.tables);
        match Delimited::of(&self.output) {
            Some(delimited) => delimited.write_line(buffer, tables, lead, record)?,
            None if self.output.format == Format::Jsonl => {
                write_json_line(buffer, tables, lead, record)?
            }
            None => typed::spool_row(buffer, (tables, &self.columns), lead, record)?,
        }
        if self.is_on_terminal {
            escape_controls(buffer, start);
        }
        if self.buffer.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    fn is_live(&self) -> bool {
        self.output.format.is_typed() && !self.is_spooled
    }

    fn drain(&mut self) -> io::Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        } else if self.is_live() {
            self.start_live()?;
        }
        match (&mut self.live, &mut self.sink) {
            (Some(live), _) => live.write(&self.buffer)?,
            (_, Some(sink)) => sink.write_all(&self.buffer).and_then(|()| sink.flush())?,
            _ => {}
        }
        self.buffer.clear();
        Ok(())
    }

    fn start_live(&mut self) -> io::Result<()> {
        if let Some(sink) = self.sink.take() {
            let columns = (&self.columns, self.printing);
            self.live = Some(Live::start(sink, &self.output, columns, self.style, &self.buffer)?);
        }
        Ok(())
    }

    /// Hands all that has been printed to the reader of text or of an Arrow stream.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn flush(&mut self) -> Result<(), Error> {
        // A header is not worth an earlier output: the first row may yet be an error.
        if !self.has_printed && self.sink.as_ref().is_some_and(Sink::holds_earlier_output) {
            return Ok(());
        }
        self.drain().map_err(Error::Write)
    }

    /// Whether any row has been printed.
    pub fn has_printed(&self) -> bool {
        self.has_printed
    }

    pub(crate) fn is_spooled(&self) -> bool {
        self.is_spooled
    }

    /// What has been printed and not yet written, such as the header.
    pub(crate) fn unwritten(&self) -> &[u8] {
        &self.buffer
    }

    /// Ends a run that has failed before its first row. A file that was there is left as it was,
    /// and one that was made for this run is removed.
    pub fn abandon(self) {
        self.sink.into_iter().for_each(Sink::abandon);
    }

    /// Flushes, and syncs a file to disk. Returns the length and checksum of all that has been
    /// written to the output or its spool.
    pub(crate) fn settle(&mut self) -> Result<Prefix, Error> {
        self.drain().map_err(Error::Write)?;
        let Some(sink) = &mut self.sink else { return Ok(Prefix::default()) };
        sink.settle().map(|()| sink.written).map_err(Error::Write)
    }

    /// Ends the output. In Parquet and Arrow, columns of text become numbers where all their values
    /// are numbers.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn finish(mut self) -> Result<(), Error> {
        self.drain().map_err(Error::Write)?;
        let decimal_mark = self.decimal_mark();
        if self.is_live() {
            self.start_live().map_err(Error::Write)?;
        }
        self.sink.iter_mut().try_for_each(Sink::finish).map_err(Error::Write)?;
        let outcome = match (self.live, self.sink.and_then(Sink::into_file)) {
            (Some(live), _) => live.finish(),
            (_, Some(spool)) if self.is_spooled => {
                let sink;
                (sink, self.replacement) = Replacement::of(&self.output)?;
                let columns = (&self.columns, self.printing, decimal_mark);
                typed::write_spool(
                    &spool,
                    sink.compressing(self.output.compression),
                    &self.output,
                    columns,
                )
            }
            _ => Ok(()),
        };
        outcome
            .and_then(|()| self.replacement.map_or(Ok(()), Replacement::commit))
            .map_err(Error::Write)
    }
}

fn differ<T: PartialEq>(settings: impl Iterator<Item = Option<T>>) -> bool {
    let mut settled = settings.flatten();
    let first = settled.next();
    settled.any(|other| Some(other) != first)
}

impl fmt::Debug for Printer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Printer({:?}, {:?})", self.output, self.printing)
    }
}
