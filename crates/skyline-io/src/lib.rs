//! Files and pipes for skyline queries: delimited text, JSON Lines, Parquet, Arrow IPC and `.npy`.
//!
//! An [`Input`] reads files as batches for `skyline-table`, on several threads. A [`Printer`]
//! writes the rows that come back, a [`Plot`] draws them, and a [`Checkpoint`] lets a run go on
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
mod formula;
mod input;
mod item;
mod layout;
mod notice;
mod output;
mod partition;
mod period;
mod plot;
mod prefix;
mod reading;
mod shape;
mod source;
mod text;

pub use checkpoint::{Checkpoint, Replayed};
pub use columnar::silence_caught_panics;
pub use error::{Error, Malformed, Unfit};
pub use formula::Formulas;
pub use input::{Input, system_clock};
pub use layout::Layout;
pub use notice::Notice;
pub use output::{Format, Output, Printer, Printing, print_volumes};
pub use plot::Plot;
pub use reading::{CommentMark, Dialect, Pipe, Reading};
// These serve the workspace's own front ends.
#[doc(hidden)]
pub use {
    columnar::ArrowColumn,
    input::column_names,
    output::{check_overwrites, replace_file},
    text::{read_pairs, split_list},
};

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
