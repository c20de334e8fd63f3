//! The maintenance framework of STARS: what an arrival and an expiry do to the skyline, and to the
//! skybuffer, which holds the live tuples that no younger tuple dominates.

use std::collections::BTreeMap;

use skyline_core::algorithm::{Entry, Journal, State, Task};
use skyline_core::{NEVER, RowId, Tick};

use crate::grid::SkyGrid;
use crate::mapping::SAMPLE;
use crate::members::Members;
use crate::tuples::{Slot, Tuples};
use crate::{Mapping, Stars};

#[derive(Debug)]
pub(crate) struct Framework {
    settings: Stars,
    tuples: Tuples,
    /// The skybuffer in arrival order. It is a map, so that dominated tuples can leave early.
    queue: BTreeMap<RowId, Slot>,
    /// The skybuffer indexed by value, to retrieve the tuples that a given tuple dominates.
    grid: SkyGrid,
    /// The part of the skybuffer that is the skyline.
    members: Members,
    /// The first arrivals, from which `Mapping::Auto` chooses. `None` if no choice is pending.
    sample: Option<Tuples>,
    work: Work,
}

#[derive(Debug, Default)]
struct Work {
    update_time: u64,
    mending: Operation,
    skyline_retrieval: Operation,
    skybuffer_retrieval: Operation,
    entries: u64,
    /// Totals over the dominance queries of mending: the members that were tested, and the members
    /// that a scan of the whole skyline would have tested.
    mending_tests: u64,
    mending_members: u64,
}

#[derive(Debug, Default)]
struct Operation {
    count: u64,
    time: u64,
}

impl Operation {
    fn add(&mut self, time: u64) {
        self.count += 1;
        self.time += time;
    }
}

impl Framework {
    pub(crate) fn new(settings: Stars, Task { relation, meter, .. }: &Task) -> Self {
        let mut tuples = Tuples::new(relation);
        tuples.meter = meter.clone();
        let chooses = settings.mapping == Mapping::Auto && tuples.attributes.len() > 1;
        Self {
            settings,
            queue: BTreeMap::new(),
            grid: SkyGrid::new(&tuples.attributes, settings.granularity, settings.cell_budget),
            members: Members::new(settings.mapping, settings.edge_budget),
            sample: chooses.then(|| Tuples::new(relation)),
            tuples,
            work: Work::default(),
        }
    }

    fn timed<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let now = self.settings.stopwatch.unwrap_or(|| 0);
        let began = now();
        (operation(self), now().saturating_sub(began))
    }

    fn arrive(&mut self, row: Entry<'_>, journal: &mut Journal) {
        let dominated = self.members.query(&self.tuples, row.key).dominated;
        if dominated && row.expiry == NEVER {
            return;
        }
        if !dominated {
            for slot in self.retrieve_from_skyline(row.key) {
                self.leave(slot, journal);
            }
        }
        for slot in self.retrieve_from_skybuffer(row.key) {
            self.discard(slot);
        }
        let slot = self.tuples.add(row);
        self.queue.insert(row.id, slot);
        self.grid.insert(&self.tuples, slot);
        if !dominated {
            self.enter(slot, journal);
        }
    }

    fn expire(&mut self, now: Tick, journal: &mut Journal) {
        // A tuple in the skybuffer can be dominated only by older tuples. So the oldest is on the
        // skyline, unless its dominator expires at this same moment.
        let mut lost = Vec::new();
        while let Some(&oldest) = self.queue.values().next().filter(|_| self.next_event() <= now) {
            if self.members.contains(oldest) {
                self.leave(oldest, journal);
                lost.push(self.tuples.key(oldest).to_vec());
            }
            self.discard(oldest);
        }
        let ((), time) = self.timed(|framework| framework.mend(&lost, journal));
        self.work.mending.add(time);
    }

    /// Promotes the tuples that only the expired members with keys `lost` dominated. Candidates are
    /// tested oldest first, so that each one's dominators have been promoted before it is tested.
    fn mend(&mut self, lost: &[Vec<f64>], journal: &mut Journal) {
        let mut candidates = BTreeMap::new();
        for key in lost {
            let retrieved = self.retrieve_from_skybuffer(key);
            candidates.extend(retrieved.into_iter().map(|slot| (self.tuples.entry(slot).id, slot)));
        }
        for slot in candidates.into_values() {
            let answer = self.members.query(&self.tuples, self.tuples.key(slot));
            self.work.mending_tests += answer.tests;
            self.work.mending_members += self.members.all().len() as u64;
            if !answer.dominated {
                self.enter(slot, journal);
            }
        }
    }

    fn retrieve_from_skyline(&mut self, key: &[f64]) -> Vec<Slot> {
        let (found, time) = self.timed(|Self { members, tuples, .. }| {
            members
                .all()
                .iter()
                .copied()
                .filter(|&slot| tuples.relation.excludes(key, tuples.key(slot)))
                .collect()
        });
        self.tuples.meter.add_tests(self.members.all().len());
        self.work.skyline_retrieval.add(time);
        found
    }

    fn retrieve_from_skybuffer(&mut self, key: &[f64]) -> Vec<Slot> {
        let (found, time) = self.timed(|Self { grid, tuples, .. }| grid.dominated_by(tuples, key));
        self.work.skybuffer_retrieval.add(time);
        found
    }

    fn enter(&mut self, slot: Slot, journal: &mut Journal) {
        self.members.insert(&self.tuples, slot);
        self.work.entries += 1;
        journal.enter(self.tuples.entry(slot).id);
    }

    fn leave(&mut self, slot: Slot, journal: &mut Journal) {
        self.members.remove(&self.tuples, slot);
        journal.leave(self.tuples.entry(slot).id);
    }

    fn discard(&mut self, slot: Slot) {
        self.queue.remove(&self.tuples.entry(slot).id);
        self.grid.remove(&self.tuples, slot);
        self.tuples.free(slot);
    }

    fn learn_from(&mut self, row: Entry<'_>) {
        if let Some(sample) = self.sample.take_if(|sample| sample.add(row) + 1 == SAMPLE) {
            self.members.remap(&self.tuples, Mapping::choose(&sample, self.settings.edge_budget));
        }
    }

    /// In the crate's own tests, every structure is checked after every step.
    fn audit(&mut self) {
        #[cfg(test)]
        {
            self.members.audit();
            let mut gridded = self.grid.audit(&self.tuples);
            gridded.sort_by_key(|&slot| self.tuples.entry(slot).id);
            assert!(gridded.iter().eq(self.queue.values()));
        }
    }
}

impl State for Framework {
    fn insert(&mut self, _now: Tick, row: Entry<'_>, journal: &mut Journal) {
        self.learn_from(row);
        self.work.update_time += self.timed(|framework| framework.arrive(row, journal)).1;
        self.audit();
    }

    fn next_event(&self) -> Tick {
        self.queue.values().next().map_or(NEVER, |&oldest| self.tuples.entry(oldest).expiry)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        self.work.update_time += self.timed(|framework| framework.expire(now, journal)).1;
        self.audit();
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.members.all().iter().for_each(|&slot| visit(self.tuples.entry(slot).id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.queue.values().for_each(|&slot| visit(self.tuples.entry(slot)));
    }

    fn retained_len(&self) -> usize {
        self.queue.len()
    }

    fn counters(&self, report: &mut dyn FnMut(&'static str, u64)) {
        let work = &self.work;
        report("entries", work.entries);
        report("over_budget", self.members.over_budget);
        report("mending_tests", work.mending_tests);
        report("mending_members", work.mending_members);
        report("mendings", work.mending.count);
        report("skyline_retrievals", work.skyline_retrieval.count);
        report("skybuffer_retrievals", work.skybuffer_retrieval.count);
        if self.settings.stopwatch.is_some() {
            report("update_time", work.update_time);
            report("mending_time", work.mending.time);
            report("skyline_retrieval_time", work.skyline_retrieval.time);
            report("skybuffer_retrieval_time", work.skybuffer_retrieval.time);
        }
    }
}

#[cfg(test)]
mod tests {
    use skyline_testkit::Suite;

    use super::*;

    #[test]
    fn conforms_with_every_structure_audited_after_every_step() {
        let suite =
            Suite::new().windows_per_group().categories().columns(1..=5).rows(100).cases(150);
        for (seed, stars) in (1..).zip([
            Stars::new().cell_budget(300),
            Stars::new().mapping(Mapping::MinMax).granularity(1),
            Stars::new().mapping(Mapping::Pair(0, 0)).granularity(3),
            Stars::new().cell_budget(8).edge_budget(30),
            Stars::new().cell_budget(50).edge_budget(0),
        ]) {
            suite.clone().seed(seed).check(stars).unwrap();
        }
    }
}
