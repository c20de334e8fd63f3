//! Delimited text and JSON Lines.
//!
//! One thread at a time cuts the bytes into chunks of whole records (`buffer`), and any thread
//! splits a chunk into a block of fields (`splitter`). A chunk carries its line number, so the
//! result never depends on which thread does that, or when.

mod block;
mod bookmark;
mod buffer;

mod csv;
mod first_rows;
mod heading;
mod json;
mod keys;
mod log;
mod marks;
mod opening;
mod pairs;
mod reader;
mod runs;
mod splitter;

pub(crate) use block::LeftOut;
pub(crate) use bookmark::{Bookmark, Saved, Trail};
pub(crate) use csv::Fields;
pub use csv::split_list;
pub(crate) use first_rows::{FirstRows, Opening};
pub(crate) use log::{POLL, ROTATION};
pub use pairs::read_pairs;
pub(crate) use reader::TextReader;
