//! Files and pipes for skyline queries: delimited text, JSON Lines, Parquet, Arrow IPC, `.npy` and `.xlsx`.
//!
//! An [`Input`] reads files as batches for `skyline-table`, on several threads. A [`Printer`]
//! writes the rows that come back, and a [`Checkpoint`] lets a run go on
//! later. This crate handles no signal, and writes nothing to standard error.
//!
//! ```
//! use skyline_io::{Input, Output, Printer, Printing, Reading};
//! use skyline_table::{Front, FrontSettings, Query, Question};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (hotels, best) = (folder.path().join("hotels.csv"), folder.path().join("best.jsonl"));
//! std::fs::write(&hotels, "name;price\nInn;80,5\nSpa;120\n")?;
//! let mut question = Question::default();
//! question.min.push("price".into());
//!
//! let mut input = Input::open(&[hotels], &Query::new(question)?, Reading::default())?;
//! let mut front = Front::new(input.query(), skyline_engine::Engine::new(), FrontSettings::default())?;
//! while let Some(batch) = input.next_batch(usize::MAX)? {
//!     front.push(batch)?;
//! }
//! let mut printer = Printer::new(&Output::new(Some(&best), None), &input, Printing::Rows)?;
//! for member in front.finish()? {
//!     printer.row(&member.record)?;
//! }
//! printer.finish()?;
//! assert_eq!(std::fs::read_to_string(best)?, "{\"name\":\"Inn\",\"price\":80.5}\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ahead;
mod checkpoint;
mod columnar;
mod draft;
mod error;
mod feed;
mod folder;
mod growing;
mod input;
mod item;
mod layout;
mod notice;
mod origin;
mod output;
mod prefix;
mod reading;
mod shape;
mod source;
mod text;
mod workbook;

pub use checkpoint::{Checkpoint, Replayed};
pub use error::{Error, Gap, Malformed, Unfit};
pub use folder::data_files;
pub use input::{Input, column_names};
pub use layout::Layout;
pub use notice::Notice;
pub use origin::silence_caught_panics;
pub use output::{
    Current, Format, Output, Printer, Printing, VolumePrinter, check_overwrites, publish_file,
    replace_file,
};
pub use reading::{CommentMark, Dialect, Pipe, Reading, system_clock};
pub use skyline_text::Formulas;
pub use text::{read_pairs, split_list};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
