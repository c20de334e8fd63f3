//! SDRS's maintenance: reverse-skyline, candidate and assistant points.

#[cfg(test)]
mod audit;

use std::collections::{BTreeMap, BTreeSet};

use skyline_core::algorithm::{Entry, Journal, State};
use skyline_core::{NEVER, RowId, Tick};

use crate::History;
use crate::labels::{LabelIndex, Labels};
use crate::orthants::{Orthants, Victim};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// On the reverse skyline.
    Result,
    /// Only older rows semi-dominate the row, and the last of them expires at this tick.
    Candidate(Tick),
    /// A younger row semi-dominates the row, which is kept only because it excludes other rows.
    Assistant,
    /// Out of the trees, and kept only for queries about the past.
    Discarded,
}

#[derive(Debug)]
struct Record {
    key: Box<[f64]>,
    expiry: Tick,
    labels: Labels,
    /// The arrival time of the first younger row that semi-dominates this row.
    excluded_at: Tick,
    role: Role,
}

#[derive(Debug)]
pub(crate) struct SdrsState {
    orthants: Box<dyn Orthants>,
    rows: BTreeMap<RowId, Record>,
    /// The candidates, in order of the tick at which they will be promoted.
    candidates: BTreeSet<(Tick, RowId)>,
    /// The results and candidates.
    pub(crate) hopeful: Option<LabelIndex>,
    /// Every live row.
    pub(crate) everyone: Option<LabelIndex>,
    victims: Vec<Victim>,
}

impl SdrsState {
    pub(crate) fn new(orthants: Box<dyn Orthants>, history: History) -> Self {
        Self {
            orthants,
            rows: BTreeMap::new(),
            candidates: BTreeSet::new(),
            hopeful: (history != History::None).then(LabelIndex::default),
            everyone: (history == History::Full).then(LabelIndex::default),
            victims: Vec::new(),
        }
    }

    pub(crate) fn excluded_at(&self, id: RowId) -> Tick {
        self.rows[&id].excluded_at
    }

    /// Ends a row's time as a result or candidate, if it is one.
    fn retire(&mut self, role: Role, labels: Labels, journal: &mut Journal) {
        match role {
            Role::Result => journal.leave(labels.id),
            Role::Candidate(due) => drop(self.candidates.remove(&(due, labels.id))),
            Role::Assistant | Role::Discarded => return,
        }
        self.hopeful.iter_mut().for_each(|index| index.remove(labels));
    }

    fn demote(&mut self, now: Tick, Victim { id, discarded }: Victim, journal: &mut Journal) {
        let (role, labels) = if discarded && self.everyone.is_none() {
            let record = self.rows.remove(&id).expect("the trees hold only retained rows");
            (record.role, record.labels)
        } else {
            let record = self.rows.get_mut(&id).expect("the trees hold only retained rows");
            record.excluded_at = record.excluded_at.min(now);
            let role = if discarded { Role::Discarded } else { Role::Assistant };
            (std::mem::replace(&mut record.role, role), record.labels)
        };
        self.retire(role, labels, journal);
    }
}

impl State for SdrsState {
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let predecessor =
            self.orthants.insert(row.id, row.key, &mut self.victims).map(|id| &self.rows[&id]);
        let labels = Labels {
            id: row.id,
            own: now,
            predecessor: predecessor.map(|record| record.labels.own),
        };
        let role = predecessor.map_or(Role::Result, |record| Role::Candidate(record.expiry));
        while let Some(victim) = self.victims.pop() {
            self.demote(now, victim, journal);
        }
        match role {
            Role::Candidate(due) => drop(self.candidates.insert((due, row.id))),
            _ => journal.enter(row.id),
        }
        self.hopeful.iter_mut().chain(&mut self.everyone).for_each(|index| index.insert(labels));
        self.rows.insert(
            row.id,
            Record { key: row.key.into(), expiry: row.expiry, labels, excluded_at: NEVER, role },
        );
        #[cfg(test)]
        self.audit(now);
    }

    /// A candidate's predecessor may have been discarded, but only by a row that also made the
    /// candidate an assistant.
    /// So promotions come only when a retained row expires.
    fn next_event(&self) -> Tick {
        self.rows.first_key_value().map_or(NEVER, |(_, oldest)| oldest.expiry)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        while let Some(oldest) = self.rows.first_entry().filter(|oldest| oldest.get().expiry <= now)
        {
            let (id, Record { key, labels, role, .. }) = oldest.remove_entry();
            if role != Role::Discarded {
                self.orthants.remove(id, &key);
            }
            self.everyone.iter_mut().for_each(|index| index.remove(labels));
            self.retire(role, labels, journal);
        }
        while let Some(&(_, id)) = self.candidates.first().filter(|(due, _)| *due <= now) {
            self.candidates.pop_first();
            self.rows.entry(id).and_modify(|record| record.role = Role::Result);
            journal.enter(id);
        }
        #[cfg(test)]
        self.audit(now);
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.rows
            .iter()
            .filter(|(_, record)| record.role == Role::Result)
            .for_each(|(&id, _)| visit(id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.rows
            .iter()
            .for_each(|(&id, record)| visit(Entry::new(id, record.expiry, &record.key)));
    }

    fn retained_len(&self) -> usize {
        self.rows.len()
    }

    fn retains_every_live_row(&self) -> bool {
        self.everyone.is_some()
    }
}
