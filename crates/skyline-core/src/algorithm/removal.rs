//! The trait behind a [`SkylineMap`](crate::SkylineMap).

use std::fmt::Debug;

/// The skyline of one group, from which any row can be removed at any time.
///
/// There is no clock here: a row that expires is removed like any other. The caller gives each row
/// a *label*, which no other live row has. Whenever a row enters or leaves the skyline, by its own
/// removal too, its label goes into `flips`. A row may flip more than once in a call.
pub trait Removable: Debug + Send + Sync {
    /// Takes a row with this [key](crate::Relation::key), and returns a handle for it.
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize;

    /// Takes out a live row. Its handle may then be used again.
    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>);

    /// The key of a live row.
    fn key(&self, handle: usize) -> &[f64];

    /// The label of a member that beats a key, if any does. In a reverse skyline, the label of
    /// any live row that excludes the key.
    fn dominator(&self, key: &[f64]) -> Option<usize>;
}
