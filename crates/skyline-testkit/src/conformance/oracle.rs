//! The definitions, by brute force on raw values. It shares no logic with the front type, so the
//! suite tests that too.

use std::collections::BTreeSet;
use std::ops::Range;

use skyline_core::{NEVER, Reason, RowId, Tick, Window};

use super::case::{Arrival, Case, Judge};
use super::columns::Rule;

/// A change: step, tick, row and reason.
pub(super) type Expected = (u64, Tick, RowId, Reason);

struct Live<'a> {
    id: RowId,
    arrived: Tick,
    expiry: Tick,
    row: &'a Arrival,
    beaten_by: usize,
}

pub(super) struct Oracle<'a> {
    case: &'a Case,
    live: Vec<Live<'a>>,
    arrivals: RowId,
    steps: u64,
    pub(super) skyline: BTreeSet<RowId>,
    pub(super) changes: Vec<Expected>,
}

pub(super) fn beats(judge: &Judge, a: &Arrival, b: &Arrival) -> bool {
    let no_worse = |rules: &[Rule], a: &Arrival, b: &Arrival| {
        rules.iter().zip(a.values.iter().zip(&b.values)).all(|(rule, (&a, &b))| rule.at_least(a, b))
    };
    a.group == b.group
        && match judge {
            Judge::Pareto(rules) => no_worse(rules, a, b) && !no_worse(rules, b, a),
            Judge::Reverse(point) => point.excludes(&a.values, &b.values),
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
        }
    }

    pub(super) fn arrive(&mut self, row: &'a Arrival) {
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
            self.expire(now);
        }
        let mut beaten_by = 0;
        for other in &mut self.live {
            beaten_by += usize::from(beats(&self.case.judge, other.row, row));
            other.beaten_by += usize::from(beats(&self.case.judge, row, other.row));
        }
        self.live.push(Live { id, arrived: now, expiry, row, beaten_by });
        self.end_step(now, Some(id));
    }

    pub(super) fn advance(&mut self, now: Tick) {
        while let Some(next) = self.live.iter().map(|row| row.expiry).min()
            && next <= now
            && next != NEVER
        {
            self.expire(next);
            self.end_step(next, None);
        }
    }

    /// The skyline of just the live rows that are of these ages.
    pub(super) fn of_ages(&self, now: Tick, ages: Range<u64>) -> Vec<RowId> {
        let rows = || self.live.iter().filter(|row| ages.contains(&now.abs_diff(row.arrived)));
        let unbeaten = |own: &&Live<'_>| {
            !rows().any(|other| other.id != own.id && beats(&self.case.judge, other.row, own.row))
        };
        rows().filter(unbeaten).map(|row| row.id).collect()
    }

    fn expire(&mut self, now: Tick) {
        let expired: Vec<_> = self.live.extract_if(.., |row| row.expiry <= now).collect();
        for old in expired {
            for other in &mut self.live {
                other.beaten_by -= usize::from(beats(&self.case.judge, old.row, other.row));
            }
        }
    }

    fn end_step(&mut self, at: Tick, arrival: Option<RowId>) {
        let unbeaten = self.live.iter().filter(|row| row.beaten_by == 0);
        let skyline: BTreeSet<RowId> = unbeaten.map(|row| row.id).collect();
        self.steps += u64::from(skyline != self.skyline);
        for &id in self.skyline.difference(&skyline) {
            let live = self.live.iter().any(|row| row.id == id);
            let reason = if live { Reason::Dominated } else { Reason::Expired };
            self.changes.push((self.steps, at, id, reason));
        }
        for &id in skyline.difference(&self.skyline) {
            let reason = if arrival == Some(id) { Reason::Arrived } else { Reason::Promoted };
            self.changes.push((self.steps, at, id, reason));
        }
        self.skyline = skyline;
    }
}
