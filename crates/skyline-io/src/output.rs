//! Where results go, and how they are written.

mod arrays;
mod cells;
mod encoder;
mod format;
mod inference;
mod overwrite;
mod printer;
mod schema;
mod sink;
mod text;
mod typed;
mod volumes;

pub(crate) use cells::Tables;
pub use format::{Format, Output, Printing};
pub use overwrite::check_distinct;
pub use printer::Printer;
pub(crate) use sink::Sink;
pub use volumes::print_volumes;
