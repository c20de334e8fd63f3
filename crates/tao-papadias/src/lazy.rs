//! Lazy: put dominated rows aside, and look at them only when a skyline member expires.

mod exclusive;

use std::collections::{BTreeMap, VecDeque};

use skyline_core::algorithm::{Algorithm, Entry, Journal, State, Support, Task};
use skyline_core::{NEVER, RowId, Tick};
use skyline_rtree::{AntiDominanceRegion, DominanceRegion, Point, Region, Tree};

use exclusive::Staircase;

/// The Lazy algorithm, for up to `D` columns.
///
/// Lazy holds nearly the whole window, and keeps expired rows until a member next expires. An
/// arrival costs a query of the skyline and an insert. A member's expiry costs a *mend*: a
/// constrained skyline search of the rows put aside, which is cheap in 2-D and expensive in more
/// dimensions.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lazy<const D: usize> {
    is_as_published: bool,
}

impl<const D: usize> Lazy<D> {
    /// Lazy with our pruning: a mend skips every R-tree node whose best corner is dominated by the
    /// remaining skyline.
    pub fn new() -> Self {
        Self::default()
    }

    /// With `true`, a mend first finds the whole skyline of its region, as in the paper, and only
    /// then drops the rows that the remaining skyline dominates. That is slower.
    #[must_use]
    pub fn as_published(self, is_as_published: bool) -> Self {
        Self { is_as_published }
    }
}

impl<const D: usize> Algorithm for Lazy<D> {
    fn name(&self) -> &'static str {
        "lazy"
    }

    fn support(&self) -> Support {
        Support::pareto(D)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        let width = task.relation.width();
        Box::new(LazyState::<D> {
            width,
            is_as_published: self.is_as_published,
            sky: Tree::metered(&task.meter),
            sky_by_age: BTreeMap::new(),
            staircase: (width <= 2).then(Staircase::default),
            rest: Tree::metered(&task.meter),
            rest_by_age: VecDeque::new(),
            mends: 0,
        })
    }
}

#[derive(Debug)]
struct LazyState<const D: usize> {
    width: usize,
    is_as_published: bool,
    /// The skyline: the paper's DBsky.
    sky: Tree<D>,
    sky_by_age: BTreeMap<RowId, Point<D>>,
    /// Finds an expired member's exclusive dominance region. `None` above 2-D, where that region is
    /// not a box and so cannot be queried.
    staircase: Option<Staircase>,
    /// The dominated rows that have been put aside: the paper's DBrest.
    rest: Tree<D>,
    /// The rows put in `rest`, in arrival order. Promoted rows stay listed here until they expire.
    rest_by_age: VecDeque<Point<D>>,
    mends: u64,
}

impl<const D: usize> LazyState<D> {
    /// Records a row that has been put in DBsky.
    fn entered(&mut self, point: Point<D>, journal: &mut Journal) {
        self.sky_by_age.insert(point.id, point);
        self.staircase.iter_mut().for_each(|staircase| staircase.add(&point.key));
        journal.enter(point.id);
    }

    /// Records a row that has been taken out of DBsky.
    fn left(&mut self, point: &Point<D>, journal: &mut Journal) {
        self.sky_by_age.remove(&point.id);
        self.staircase.iter_mut().for_each(|staircase| staircase.remove(&point.key));
        journal.leave(point.id);
    }

    /// Adds to DBsky the rows of a region that nothing dominates any more, and returns them.
    fn promote_within(&mut self, region: impl Region<D>) -> Vec<Point<D>> {
        let mut of_region = self.is_as_published.then(|| Tree::metered(self.sky.meter()));
        let mut found = Vec::new();
        let pruning = of_region.as_mut().unwrap_or(&mut self.sky);
        self.rest.extend_skyline(region, pruning, |point| found.push(*point));
        if self.is_as_published {
            found.retain(|point| !self.sky.any_in(&AntiDominanceRegion(&point.key)));
            found.iter().for_each(|point| self.sky.insert(*point));
        }
        found
    }

    /// Promotes the rows that only `expired` kept off the skyline.
    fn mend(&mut self, expired: &Point<D>, journal: &mut Journal) {
        self.mends += 1;
        let promoted = match self.staircase.as_ref().map(|it| it.exclusive_region(&expired.key)) {
            Some(Some(region)) => self.promote_within(region),
            Some(None) => Vec::new(),
            None => self.promote_within(DominanceRegion(&expired.key)),
        };
        for point in promoted {
            self.rest.remove(&point);
            self.entered(point, journal);
        }
    }
}

impl<const D: usize> State for LazyState<D> {
    /// The pre-processing module, L-PM.
    fn insert(&mut self, _now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let point = Point::new(row);
        if !self.sky.any_in(&AntiDominanceRegion(&point.key)) {
            for beaten in self.sky.take_in(&DominanceRegion(&point.key)) {
                self.left(&beaten, journal);
            }
            self.sky.insert(point);
            self.entered(point, journal);
        } else if point.expiry != NEVER {
            self.rest.insert(point);
            self.rest_by_age.push_back(point);
        }
    }

    fn next_event(&self) -> Tick {
        self.sky_by_age.first_key_value().map_or(NEVER, |(_, oldest)| oldest.expiry)
    }

    /// The maintenance module, L-MM.
    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        while let Some(obsolete) = self.rest_by_age.pop_front_if(|oldest| oldest.expiry <= now) {
            self.rest.remove(&obsolete);
        }
        while let Some(&expired) =
            self.sky_by_age.values().next().filter(|oldest| oldest.expiry <= now)
        {
            self.sky.remove(&expired);
            self.left(&expired, journal);
            self.mend(&expired, journal);
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.sky_by_age.keys().copied().for_each(visit);
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        for tree in [&self.sky, &self.rest] {
            tree.for_each(|point| visit(point.entry(self.width)));
        }
    }

    fn retained_len(&self) -> usize {
        self.sky.len() + self.rest.len()
    }

    fn counters(&self, report: &mut dyn FnMut(&'static str, u64)) {
        report("mends", self.mends);
    }
}
