//! Where results go, and how they are written.

mod arrays;
mod cells;
mod encoder;
mod format;
mod inference;
mod overwrite;
mod printer;
mod replacement;
mod schema;
mod sink;
mod text;
mod typed;
mod volumes;

pub(crate) use cells::Tables;
pub use format::{Format, Output, Printing};
pub use overwrite::check_overwrites;
pub use printer::Printer;
pub use replacement::replace_file;
pub(crate) use sink::{Sink, lock};
pub use volumes::print_volumes;
