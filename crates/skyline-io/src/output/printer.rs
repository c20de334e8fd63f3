//! Prints rows or changes in any format.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::Arc;

use skyline_table::{Event, Mark, Record, Snapshot, Style};

use super::cells::Tables;
use super::format::{Format, Lead, Output, Printing};
use super::replacement::Replacement;
use super::schema::Columns;
use super::sink::Sink;
use super::text;
use super::typed::{self, Live};
use crate::error::Error;
use crate::layout::Layout;
use crate::prefix::Prefix;

const BUFFER: usize = 64 << 10;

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
    /// Opens the output. A file of text for changes or snapshots is emptied now.
    ///
    /// # Errors
    /// The output cannot be written, or an input column has the name of
    /// a column that changes, ranks or snapshots add.
    pub fn new(output: &Output, first: &Arc<Layout>, printing: Printing) -> Result<Self, Error> {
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
            path => Replacement::begin(path)?,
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
        if let Some(path) = output.path.as_deref().filter(|_| is_spooled) {
            Sink::check_creatable(path)?;
        }
        let columns =
            if output.format.is_typed() { Columns::of(first)? } else { Columns::default() };
        let (mut tables, mut buffer) = (Tables::default(), Vec::new());
        tables.add(first);
        if output.format == Format::Csv && sink.written.length == 0 {
            text::write_csv_header(&mut buffer, output, &mut tables, printing)
                .map_err(Error::Write)?;
        }
        Ok(Self {
            output: output.clone(),
            printing,
            tables,
            columns,
            has_printed: false,
            buffer,
            sink: Some(sink),
            is_spooled,
            replacement: None,
            live: None,
            style: None,
        })
    }

    /// Learns of any further tables, given the [layouts](crate::Input::layouts) of all so far. Call
    /// it before printing their records.
    ///
    /// # Errors
    /// Rows have already been printed with the column types of a typed first table, and a later
    /// table has different types.
    pub fn learn(&mut self, layouts: &[Arc<Layout>]) -> Result<(), Error> {
        for layout in layouts.iter().skip(self.tables.all.len()) {
            self.output.check_room(layout, self.printing)?;
            self.columns.admit(self.tables.add(layout), self.has_printed)?;
        }
        Ok(())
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

    /// Prints a change.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn change(&mut self, event: &Event<impl Display>, record: &Record) -> Result<(), Error> {
        self.style = event.style;
        self.print(Lead::Change(event), record).map_err(Error::Write)
    }

    /// Prints a row of a snapshot.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn snapshot(&mut self, snapshot: Snapshot, record: &Record) -> Result<(), Error> {
        self.style = snapshot.style;
        self.print(<Lead<'_>>::Snapshot(snapshot), record).map_err(Error::Write)
    }

    fn print(&mut self, lead: Lead<'_, impl Display>, record: &Record) -> io::Result<()> {
        if record.table >= self.tables.all.len() || lead.printing() != self.printing {
            return Err(io::Error::other(
                "the printer was not told of this table or this kind of row",
            ));
        }
        self.has_printed = true;
        if self.output.format.is_typed() {
            typed::spool_row(&mut self.buffer, (&mut self.tables, &self.columns), lead, record)?;
        } else {
            text::write_line(&mut self.buffer, &self.output, &mut self.tables, lead, record)?;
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
        self.drain().map_err(Error::Write)
    }

    /// Flushes, and syncs a file to disk. Returns the length and checksum of all that has been
    /// written to the output or its spool.
    pub(crate) fn settle(&mut self) -> Result<Prefix, Error> {
        self.flush()?;
        let Some(sink) = &self.sink else { return Ok(Prefix::default()) };
        sink.sync().map(|()| sink.written).map_err(Error::Write)
    }

    /// Ends the output. In Parquet and Arrow, columns of text become numbers where all their values
    /// are numbers with the [input's decimal mark](crate::Input::decimal_mark).
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn finish(mut self, decimal_mark: Option<Mark>) -> Result<(), Error> {
        self.flush()?;
        if self.is_live() {
            self.start_live().map_err(Error::Write)?;
        }
        self.sink.iter_mut().try_for_each(Sink::cut_stale_end).map_err(Error::Write)?;
        let outcome = match (self.live, self.sink.and_then(Sink::into_file)) {
            (Some(live), _) => live.finish(),
            (_, Some(spool)) if self.is_spooled => {
                let sink;
                (sink, self.replacement) = Replacement::begin(self.output.path.as_deref())?;
                let columns = (&self.columns, self.printing, decimal_mark);
                typed::write_spool(&spool, sink, &self.output, columns)
            }
            _ => Ok(()),
        };
        outcome
            .and_then(|()| self.replacement.map_or(Ok(()), Replacement::commit))
            .map_err(Error::Write)
    }
}

impl fmt::Debug for Printer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Printer({:?}, {:?})", self.output, self.printing)
    }
}
