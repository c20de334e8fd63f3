//! The algorithm that a refusal recommends.
//!
//! This is the only place where the core names an algorithm other than brute force. A caller with
//! a single algorithm crate gets a name in `Error::Unsupported`, and may look it up in the catalog,
//! so the names are part of the API. The catalog's tests check that the advice is true.

use crate::{Relation, Window};

const ENGINE_WIDTH: usize = 64;
const SDRS_WIDTH: usize = 16;

pub(super) fn for_stream(relation: &Relation, window: Window) -> &'static str {
    match relation.reverse_point() {
        None if relation.width() <= ENGINE_WIDTH => "engine",
        Some(_) if relation.width() <= SDRS_WIDTH && window.expires_in_order() => "sdrs",
        _ => "naive",
    }
}

/// Removals come in any order, as per-row expiries do, and the same algorithms take both.
pub(super) fn for_map(relation: &Relation) -> &'static str {
    for_stream(relation, Window::PerRow)
}
