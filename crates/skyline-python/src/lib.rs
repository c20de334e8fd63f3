//! `skyline._core`, the private half of the Python package. Its type stubs are in
//! `python/skyline/_core.pyi`.
//!
//! Python hands over a table's columns, and gets back the positions of rows. What a query means is
//! decided in `skyline-table`.

mod archive;
mod columns;
mod comparison;
mod errors;
mod feed;
mod measures;
mod objects;
mod plot;
mod question;
mod search;
mod watch;

#[pyo3::pymodule]
mod _core {

    #[pymodule_export]
    use super::archive::Archive;
    #[pymodule_export]
    use super::comparison::{Comparison, Skyline};
    #[pymodule_export]
    use super::feed::{Feed, hashes};
    #[pymodule_export]
    use super::measures::{Targets, carried_on, contributions, distances, growth, subset, volumes};
    #[pymodule_export]
    use super::plot::{plot, plot_comparison};
    #[pymodule_export]
    use super::question::{check, columns_read, migrate_filter, position};
    #[pymodule_export]
    use super::search::Plan;
    #[pymodule_export]
    use super::watch::{Watch, reasons};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
