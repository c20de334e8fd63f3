//! `skyline._core`, the private half of the Python package. Its type stubs are in
//! `python/skyline/_core.pyi`.
//!
//! Python hands over a frame one block of rows at a time, and gets back positions. What a query
//! means is decided in `skyline-table`.

mod block;
mod cell;
mod errors;
mod plain;
mod question;
mod search;
mod watch;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::plain::{plain_mask, plain_mask_of_columns, plain_ranks};
    #[pymodule_export]
    use super::question::{check, columns, migrate_filter, position};
    #[pymodule_export]
    use super::search::Search;
    #[pymodule_export]
    use super::watch::Watch;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
