//! The suite passes correct algorithms, and fails each mistake that skyline code is known to make.
#![cfg(feature = "conformance")]

use skyline_core::algorithm::{Algorithm, Entry, Journal, State, Support, Task, dominates};
use skyline_core::{NEVER, Naive, RowId, Tick};
use skyline_testkit::Suite;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    None,
    EqualRowsBeatEachOther,
    TiesNeverBeat,
    ComparesInF32,
    NegativeZeroIsSmaller,
    InfinityIsClamped,
    IgnoresTheLastColumn,
    ForgetsBeatenArrivals,
    AssumesExpiryInOrder,
    ExpiresOneTickLate,
    ListsOnlyMembersAsRetained,
    RoundsDistances,
}

impl Algorithm for Mistake {
    fn name(&self) -> &'static str {
        "mistaken"
    }

    fn support(&self) -> Support {
        if *self == Self::None {
            Support::pareto(64).with_per_row_expiry().with_partial_orders()
        } else {
            Support::everything()
        }
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(Recompute {
            mistake: *self,
            point: task.relation.reverse_point().map(Vec::from),
            rows: vec![],
            members: vec![],
        })
    }
}

impl Mistake {
    fn beats(self, a: &[f64], b: &[f64]) -> bool {
        let pairs = || a.iter().zip(b);
        let after = |change: fn(f64) -> f64| {
            let changed = |key: &[f64]| key.iter().copied().map(change).collect::<Vec<_>>();
            dominates(&changed(a), &changed(b))
        };
        match self {
            Self::EqualRowsBeatEachOther => pairs().all(|(a, b)| a <= b),
            Self::TiesNeverBeat => pairs().all(|(a, b)| a < b),
            Self::ComparesInF32 => after(|value| f64::from(value as f32)),
            Self::InfinityIsClamped => after(|value| value.clamp(f64::MIN, f64::MAX)),
            Self::NegativeZeroIsSmaller => {
                pairs().all(|(a, b)| a.total_cmp(b).is_le())
                    && pairs().any(|(a, b)| a.total_cmp(b).is_lt())
            }
            Self::IgnoresTheLastColumn if a.len() > 3 => dominates(&a[..3], &b[..3]),
            _ => dominates(a, b),
        }
    }
}

#[derive(Debug)]
struct Recompute {
    mistake: Mistake,
    point: Option<Vec<f64>>,
    rows: Vec<(RowId, Tick, Vec<f64>)>,
    members: Vec<RowId>,
}

impl Recompute {
    fn refresh(&mut self, journal: &mut Journal) {
        let beaten = |id: RowId, key: &[f64]| {
            let gaps =
                |from: &[f64]| from.iter().zip(key).map(|(a, b)| (a - b).abs()).collect::<Vec<_>>();
            self.rows.iter().filter(|other| other.0 != id).any(|other| match &self.point {
                Some(point) => dominates(&gaps(&other.2), &gaps(point)),
                None => self.mistake.beats(&other.2, key),
            })
        };
        let members: Vec<_> =
            self.rows.iter().filter(|row| !beaten(row.0, &row.2)).map(|row| row.0).collect();
        self.members.iter().for_each(|&id| journal.leave(id));
        members.iter().for_each(|&id| journal.enter(id));
        self.members = members;
    }
}

impl State for Recompute {
    fn insert(&mut self, _: Tick, new: Entry<'_>, journal: &mut Journal) {
        let mut expiry = new.expiry;
        match self.mistake {
            Mistake::ForgetsBeatenArrivals
                if self.rows.iter().any(|row| dominates(&row.2, new.key)) =>
            {
                return;
            }
            Mistake::AssumesExpiryInOrder => self.rows.retain(|row| !dominates(new.key, &row.2)),
            Mistake::ExpiresOneTickLate => expiry = expiry.saturating_add(1),
            _ => {}
        }
        self.rows.push((new.id, expiry, new.key.to_vec()));
        self.refresh(journal);
    }

    fn next_event(&self) -> Tick {
        self.rows.iter().map(|row| row.1).min().unwrap_or(NEVER)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        self.rows.retain(|row| row.1 > now);
        self.refresh(journal);
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.members.iter().copied().for_each(visit);
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        for (id, expiry, key) in &self.rows {
            if self.mistake != Mistake::ListsOnlyMembersAsRetained || self.members.contains(id) {
                visit(Entry::new(*id, *expiry, key));
            }
        }
    }

    fn retained_len(&self) -> usize {
        let mut count = 0;
        self.retained(&mut |_| count += 1);
        count
    }
}

#[test]
fn right_algorithms_pass() {
    Suite::new().columns(1..=9).per_row_expiry().check(Naive::new()).unwrap();
    Suite::new().categories().per_row_expiry().check(Naive::new()).unwrap();
    Suite::new().rows(60).per_row_expiry().check(Mistake::None).unwrap();
    Suite::new().rows(60).check(Mistake::AssumesExpiryInOrder).unwrap();
}

#[test]
fn every_mistake_fails() {
    let wrong_change = "but should be";
    for (mistake, symptom) in [
        (Mistake::EqualRowsBeatEachOther, wrong_change),
        (Mistake::TiesNeverBeat, wrong_change),
        (Mistake::ComparesInF32, wrong_change),
        (Mistake::NegativeZeroIsSmaller, wrong_change),
        (Mistake::InfinityIsClamped, wrong_change),
        (Mistake::IgnoresTheLastColumn, wrong_change),
        (Mistake::ForgetsBeatenArrivals, wrong_change),
        (Mistake::AssumesExpiryInOrder, wrong_change),
        (Mistake::ExpiresOneTickLate, wrong_change),
        (Mistake::ListsOnlyMembersAsRetained, "has returned"),
    ] {
        let failure = Suite::new().per_row_expiry().check(mistake).err();
        let message = failure.unwrap_or_else(|| panic!("{mistake:?} passed")).to_string();
        assert!(message.contains(symptom), "{mistake:?}: {message}");
    }
}

#[test]
fn refusing_a_query_is_a_failure_and_no_way_to_pass() {
    let failure = Suite::new().columns(65..=65).check(Mistake::None).unwrap_err();
    assert!(failure.to_string().contains("the query was refused"), "{failure}");
}

#[test]
fn taking_a_lower_rank_for_a_better_category_fails() {
    let failure = Suite::new().categories().check(Mistake::None).unwrap_err();
    assert!(failure.to_string().contains("but should be"), "{failure}");
}

#[test]
fn reverse_skylines_need_exact_distances_and_right_sub_windows() {
    let suite = Suite::new().reverse().per_row_expiry();
    suite.check(Naive::new()).unwrap();
    assert!(
        suite.check(Mistake::RoundsDistances).unwrap_err().to_string().contains("but should be")
    );
    let failure =
        suite.sub_windows(|skyline, _, _| Some(skyline.members())).check(Naive::new()).unwrap_err();
    assert!(failure.to_string().contains("the query ("), "{failure}");
}

#[test]
fn a_range_of_no_columns_is_widened() {
    for (start, end) in [(0, 0), (3, 1)] {
        Suite::new().columns(start..=end).cases(5).check(Naive::new()).unwrap();
    }
}
