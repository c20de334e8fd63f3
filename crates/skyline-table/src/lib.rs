//! Skyline queries by column name, run over batches of rows from any table.
//!
//! A [`Question`] names columns, and is checked into a [`Query`]. A table hands over its
//! [`Records`], whatever their format. An [`Intake`] turns the records into [`Batch`]es of exact
//! values in time order. A [`Front`] then finds the final skyline, or whatever else the question
//! [picks](Pick), and a [`Watch`] reports every change. [`Hypervolume`] measures a skyline.
//!
//! This crate opens no file and prints nothing. `skyline-io` has the formats.
//!
//! ```
//! use std::sync::Arc;
//!
//! use skyline_table::*;
//!
//! struct Hotels(Vec<[&'static str; 2]>);
//!
//! impl Records for Hotels {
//!     fn len(&self) -> usize { self.0.len() }
//!     fn size(&self) -> usize { 32 * self.0.len() }
//!     fn place(&self, record: usize) -> Place { Place::Row(record as u64 + 1) }
//!     fn field(&self, record: usize, column: usize) -> Field<'_> {
//!         Field::Text(self.0[record][column].as_bytes())
//!     }
//!     fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
//!         records.iter().for_each(|&record| keep(self.0[record as usize].join(" ").as_bytes()));
//!         Ok(())
//!     }
//! }
//!
//! let mut question = Question::default();
//! (question.min, question.max) = (vec!["price".into()], vec!["stars".into()]);
//! let query = Query::new(question)?;
//!
//! let mut intake = Intake::new(&query);
//! intake.begin(&Header::new(vec!["Price".into(), "Stars".into()]), Notation::default())?;
//! let hotels = Arc::new(Hotels(vec![["$80", "4"], ["$90", "3"]]));
//! let (batch, outcome) = intake.take(&hotels, &mut (0..2), None);
//! outcome?;
//!
//! let mut front = Front::new(&query, skyline_engine::Engine::new(), FrontSettings::default())?;
//! front.push(batch)?;
//! assert_eq!(&*front.finish()?[0].record.bytes, b"$80 4");
//! # Ok::<(), Error>(())
//! ```

mod batch;
mod cell;
mod conventions;
mod dates;
mod decoded;
mod decoder;
mod doubt;
mod duration;
mod error;
mod field;
mod filter;
mod fixed_point;
mod gate;
mod header;
mod held;
mod hypervolume;
mod intake;
mod labels;
mod missing;
mod notation;
mod numbers;
mod place;
mod problem;
mod query;
mod question;
mod quote;
mod records;
mod reorder;
mod respelling;
mod run;
mod stored;
mod tile;
mod time;
mod tolerance;

pub use batch::{Batch, Withdrawal};
pub use cell::Target;
pub use dates::DateOrder;
pub use decoder::{Decoder, Draft};
pub use doubt::{Doubt, DoubtfulRow, Lookalike};
pub use duration::{DurationError, parse_duration};
pub use error::{BoxError, Error, FieldError};
pub use field::Field;
pub use filter::{Filter, FilterError};
pub use header::Header;
pub use hypervolume::{Hypervolume, Volumes};
pub use intake::{Counts, Intake, Omissions, Taken};
pub use notation::{Mark, Notation};
pub use place::Place;
pub use problem::Problem;
pub use query::{Query, Role};
pub use question::{Doubtful, Late, Length, Missing, Pick, Question};
pub use records::{Record, Records};
pub use respelling::{Keeping, Respeller};
pub use run::{Event, Front, FrontSettings, Member, Snapshot, Snapshots, Tally, Watch};
pub use stored::{JournalEntry, migrate_filter};
pub use time::{Style, Unit};
pub use tolerance::{Tolerance, ToleranceError};
// These serve the workspace's own formats and front ends.
#[doc(hidden)]
pub use {
    cell::{is_missing, is_value},
    duration::duration_at_least,
    notation::is_number,
    quote::quoted,
    run::LiveRows,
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
