//! The skyline when the input ends.

use std::collections::HashSet;

use skyline_core::Window;
use skyline_core::algorithm::Algorithm;

use super::candidates::Candidates;
use super::store::Member;
use super::watch::{Tally, Watch, is_engine};
use crate::batch::Batch;
use crate::error::Error;
use crate::query::Query;

/// What a [`Front`] does beyond finding its rows.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FrontSettings {
    /// Whether each [`Member`] has its values and group.
    pub keeps_values: bool,
    /// Whether there is a [tally](Front::tally). It counts changes, so rows then go through the
    /// streaming algorithm even with no window.
    pub keeps_tally: bool,
    /// How many threads may search. Below 2, only the caller's does.
    pub threads: usize,
}

/// Finds the skyline of the rows that are live after the last batch.
///
/// With no window and no keys, the engine's static search takes the place of its streaming one.
#[derive(Debug)]
pub struct Front(Method);

#[derive(Debug)]
enum Method {
    Static(Box<Candidates>),
    Streaming(Box<Watch>),
}

impl Front {
    /// An empty skyline.
    ///
    /// # Errors
    /// The algorithm cannot take the query.
    pub fn new(
        query: &Query,
        algorithm: impl Algorithm,
        settings: FrontSettings,
    ) -> Result<Self, Error> {
        let is_static = is_engine(&algorithm)
            && query.window == Window::Unbounded
            && query.question.key.is_empty()
            && !settings.keeps_tally;
        let mut watch = Watch::with_threads(query, algorithm, settings.threads)?;
        watch.store.keeps_values = settings.keeps_values;
        Ok(Self(if is_static {
            let relation = query.relation.clone();
            Method::Static(Box::new(Candidates::new(relation, watch.store, settings.threads)))
        } else {
            Method::Streaming(Box::new(watch))
        }))
    }

    /// Adds a batch of the query's rows.
    ///
    /// # Errors
    /// The batch is of another query, or its table could not give a record.
    pub fn push(&mut self, batch: Batch) -> Result<(), Error> {
        match &mut self.0 {
            Method::Static(candidates) => candidates.push(batch),
            Method::Streaming(watch) => watch.advance(batch, false),
        }
    }

    /// The totals so far. They are there at least if the settings asked for them.
    pub fn tally(&self) -> Option<Tally> {
        match &self.0 {
            Method::Static(_) => None,
            Method::Streaming(watch) => Some(watch.tally()),
        }
    }

    /// The rows on the skyline, of all groups, in arrival order.
    ///
    /// # Errors
    /// As [`Self::push`].
    pub fn finish(self) -> Result<Vec<Member>, Error> {
        match self.0 {
            Method::Static(candidates) => candidates.finish(),
            Method::Streaming(mut watch) => watch.take_members(),
        }
    }
}

impl Member {
    /// Of members that are equal in their values and group, leaves only the first. They must have
    /// [kept those](FrontSettings::keeps_values).
    pub fn keep_distinct(members: &mut Vec<Self>) {
        let mut seen = HashSet::new();
        members.retain(|member| {
            let bits: Vec<u64> = member.values.iter().map(|value| value.to_bits()).collect();
            seen.insert((bits, member.group.clone()))
        });
    }
}
