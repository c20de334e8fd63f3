//! The suite passes correct ways to remove rows, and fails the likely bugs of a witness forest, in
//! which each dominated row is the child of a row that dominates it.
#![cfg(feature = "conformance")]

use skyline_core::algorithm::{Algorithm, Removable, State, Support, Task};
use skyline_core::{Naive, Relation};
use skyline_testkit::Suite;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    None,
    /// When a dominated row is removed, its children stay dominated for ever.
    LosesChildrenOfBeatenRows,
    /// When a member is removed, its children all enter, even those that another member or child
    /// dominates.
    PromotesWithoutAsking,
    /// A duplicate of a member becomes that member's child, when it should be a member too.
    CopiesWaitTheirTurn,
}

impl Algorithm for Mistake {
    fn name(&self) -> &'static str {
        "mistaken"
    }

    fn support(&self) -> Support {
        Support::pareto(64).with_partial_orders()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Naive::new().start(task)
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(Forest { mistake: *self, relation: relation.clone(), rows: Vec::new() }))
    }
}

#[derive(Debug)]
struct Row {
    label: usize,
    key: Vec<f64>,
    is_live: bool,
    witness: Option<usize>,
}

#[derive(Debug)]
struct Forest {
    mistake: Mistake,
    relation: Relation,
    rows: Vec<Row>,
}

impl Forest {
    fn members(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.rows.iter().enumerate().filter(|(_, row)| row.is_live && row.witness.is_none())
    }

    /// Finds a member to be the witness of row `own`, or else makes the row a member. Members that
    /// the row dominates become its children.
    fn place(&mut self, own: usize, flips: &mut Vec<usize>) {
        let key = self.rows[own].key.clone();
        let holds_back = |row: &Row| {
            self.relation.excludes(&row.key, &key)
                || (self.mistake == Mistake::CopiesWaitTheirTurn && row.key == key)
        };
        let witness = self.members().find(|(_, row)| holds_back(row)).map(|(other, _)| other);
        let victims = self.members().filter(|(_, row)| self.relation.excludes(&key, &row.key));
        for victim in victims.map(|(victim, _)| victim).collect::<Vec<_>>() {
            self.rows[victim].witness = Some(own);
            flips.push(self.rows[victim].label);
        }
        self.rows[own].witness = witness;
        flips.extend(witness.is_none().then_some(self.rows[own].label));
    }
}

impl Removable for Forest {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let own = self.rows.len();
        self.rows.push(Row { label, key: key.into(), is_live: true, witness: Some(own) });
        self.place(own, flips);
        own
    }

    fn remove(&mut self, own: usize, flips: &mut Vec<usize>) {
        self.rows[own].is_live = false;
        let witness = self.rows[own].witness;
        flips.extend(witness.is_none().then_some(self.rows[own].label));
        for child in 0..self.rows.len() {
            let row = &mut self.rows[child];
            match (witness, self.mistake) {
                _ if !row.is_live || row.witness != Some(own) => {}
                (Some(_), Mistake::LosesChildrenOfBeatenRows) => {}
                (Some(_), _) => row.witness = witness,
                (None, Mistake::PromotesWithoutAsking) => {
                    row.witness = None;
                    flips.push(row.label);
                }
                (None, _) => self.place(child, flips),
            }
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.rows[handle].key
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        self.members()
            .find(|(_, row)| self.relation.excludes(&row.key, key))
            .map(|(_, row)| row.label)
    }
}

#[test]
fn right_algorithms_pass() {
    let suite = Suite::new().per_row_expiry().windows_per_group().cases(200);
    suite.check(Naive::new()).unwrap();
    suite.check_removal(Naive::new()).unwrap();
    suite.clone().reverse().check_removal(Naive::new()).unwrap();
    suite.categories().check_removal(Mistake::None).unwrap();
}

#[test]
fn every_mistake_fails() {
    for mistake in [
        Mistake::LosesChildrenOfBeatenRows,
        Mistake::PromotesWithoutAsking,
        Mistake::CopiesWaitTheirTurn,
    ] {
        let failure = Suite::new().check_removal(mistake).err();
        let message = failure.unwrap_or_else(|| panic!("{mistake:?} passed")).to_string();
        assert!(message.contains("but should be"), "{mistake:?}: {message}");
    }
}
