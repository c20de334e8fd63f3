//! Parquet, Arrow IPC and `.npy`. Each is read as Arrow arrays, a block of rows at a time.

mod block;
mod column;
mod ipc;
mod npy;
mod origin;
mod parquet;
mod paths;
mod reader;
mod shared_file;

pub use column::Column as ArrowColumn;
pub use origin::silence_caught_panics;
pub(crate) use reader::{ColumnReader, Completion};
