//! What the fuzz targets share. No input may cause a panic, and every row that is taken must print.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::path::Path;

use clap::Parser;
use skyline_flags::{DialectFlags, QueryFlags, TimeFlags};
use skyline_io::{Format, Input, Output, Printer, Printing, Reading};
use skyline_table::{Length, Query, Watch};

/// Defines a fuzz target from a function that takes bytes. Outside `cargo fuzz`, the program
/// instead replays the files named on its command line.
#[macro_export]
macro_rules! target {
    ($check:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $check(bytes));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args().skip(1).try_for_each(|path| Ok($check(&std::fs::read(path)?)))
        }
    };
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    query: QueryFlags,
    #[arg(long)]
    window: Option<Length>,
    #[arg(long)]
    key: Vec<String>,
    #[command(flatten)]
    time: TimeFlags,
    #[command(flatten)]
    dialect: DialectFlags,
}

/// A query, and how its input is read.
pub struct Case(Query, Reading);

thread_local!(static PIPE: Cell<Vec<u8>> = Cell::default());

/// A pipe that gives a few bytes at a time, so that records arrive in pieces.
struct Drip(Cursor<Vec<u8>>);

impl Read for Drip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(37).read(buffer)
    }
}

impl Case {
    /// Builds a case from flags of the `skyline` program, separated by spaces.
    pub fn new(flags: &str) -> Self {
        let flags = Flags::parse_from([""].into_iter().chain(flags.split_whitespace()));
        let mut question = flags.query.question(flags.window, &flags.time).unwrap();
        question.key = flags.key;
        let mut reading = Reading::default();
        (reading.dialect, reading.resumable) = (flags.dialect.dialect(), question.by != ["_run"]);
        reading.open_pipe = Some(|_| Ok(Box::new(Drip(Cursor::new(PIPE.take())))));
        Self(Query::new(question).unwrap(), reading)
    }

    /// Opens `table` as a pipe, with a watch for the query. `None` if the table's header is
    /// refused.
    pub fn open(&self, table: &[u8]) -> Option<(Input, Watch)> {
        PIPE.set(table.into());
        let input = Input::open(&["-"], &self.0, self.1.clone()).ok()?;
        let algorithm = input.query().first_to_take(skyline_catalog::ALL).unwrap();
        let watch = Watch::new(input.query(), algorithm).unwrap();
        Some((input, watch))
    }

    /// Prints the changes up to the first bad row, in each format of text.
    pub fn watch(&self, table: &[u8]) {
        let Some((mut input, mut watch)) = self.open(table) else { return };
        let printer = |format| {
            let output = Output::new(Some(Path::new("/dev/null")), Some(format));
            Printer::new(&output, &input, Printing::Changes).ok()
        };
        let mut printers = [Format::Csv, Format::Tsv, Format::Jsonl].map(printer);
        while let Ok(Some(batch)) = input.next_batch(usize::MAX) {
            printers.iter_mut().flatten().for_each(|it| it.learn(&input).unwrap());
            let changes = match watch.push(batch) {
                Err(skyline_table::Error::Doubtful(_)) => return,
                changes => changes.unwrap(),
            };
            for (event, record) in changes {
                printers.iter_mut().flatten().for_each(|it| it.change(&event, record).unwrap());
            }
        }
    }
}

/// Uses the first byte to choose one of `things`. Returns the choice and the remaining bytes.
pub fn choose<'a, 'b, T>(things: &'a [T], bytes: &'b [u8]) -> (&'a T, &'b [u8]) {
    let (first, rest) = bytes.split_first().unwrap_or((&0, &[]));
    (&things[usize::from(*first) % things.len()], rest)
}
