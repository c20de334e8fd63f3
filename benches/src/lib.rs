//! Compares skyline algorithms side by side: ours, and any of yours.
//!
//! A program whose `main` just calls [`Runner`] takes all the flags of `cargo xtask bench`, checks
//! that every algorithm gives the same answers, and writes the same report. See
//! `examples/your_own.rs`. This crate counts heap bytes with a global allocator, so such a program
//! cannot set its own.

mod checksum;
mod choosing;
mod columns;
mod contender;
mod data;
mod failure;
mod figures;
mod frames;
mod grid;
mod heap;
mod keyed;
mod machine;
mod mappings;
mod measure;
mod options;
mod outcome;
mod plot;
mod process;
mod program;
mod python;
mod recent;
mod report;
mod runner;
mod scenario;
mod settings;
mod solvers;
mod suite;
mod summary;
mod table;
mod workload;

pub use runner::Runner;
pub use settings::Settings;
#[doc(no_inline)]
pub use skyline_core::*;
