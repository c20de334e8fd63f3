//! Parquet, Arrow IPC and `.npy`. Each is read as Arrow arrays, a block of rows at a time.

mod block;
mod ipc;
mod items;
mod npy;
mod parquet;
mod paths;
mod reader;
mod shared_file;

pub(crate) use reader::{ColumnReader, Completion};
