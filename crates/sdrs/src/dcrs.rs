//! A baseline in the manner of DCRS.

mod rivals;
mod tree;

use std::collections::VecDeque;

use skyline_core::algorithm::{Algorithm, Entry, Journal, State, Support, Task};
use skyline_core::{NEVER, RowId, Tick};

use crate::signs::{BySigns, Signs, WIDEST};
use rivals::{Rivals, not_in};
use tree::{Live, Node};

/// A DCRS-style baseline, built from the SDRS paper's summary of Zhu, Li and Chen's algorithm.
///
/// It keeps the whole window, in a divide-and-conquer tree for each orthant. Inner nodes hold the
/// first and second skylines of the rows below them. Whenever a root's two skylines change, it runs
/// a window query for each point of the first, on an index of both.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dcrs;

impl Dcrs {
    /// The algorithm, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Algorithm for Dcrs {
    fn name(&self) -> &'static str {
        "dcrs"
    }

    fn support(&self) -> Support {
        Support::reverse(WIDEST)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(DcrsState {
            live: Live::new(task),
            stamps: VecDeque::new(),
            orthants: BySigns::new(task.relation.width()),
        })
    }
}

#[derive(Debug, Default)]
struct Orthant {
    root: Node,
    rivals: Rivals,
    /// The orthant's rows that are on the reverse skyline, in arrival order.
    results: Vec<u64>,
}

#[derive(Debug)]
struct DcrsState {
    live: Live,
    /// The id and expiry of each live row, oldest first.
    stamps: VecDeque<(RowId, Tick)>,
    orthants: BySigns<Orthant>,
}

impl DcrsState {
    fn signs(&self, row: u64) -> Signs {
        Signs::of(self.live.key(row), self.live.relation.reverse_point().unwrap_or_default())
    }

    fn id(&self, row: u64) -> RowId {
        self.stamps[(row - self.live.oldest) as usize].0
    }

    /// Works out the results anew wherever the rows at `changed` can matter.
    ///
    /// A result must be on its orthant's first skyline. And if any row excludes it, then so does
    /// a row of a first or second skyline, so the window query looks no further.
    fn refresh(&mut self, changed: usize, journal: &mut Journal) {
        let Orthant { root, rivals, .. } = &mut self.orthants.items_mut()[changed];
        rivals.replace(&self.live, root.top_two().collect());
        for position in self.orthants.downstream(changed).collect::<Vec<_>>() {
            let (orthants, upstream) =
                (self.orthants.items(), Vec::from_iter(self.orthants.upstream(position)));
            let is_excluded =
                |row| upstream.iter().any(|&other| orthants[other].rivals.exclude(&self.live, row));
            let Orthant { root, results: before, .. } = &orthants[position];
            let mut results: Vec<u64> =
                root.first_skyline().filter(|&row| !is_excluded(row)).collect();
            results.sort_unstable();
            not_in(before, &results).for_each(|row| journal.leave(self.id(row)));
            not_in(&results, before).for_each(|row| journal.enter(self.id(row)));
            self.orthants.items_mut()[position].results = results;
        }
    }
}

impl State for DcrsState {
    fn insert(&mut self, _now: Tick, entry: Entry<'_>, journal: &mut Journal) {
        let row = self.live.push(entry.key);
        self.stamps.push_back((entry.id, entry.expiry));
        if self.signs(row).is_query_point() {
            return journal.enter(entry.id);
        }
        let position = self.orthants.position(self.signs(row));
        if self.orthants.items_mut()[position].root.insert(&self.live, row) {
            self.refresh(position, journal);
        }
    }

    fn next_event(&self) -> Tick {
        self.stamps.front().map_or(NEVER, |&(_, expiry)| expiry)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        while self.next_event() <= now {
            let row = self.live.oldest;
            if self.signs(row).is_query_point() {
                journal.leave(self.id(row));
            } else {
                let position = self.orthants.position(self.signs(row));
                if self.orthants.items_mut()[position].root.remove(&self.live, row) {
                    self.refresh(position, journal);
                }
                if self.orthants.items()[position].root.is_empty() {
                    self.orthants.remove(position);
                }
            }
            self.live.pop();
            self.stamps.pop_front();
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        let at_query_point = (self.live.oldest..)
            .take(self.stamps.len())
            .filter(|&row| self.signs(row).is_query_point());
        let results =
            self.orthants.items().iter().flat_map(|orthant| orthant.results.iter().copied());
        results.chain(at_query_point).for_each(|row| visit(self.id(row)));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        for (row, &(id, expiry)) in (self.live.oldest..).zip(&self.stamps) {
            visit(Entry::new(id, expiry, self.live.key(row)));
        }
    }

    fn retained_len(&self) -> usize {
        self.stamps.len()
    }

    fn retains_every_live_row(&self) -> bool {
        true
    }
}
