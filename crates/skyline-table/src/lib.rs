//! Skyline queries by column name, run over batches of rows from any table.
//!
//! A [`Question`] names columns, and is checked into a [`Query`]. A table hands over a [`Block`] of
//! the query's [`Column`]s. An [`Intake`] turns blocks into [`Batch`]es of exact values in time
//! order. A [`Front`] then finds the final skyline, or whatever else the question [picks](Pick), and
//! a [`Watch`] reports every change. [`Hypervolume`] and [`Indicator`] measure a skyline, and a
//! [`Comparer`] sets it beside another.
//!
//! This crate opens no file and prints nothing. `skyline-io` has the formats.
//!
//! ```
//! use std::sync::Arc;
//!
//! use arrow_array::{Int32Array, StringArray};
//! use skyline_table::*;
//!
//! let mut question = Question::default();
//! (question.min, question.max) = (vec!["price".into()], vec!["stars".into()]);
//! let query = Query::new(question)?;
//!
//! let mut intake = Intake::new(&query);
//! intake.begin(&Header::new(vec!["Price".into(), "Stars".into()]), Notation::default())?;
//! let price = Column::of_arrow(&StringArray::from(vec!["$90", "$80"]), Scalar::Text);
//! let stars = Column::of_arrow(&Int32Array::from(vec![3, 4]), Scalar::Signed(32));
//! let hotels = Block::new(vec![price, stars], 2, Arc::new(Numbered::default()));
//! let (batch, outcome) = intake.take(&hotels, &mut (0..2), None);
//! outcome?;
//!
//! let mut front = Front::new(&query, skyline_engine::Engine::new(), FrontSettings::default())?;
//! front.push(batch)?;
//! assert_eq!(front.finish_places()?.places, [2]);
//! # Ok::<(), Error>(())
//! ```

mod batch;
mod block;
mod column;
mod comparison;
mod conventions;
mod counts;
mod decoded;
mod decoder;
mod doubt;
mod error;
mod filter;
mod gate;
mod groups;
mod header;
mod hypervolume;
mod indicator;
mod intake;
mod labels;
mod learnt;
mod numbers;
mod place;
mod points;
mod pool;
mod problem;
mod query;
mod question;
mod records;
mod remarks;
mod reorder;
mod rows;
mod run;
mod stored;
mod target;
mod tolerance;

pub use batch::{Batch, JournalEntry, Withdrawal};
pub use block::Block;
pub use column::{Column, Fields, Period, Scalar};
pub use comparison::{Comparer, Comparison, Side};
pub use counts::Counts;
pub use decoder::{Decoder, Draft};
pub use doubt::{Doubt, DoubtfulRow, Lookalike};
pub use error::{BoxError, Error, FieldError};
pub use filter::{Filter, FilterError};
pub use groups::{group_codes, group_hashes};
pub use header::Header;
pub use hypervolume::{ChosenReference, Growth, Hypervolume, Measuring, Step};
pub use indicator::Indicator;
pub use intake::{Intake, Omissions, Taken};
pub use numbers::Scale;
pub use place::Place;
pub use points::{Figure, Points};
pub use problem::Problem;
pub use query::{Query, Role};
pub use question::{Doubtful, Late, Length, Missing, Pick, Question};
pub use records::{Numbered, Record, Records};
pub use remarks::{Infeasibility, Remarks};
pub use run::{
    Answer, Event, Front, FrontSettings, LiveRows, Member, Picked, Snapshot, Snapshots, Tally,
    Watch,
};
pub use skyline_select::Status;
pub use skyline_text::{
    DateOrder, DurationError, Field, Mark, Notation, Style, Unit, Unreadable, parse_duration,
};
pub use stored::migrate_filter;
pub use target::Target;
pub use tolerance::{Tolerance, ToleranceError};
