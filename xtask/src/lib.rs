//! The Rust examples of the README and the manual, as doctests.
//!
//! They are here because no published crate may include a file from outside its own archive.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;
