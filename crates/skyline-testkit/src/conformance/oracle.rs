//! The oracle: the definitions, applied by brute force to raw values. It shares no logic with
//! `Skyline`, so the suite tests that type as well as the algorithm.

use std::collections::BTreeSet;
use std::ops::Range;

use skyline_core::{Change, Column, Error, Member, NEVER, Reason, RowId, Tick, Window};

use super::case::{Arrival, Case, Judge};
use super::columns::Rule;

/// A change: step, tick, row and reason.
type Expected = (u64, Tick, RowId, Reason);

pub(super) struct Live<'a> {
    pub(super) id: RowId,
    arrived: Tick,
    expiry: Tick,
    /// How many rows of the same group have arrived after this one.
    followers: u64,
    pub(super) row: &'a Arrival,
    pub(super) beaten_by: usize,
}

pub(super) struct Oracle<'a> {
    case: &'a Case,
    pub(super) live: Vec<Live<'a>>,
    pub(super) arrivals: RowId,
    steps: u64,
    now: Tick,
    pub(super) skyline: BTreeSet<RowId>,
    pub(super) changes: Vec<Expected>,
    pub(super) refuses_duplicates: bool,
}

fn no_worse(rules: &[Rule], a: &Arrival, b: &Arrival) -> bool {
    rules.iter().zip(a.values.iter().zip(&b.values)).all(|(rule, (&a, &b))| rule.at_least(a, b))
}

pub(super) fn beats(judge: &Judge, a: &Arrival, b: &Arrival) -> bool {
    a.group == b.group
        && match judge {
            Judge::Pareto(rules) => no_worse(rules, a, b) && !no_worse(rules, b, a),
            Judge::Reverse(point) => point.excludes(&a.values, &b.values),
        }
}

pub(super) fn equals(judge: &Judge, a: &Arrival, b: &Arrival) -> bool {
    a.group == b.group
        && match judge {
            Judge::Pareto(rules) => no_worse(rules, a, b) && no_worse(rules, b, a),
            Judge::Reverse(_) => a.values == b.values,
        }
}

impl<'a> Oracle<'a> {
    pub(super) fn new(case: &'a Case) -> Self {
        Self {
            case,
            live: vec![],
            arrivals: 0,
            steps: 0,
            skyline: BTreeSet::new(),
            changes: vec![],
            refuses_duplicates: false,
            now: 0,
        }
    }

    pub(super) fn arrive(&mut self, row: &'a Arrival) {
        self.replace(None, row);
    }

    /// Adds `row`, and in the same step removes the row `old` if that is still live.
    pub(super) fn replace(&mut self, old: Option<RowId>, row: &'a Arrival) {
        self.arrivals += 1;
        let id = self.arrivals;
        let (now, expiry) = match self.case.window {
            Window::Count(length) => (id as Tick, (id + length) as Tick),
            Window::Time(length) => (row.time, row.time + length as Tick),
            Window::PerRow => (row.time, row.until),
            _ => (id as Tick, NEVER),
        };
        if self.case.window.is_timed() {
            self.advance(now);
        } else {
            self.take_out(|other| other.expiry <= now);
        }
        if let Window::CountPerGroup(length) = self.case.window {
            self.live
                .iter_mut()
                .for_each(|other| other.followers += u64::from(other.row.group == row.group));
            self.take_out(|other| other.followers == length);
        }
        let replaced = self.take_out(|other| Some(other.id) == old);
        let judge = &self.case.judge;
        if !(self.refuses_duplicates && self.live.iter().any(|other| equals(judge, other.row, row)))
        {
            let mut beaten_by = 0;
            for other in &mut self.live {
                beaten_by += usize::from(beats(judge, other.row, row));
                other.beaten_by += usize::from(beats(judge, row, other.row));
            }
            self.live.push(Live { id, arrived: now, expiry, followers: 0, row, beaten_by });
        }
        self.now = now;
        self.end_step(now, Some(id), replaced.map(|old| (old, Reason::Replaced)));
    }

    pub(super) fn remove(&mut self, old: RowId) {
        self.take_out(|row| row.id == old);
        self.end_step(self.now, None, Some((old, Reason::Removed)));
    }

    pub(super) fn advance(&mut self, now: Tick) {
        while let Some(next) = self.live.iter().map(|row| row.expiry).min()
            && next <= now
            && next != NEVER
        {
            self.take_out(|row| row.expiry <= next);
            self.end_step(next, None, None);
        }
        self.now = now;
    }

    /// The skyline of only those live rows whose age, in ticks before `now`, lies in `ages`.
    pub(super) fn of_ages(&self, now: Tick, ages: Range<u64>) -> Vec<RowId> {
        let rows = || self.live.iter().filter(|row| ages.contains(&now.abs_diff(row.arrived)));
        let unbeaten = |own: &&Live<'_>| {
            !rows().any(|other| other.id != own.id && beats(&self.case.judge, other.row, own.row))
        };
        rows().filter(unbeaten).map(|row| row.id).collect()
    }

    pub(super) fn check_changes(&self, changes: &[Change]) -> Result<(), String> {
        let changes: Vec<Expected> =
            changes.iter().map(|it| (it.step(), it.at(), it.row(), it.reason())).collect();
        let same = changes.iter().zip(&self.changes).take_while(|(a, b)| a == b).count();
        match (changes.get(same), self.changes.get(same)) {
            (None, None) => Ok(()),
            (found, expected) => {
                Err(format!("change {same} is {found:?}, but should be {expected:?}"))
            }
        }
    }

    pub(super) fn check_members<P>(
        &self,
        found: impl Iterator<Item = Member<P>>,
    ) -> Result<(), String> {
        let relation = self.case.relation();
        let shown = |(&value, column): (&f64, &Column)| match column {
            Column::Near(target) if relation.reverse_point().is_none() => (value - target).abs(),
            _ => value,
        };
        let describe = |live: &Live<'_>| {
            let values = live.row.values.iter().zip(relation.columns()).map(shown).collect();
            (live.id, values, live.row.group.into())
        };
        let expected: Vec<_> =
            self.live.iter().filter(|row| row.beaten_by == 0).map(describe).collect();
        match found.map(|it| (it.row, it.values, it.group)).collect::<Vec<_>>() {
            found if found == expected => Ok(()),
            found => Err(format!("the members are {found:?}, but should be {expected:?}")),
        }
    }

    pub(super) fn check_dominator(
        &self,
        row: &Arrival,
        found: Result<Option<RowId>, Error>,
    ) -> Result<(), String> {
        let judge = &self.case.judge;
        let may_stand =
            |other: &&Live<'_>| other.beaten_by == 0 || matches!(judge, Judge::Reverse(_));
        let rivals =
            self.live.iter().filter(may_stand).filter(|other| beats(judge, other.row, row));
        let rivals: Vec<RowId> = rivals.map(|other| other.id).collect();
        match found {
            Ok(found) if found.map_or(rivals.is_empty(), |id| rivals.contains(&id)) => Ok(()),
            found => Err(format!(
                "the dominator of {row:?} is {found:?}, but should be one of {rivals:?}"
            )),
        }
    }

    /// Removes every live row for which `goes` is true, and returns the id of the last one removed.
    fn take_out(&mut self, goes: impl Fn(&Live<'_>) -> bool) -> Option<RowId> {
        let gone: Vec<_> = self.live.extract_if(.., |row| goes(row)).collect();
        for old in &gone {
            for other in &mut self.live {
                other.beaten_by -= usize::from(beats(&self.case.judge, old.row, other.row));
            }
        }
        gone.last().map(|old| old.id)
    }

    /// Recomputes the skyline, and records how it differs from the last as one step's changes.
    /// `ended` is a row that was replaced or removed in this step, with that reason.
    fn end_step(&mut self, at: Tick, arrival: Option<RowId>, ended: Option<(RowId, Reason)>) {
        let unbeaten = self.live.iter().filter(|row| row.beaten_by == 0);
        let skyline: BTreeSet<RowId> = unbeaten.map(|row| row.id).collect();
        self.steps += u64::from(skyline != self.skyline);
        for &id in self.skyline.difference(&skyline) {
            let live = self.live.iter().any(|row| row.id == id);
            let reason = match ended {
                Some((old, reason)) if old == id => reason,
                _ if live => Reason::Dominated,
                _ => Reason::Expired,
            };
            self.changes.push((self.steps, at, id, reason));
        }
        for &id in skyline.difference(&self.skyline) {
            let reason = if arrival == Some(id) { Reason::Arrived } else { Reason::Promoted };
            self.changes.push((self.steps, at, id, reason));
        }
        self.skyline = skyline;
    }
}
