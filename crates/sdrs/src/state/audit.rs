//! SDRS's invariants, which the unit tests check after every step.

use std::collections::BTreeSet;

use skyline_core::{Relation, Tick};

use super::{Record, Role, SdrsState};

impl SdrsState {
    /// `now` is the tick of the step that has just ended.
    pub(super) fn audit(&self, now: Tick) {
        let with_role =
            |wanted: fn(Role) -> bool| self.rows.values().filter(move |record| wanted(record.role));
        let is_hopeful = |role| matches!(role, Role::Result | Role::Candidate(_));

        let indexed = with_role(|role| role != Role::Discarded)
            .map(|record| (record.labels.id, &*record.key, record.role == Role::Assistant));
        self.orthants.audit(indexed.collect());
        if let Some(index) = &self.hopeful {
            index.audit(with_role(is_hopeful).map(|record| record.labels));
        }
        match &self.everyone {
            Some(index) => index.audit(self.rows.values().map(|record| record.labels)),
            None => assert_eq!(with_role(|role| role == Role::Discarded).count(), 0),
        }

        let waiting = self.rows.iter().filter_map(|(&id, record)| match record.role {
            Role::Candidate(due) => Some((due, id)),
            _ => None,
        });
        assert_eq!(self.candidates, waiting.collect::<BTreeSet<_>>());
        assert!(self.rows.values().all(|record| record.expiry > now));
        let relation = self.orthants.relation();
        with_role(is_hopeful).for_each(|record| self.audit_labels(&relation, record));
    }

    /// No younger row excludes a result or a candidate, and a candidate's label and promotion are
    /// those of the youngest older row that does.
    fn audit_labels(&self, relation: &Relation, record: &Record) {
        let Record { key, labels, role, .. } = record;
        let excludes =
            |other: &&Record| other.labels.id != labels.id && relation.excludes(&other.key, key);
        match self.rows.values().rfind(excludes) {
            Some(predecessor) => {
                assert!(predecessor.labels.id < labels.id, "row {} is an assistant", labels.id);
                assert_eq!(labels.predecessor, Some(predecessor.labels.own));
                assert_eq!(*role, Role::Candidate(predecessor.expiry));
            }
            None => assert_eq!(*role, Role::Result),
        }
    }
}
