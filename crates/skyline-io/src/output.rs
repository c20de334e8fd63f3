//! Where results go, and how they are written.

mod arrays;
mod cells;
mod compression;
mod current;
mod destination;
mod encoder;
mod format;
mod inference;
mod name;
mod overwrite;
mod printer;
mod replacement;
mod schema;
mod sink;
mod terminal;
mod text;
mod typed;
mod volumes;

pub(crate) use compression::Compression;
pub use current::Current;
pub use destination::Output;
pub use format::{Format, Printing};
pub use overwrite::check_overwrites;
pub use printer::Printer;
pub use replacement::{publish_file, replace_file};
pub(crate) use sink::{Sink, lock};
pub(crate) use text::csv_line;
pub use volumes::VolumePrinter;
