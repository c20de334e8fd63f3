//! The skyline when the input ends, or whatever else a query picks.

use skyline_core::Window;
use skyline_core::algorithm::Algorithm;
use skyline_engine::Depth;

use super::candidates::Candidates;
use super::choice::Choice;
use super::live::LiveRows;
use super::pool::Pool;
use super::store::Member;
use super::watch::{Tally, Watch, is_engine};
use crate::batch::Batch;
use crate::error::Error;
use crate::query::Query;
use crate::question::Pick;

/// What a [`Front`] does beyond finding its rows.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FrontSettings {
    /// Whether each [`Member`] has its values and group.
    pub keeps_values: bool,
    /// Whether to keep a [tally](Front::tally). A tally counts changes, so rows then go through the
    /// streaming algorithm even with no window.
    pub keeps_tally: bool,
    /// How many threads may search. With 0 or 1, only the caller's thread does.
    pub threads: usize,
    /// Whether only the first is kept of rows that are equal in their values and group.
    pub distinct: bool,
}

/// Finds the skyline of the rows that are live after the last batch, or whatever else the query
/// [picks](Pick).
///
/// With no window and no keys, the engine's static search takes the place of its streaming one. The
/// engine computes ranks whichever algorithm is given. Ranks need every live row to be kept, unless
/// the static search applies and can drop the rows that are ranked too deep.
#[derive(Debug)]
pub struct Front {
    method: Method,
    choice: Choice,
    distinct: bool,
    /// The live rows that pass the filter of [`Pick::Why`].
    sought: Option<LiveRows>,
}

#[derive(Debug)]
enum Method {
    Static(Box<Candidates>),
    Streaming(Box<Watch>),
    /// Every live row, and a watch if there is to be a tally.
    Live(Box<LiveRows>, Option<Box<Watch>>),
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
        let is_ranked = query.question.pick.has_ranks();
        let is_static = (is_ranked || is_engine(&algorithm))
            && query.window == Window::Unbounded
            && query.question.key.is_empty()
            && !settings.keeps_tally;
        let mut watch = Watch::of_skyline(query, algorithm, settings.threads)?;
        watch.store.keeps_values = settings.keeps_values || settings.distinct || query.chooses();
        let method = if is_static {
            let (relation, depth) =
                (query.relation.clone(), Depth::Layers(deepest_rank_needed(query)));
            Method::Static(Box::new(Candidates::new(
                relation,
                watch.store,
                depth,
                settings.threads,
            )))
        } else if is_ranked {
            Method::Live(
                Box::new(LiveRows::new(query.window)),
                settings.keeps_tally.then(|| Box::new(watch)),
            )
        } else {
            Method::Streaming(Box::new(watch))
        };
        Ok(Self {
            method,
            choice: Choice {
                query: query.clone(),
                numbers: Vec::new(),
                pool: Pool::new(settings.threads),
            },
            distinct: settings.distinct,
            sought: query.sought().map(|_| LiveRows::new(query.window)),
        })
    }

    /// Adds a batch of the query's rows.
    ///
    /// # Errors
    /// The batch is of another query, or its table could not give a record.
    pub fn push(&mut self, batch: Batch) -> Result<(), Error> {
        self.choice.numbers.clone_from(&batch.numbers);
        self.note_sought(&batch)?;
        match &mut self.method {
            Method::Static(candidates) => candidates.push(batch),
            Method::Streaming(watch) => watch.advance(batch, false),
            Method::Live(rows, watch) => {
                watch.as_mut().map_or(Ok(()), |watch| watch.play(&batch, false))?;
                rows.push(&batch, |_, _| true)
            }
        }
    }

    fn note_sought(&mut self, batch: &Batch) -> Result<(), Error> {
        let (Some(sought), query) = (&mut self.sought, &self.choice.query) else { return Ok(()) };
        let is_sought = &batch.rows.is_sought;
        if !query.question.key.is_empty()
            || matches!(query.window, Window::PerRow | Window::CountPerGroup(_))
        {
            return sought.push(batch, |_, row| is_sought.get(row) == Some(&true));
        }
        // Rows expire in arrival order here, so no earlier match can outlive the latest. Only the
        // latest needs to be kept.
        let last = is_sought.iter().rposition(|&is_sought| is_sought);
        sought.retain(|_| last.is_none());
        sought.push(batch, |_, row| Some(row) == last)
    }

    /// The totals of the exact skyline so far. They may be `None` unless the settings asked for a
    /// tally.
    pub fn tally(&self) -> Option<Tally> {
        match &self.method {
            Method::Static(_) => None,
            Method::Streaming(watch) => Some(watch.tally()),
            Method::Live(_, watch) => watch.as_deref().map(Watch::tally),
        }
    }

    /// The row that [`Pick::Why`] asks about, as things stand.
    pub fn sought(&self) -> Option<&Member> {
        self.sought.as_ref()?.iter().next_back()
    }

    /// The rows that the query picks, of all groups, in arrival order.
    ///
    /// # Errors
    /// As [`Self::push`]; or a tolerance is too small, no live row passes the filter of
    /// `Pick::Why`, or a doubtful row is on the skyline or in a rank that rows are picked from.
    pub fn finish(self) -> Result<Vec<Member>, Error> {
        let (query, sought) = (&self.choice.query, self.sought().cloned());
        let mut members = match (self.method, &query.question.pick) {
            (Method::Static(candidates), &Pick::Top(count))
                if query.tolerances.is_empty() && !self.distinct =>
            {
                candidates.finish(Depth::Rows(count))?
            }
            (Method::Static(candidates), _) => {
                candidates.finish(Depth::Layers(deepest_rank_needed(query)))?
            }
            (Method::Streaming(mut watch), _) => watch.take_members()?,
            (Method::Live(rows, _), _) => rows.into_members(),
        };
        if self.distinct {
            Member::keep_distinct(&mut members);
        }
        if !query.question.pick.has_ranks() {
            members.iter().chain(&sought).try_for_each(|member| member.record.check())?;
        }
        match query.sought() {
            Some(filter) => {
                let sought = sought.ok_or(Error::NoSuchRow { column: filter.column().into() })?;
                self.choice.beating(members, sought)
            }
            None if query.chooses() => self.choice.pick(members),
            None => Ok(members),
        }
    }
}

/// The deepest rank that must be kept. A deeper row can never be picked, whatever rows follow.
fn deepest_rank_needed(query: &Query) -> u32 {
    match query.question.pick {
        // With a tolerance, the row that stands for an unbeaten box is itself unbeaten, so rank 1
        // is enough. The row that stands for a deeper box may be of any rank.
        Pick::Skyline | Pick::Why(_) => 1,
        _ if !query.tolerances.is_empty() => u32::MAX,
        Pick::Layers(last) => last,
        // Later rows may push those that are the top rows now below a row that is deeper at
        // present. So keep N ranks, and not just N rows.
        Pick::Top(count) => count.try_into().unwrap_or(u32::MAX),
    }
}
