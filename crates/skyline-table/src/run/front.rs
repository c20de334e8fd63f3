//! The skyline when the input ends, or whatever else a query picks.

use skyline_core::algorithm::Algorithm;
use skyline_core::{Column, Window};

use super::at_rest::AtRest;
use super::candidates::Candidates;
use super::choice::{Choice, UNPICKED};
use super::live::LiveRows;
use super::store::{Member, Store};
use super::tracker::Tracker;
use super::watch::{Tally, Watch};
use crate::batch::Batch;
use crate::error::Error;
use crate::intake::Intake;
use crate::numbers::Numbers;
use crate::points::Points;
use crate::pool::Pool;
use crate::query::Query;
use crate::remarks::Remarks;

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
    /// Whether the caller will fetch the rows itself, by their [places](Member::place). No record then
    /// needs to be kept, and none is checked for doubts.
    pub skips_records: bool,
}

/// The rows that a [`Front`] has picked, in arrival order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picked {
    /// Each row's [place](Member::place).
    pub places: Vec<u64>,
    /// Each row's rank. It is 1 if the query has no ranks.
    pub ranks: Vec<u32>,
    /// What else there is to say.
    pub remarks: Remarks,
}

/// All that a [`Front`] has found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The rows that the query picks, of all groups, in arrival order.
    pub picked: Vec<Member>,
    /// The rows of the exact skyline that the query does not pick, in arrival order.
    pub passed_over: Vec<Member>,
    /// What else there is to say.
    pub remarks: Remarks,
}

/// Finds the skyline of the rows that are live after the last batch, or whatever else the query
/// [picks](crate::Pick).
///
/// With no window and no keys, the engine's search at rest takes the place of an algorithm that
/// [yields](Algorithm::yields_to_search_at_rest) to it. The engine computes ranks whichever algorithm is
/// given. Ranks need every live row to be kept, unless the search at rest applies.
#[derive(Debug)]
pub struct Front {
    method: Method,
    choice: Choice,
    keeps_values: bool,
    /// The live rows that the query asks about.
    sought: Option<Box<LiveRows>>,
}

#[derive(Debug)]
enum Method {
    AtRest(Box<AtRest>),
    Streaming(Box<Watch>),
    /// A watch of every live row, and one of the skyline if there is to be a tally.
    Live(Box<Watch>, Option<Box<Watch>>),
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
        let FrontSettings { keeps_values, keeps_tally, threads, distinct, skips_records } =
            settings;
        let is_ranked = query.question.pick.has_ranks();
        let is_at_rest =
            query.window == Window::Unbounded && query.question.key.is_empty() && !keeps_tally;
        let method = if is_at_rest && (is_ranked || algorithm.yields_to_search_at_rest()) {
            algorithm.support().check(algorithm.name(), &query.relation, query.window)?;
            Method::AtRest(Box::new(AtRest::new((!skips_records).then(Store::default))))
        } else {
            let mut watch = Box::new(Watch::of_skyline(query, algorithm, threads)?);
            watch.store.keeps_values =
                keeps_values || distinct || query.chooses() || query.has_constraints();
            if is_ranked {
                let mut live = Watch::of_tracker(Tracker::of_live_rows(query, true)?, query, 1);
                live.store.keeps_values = true;
                Method::Live(Box::new(live), keeps_tally.then_some(watch))
            } else {
                Method::Streaming(watch)
            }
        };
        let pool = Pool::new(threads);
        let choice = Choice { query: query.clone(), distinct, numbers: Vec::new(), pool };
        let sought = query.seeks().then(|| LiveRows::new(query).map(Box::new)).transpose()?;
        Ok(Self { method, choice, keeps_values, sought })
    }

    /// Adds a batch of the query's rows.
    ///
    /// # Errors
    /// The batch is of another query, or its table could not give a record.
    pub fn push(&mut self, mut batch: Batch) -> Result<(), Error> {
        self.rebase(&batch.learnt.numbers, (&mut batch.rows.values, batch.query.width()))?;
        self.note_sought(&batch)?;
        match &mut self.method {
            Method::AtRest(rows) => rows.push(batch, &self.choice),
            Method::Streaming(watch) => watch.advance(batch, false),
            Method::Live(rows, watch) => {
                watch.as_mut().map_or(Ok(()), |watch| watch.play(&batch, false))?;
                rows.advance(batch, false)
            }
        }
    }

    /// Lets the intake that feeds this front leave out rows that can no longer be picked, which is quicker
    /// than pushing them. They count as filtered, and get no ids. Call it before each batch is taken.
    pub fn cut_off(&self, intake: &mut Intake) {
        let (Method::AtRest(at_rest), query) = (&self.method, &self.choice.query) else { return };
        let is_signed = |column: &Column| matches!(column, Column::Min | Column::Max);
        let is_safe = query.relation.columns().iter().all(is_signed)
            && query.question.time.is_none()
            && !query.seeks()
            && self.choice.numbers == intake.decoder.learnt.numbers;
        intake.decoder.cutoff.clear();
        intake
            .decoder
            .cutoff
            .extend(at_rest.sieve.iter().filter(|_| is_safe).flat_map(|it| it.cutoff()));
    }

    /// Adds the rows of another front, which another [`Intake`] may have read, as if they
    /// had come after this front's rows. Their ids and their [tables](crate::Record::table) count on.
    ///
    /// # Errors
    /// The fronts differ in their queries or settings, or do not search at rest, or ask about a row. Or a
    /// column's values cannot be compared with those of this front, which must then not be used.
    pub fn merge(&mut self, later: Self) -> Result<(), Error> {
        let [own, other] =
            [&*self, &later].map(|it| (it.choice.query.question(), it.choice.distinct));
        let is_alike = own == other && self.sought.is_none();
        let (Method::AtRest(mut rows), true) = (later.method, is_alike) else {
            return Err(Error::CannotMerge);
        };
        self.rebase(
            &later.choice.numbers,
            (&mut rows.rows.values, later.choice.query.relation.width()),
        )?;
        match &mut self.method {
            Method::AtRest(own) if own.store.is_some() == rows.store.is_some() => {
                own.merge(*rows, &self.choice)
            }
            _ => Err(Error::CannotMerge),
        }
    }

    /// The places of the rows that may yet be picked, whatever rows follow: the skyline or, for N layers or
    /// the top N rows, the first N ranks. So a part of a table need pass on only those. It costs a search.
    ///
    /// # Errors
    /// The front does not search at rest.
    pub fn candidates(&mut self) -> Result<&[u64], Error> {
        let Method::AtRest(at_rest) = &mut self.method else { return Err(Error::CannotMerge) };
        if self.choice.distinct && at_rest.store.is_none() {
            at_rest.rows.keep_distinct();
        }
        at_rest.search(&self.choice)?;
        Ok(&at_rest.rows.places)
    }

    /// Measures values from this front's origins, in place of those of `numbers`.
    fn rebase(&mut self, numbers: &[Numbers], values: (&mut [f64], usize)) -> Result<(), Error> {
        let Choice { numbers: own, query, .. } = &mut self.choice;
        own.extend_from_slice(numbers.get(own.len()..).unwrap_or_default());
        query.rebase(own, numbers, values)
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
            Method::AtRest(_) => None,
            Method::Streaming(watch) => Some(watch.tally()),
            Method::Live(_, watch) => watch.as_deref().map(Watch::tally),
        }
    }

    /// The row that [`Pick::Why`](crate::Pick::Why) asks about, as things stand.
    pub fn sought(&self) -> Option<&Member> {
        self.sought.as_ref()?.iter().next_back()
    }

    /// The rows that the query picks, of all groups, in arrival order.
    ///
    /// # Errors
    /// As [`Self::push`]; or a tolerance is too small, no live row passes the filter of
    /// `Pick::Why`, or a doubtful row is on the skyline or in a rank that rows are picked from.
    pub fn finish(self) -> Result<Vec<Member>, Error> {
        self.finish_answer().map(|answer| answer.picked)
    }

    /// As [`finish`](Self::finish), with all else that was found.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn finish_answer(mut self) -> Result<Answer, Error> {
        let sought = self.checked_sought()?;
        let mut members;
        let (rows, remarks) = match &mut self.method {
            Method::AtRest(at_rest) => {
                let remarks = self.choice.rank_and_pick(&mut at_rest.rows, sought.as_ref())?;
                members = at_rest.members()?;
                (std::mem::take(&mut at_rest.rows), remarks)
            }
            Method::Streaming(watch) | Method::Live(watch, _) => {
                members = watch.take_members()?;
                self.choice.pick_among(&mut members, sought.as_ref())?
            }
        };
        members.iter().chain(self.sought()).try_for_each(|member| member.record.check())?;
        let has_ranks = self.choice.query.question.pick.has_ranks();
        let mut answer = Answer { remarks, ..Answer::default() };
        for (row, mut member) in members.into_iter().enumerate() {
            if self.keeps_values {
                rows.describe(row, &mut member);
            }
            let rank = rows.ranks[row];
            member.is_on_skyline = rows
                .skyline
                .as_ref()
                .map_or(rank == 1, |ids| ids.binary_search(&member.id).is_ok());
            if rank != UNPICKED {
                answer.picked.push(Member { rank: has_ranks.then_some(rank), ..member });
            } else if member.is_on_skyline {
                answer.passed_over.push(member);
            }
        }
        Ok(answer)
    }

    /// As [`finish`](Self::finish), with only the rows' places and ranks. If the settings
    /// [skip the records](FrontSettings::skips_records), that is quicker for many rows.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn finish_places(mut self) -> Result<Picked, Error> {
        let sought = self.checked_sought()?;
        let mut rows = match &mut self.method {
            Method::AtRest(at_rest) if at_rest.store.is_none() => std::mem::take(&mut at_rest.rows),
            _ => {
                let Answer { picked, remarks, .. } = self.finish_answer()?;
                let (places, ranks) =
                    picked.iter().map(|it| (it.place, it.rank.unwrap_or(1))).unzip();
                return Ok(Picked { places, ranks, remarks });
            }
        };
        let remarks = self.choice.rank_and_pick(&mut rows, sought.as_ref())?;
        if rows.ranks.contains(&UNPICKED) {
            rows.keep(&Vec::from_iter((0..rows.len()).filter(|&row| rows.ranks[row] != UNPICKED)));
        }
        Ok(Picked { places: rows.places, ranks: rows.ranks, remarks })
    }

    /// The values of the rows that the query picks, for [`Hypervolume`](crate::Hypervolume) and
    /// [`Indicator`](crate::Indicator). If it picks ranks or the top rows, all the rows that may be among those
    /// are given, and no spread is taken.
    ///
    /// # Errors
    /// As [`finish`](Self::finish), or the settings did not [keep the values](FrontSettings::keeps_values).
    pub fn finish_points(mut self) -> Result<Points, Error> {
        if !self.keeps_values {
            return Err(Error::NoValues);
        }
        let (query, distinct) = (&self.choice.query.clone(), self.choice.distinct);
        let (relation, has_ranks) = (query.relation.clone(), query.question.pick.has_ranks());
        // The indicators skip beaten rows by themselves. But the skylines settle the order of groups.
        let is_picked =
            !query.tolerances.is_empty() || (!has_ranks && !query.question.by.is_empty());
        let mut rows = Candidates::default();
        match &mut self.method {
            Method::AtRest(at_rest) if has_ranks || (at_rest.store.is_none() && !is_picked) => {
                rows = std::mem::take(&mut at_rest.rows)
            }
            Method::Live(watch, _) => {
                watch.take_members()?.iter().for_each(|it| rows.add_member(it, query))
            }
            _ => self.finish()?.iter().for_each(|it| rows.add_member(it, query)),
        }
        if distinct {
            rows.ranks.clear();
            rows.keep_distinct();
        }
        let Candidates { values, violations, places, groups, codes, .. } = rows;
        Ok(Points { relation, values, violations, places, codes: groups, labels: codes.labels })
    }

    fn checked_sought(&self) -> Result<Option<Member>, Error> {
        match (self.sought(), self.choice.query.sought()) {
            (None, Some(filter)) => Err(Error::NoSuchRow { column: filter.column().into() }),
            (None, None) if self.sought.is_some() => Err(Error::NoRowThere),
            (sought, _) => Ok(sought.cloned()),
        }
    }
}
