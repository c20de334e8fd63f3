//! Inserts the survivors of a join among the candidates, all at once.

use crate::index::{Points, Search, Tag, Victim};
use crate::kernel::keys::{Keys, Space};
use crate::stream::candidates::Candidates;
use crate::stream::candidates::schedule::Life;

/// Rows that are compared with the candidates all at once, in order of expiry.
#[derive(Debug)]
pub(crate) struct BulkInsert {
    pub(crate) keys: Keys,
    pub(crate) rows: Vec<NewRow>,
    pub(crate) searches: Vec<Search>,
    /// The new rows that no shorter-lived new row beats. Any other new row already has its wake
    /// from the sweep, and beats only candidates that one of these beats too.
    pub(crate) undominated: Vec<u32>,
    /// For each class of equal keys, the index of its point in `points`, once it has a point.
    homes: Vec<Option<u32>>,
    points: Points,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NewRow {
    pub(crate) life: Life,
    /// The row's position in its batch.
    pub(crate) position: u32,
    /// The row's class: a number that it shares with the new rows of equal key. It is meaningful
    /// only if the row is to be kept.
    pub(crate) class: u32,
    /// The position of the first younger row that beats this row. If there is one, this row is not
    /// kept.
    pub(crate) beaten_by: Option<u32>,
}

impl BulkInsert {
    pub(crate) fn new(space: &Space) -> Self {
        Self {
            keys: space.keys(),
            rows: Vec::new(),
            searches: Vec::new(),
            undominated: Vec::new(),
            homes: Vec::new(),
            points: Points::new(space),
        }
    }

    pub(crate) fn clear(&mut self, classes: usize) {
        self.keys.clear();
        self.rows.clear();
        self.searches.clear();
        self.undominated.clear();
        self.homes.clear();
        self.homes.resize(classes, None);
        self.points.clear();
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: &[f64], row: NewRow, search: Search, is_undominated: bool) {
        // Pushing and then truncating costs less than an unpredictable branch.
        self.undominated.push(self.rows.len() as u32);
        self.undominated.truncate(self.undominated.len() - usize::from(!is_undominated));
        self.keys.push(key);
        self.rows.push(row);
        self.searches.push(search);
    }

    /// The class of a new row that is to be kept and will live to wake.
    #[inline]
    fn hopeful(&self, number: usize) -> Option<usize> {
        let NewRow { life, class, beaten_by, .. } = self.rows[number];
        (beaten_by.is_none() & (self.searches[number].wake < life.expiry)).then_some(class as usize)
    }

    /// Indexes the new rows that may yet enter. A new row that equals an indexed point becomes
    /// one of that point's rows.
    pub(crate) fn settle(&mut self, candidates: &mut Candidates, victims: &[Victim]) {
        for &Victim { address, query, .. } in victims.iter().filter(|victim| victim.is_equal) {
            if let Some(class) = self.hopeful(query as usize)
                && candidates.index.holds(address)
            {
                let (key, tag) = candidates.index.get(address);
                self.homes[class] = Some(self.points.tags.len() as u32);
                self.points.push(key, tag);
                candidates.index.remove(address);
            }
        }
        for number in 0..self.rows.len() {
            let Some(class) = self.hopeful(number) else { continue };
            let life = self.rows[number].life;
            if let Some(home) = self.homes[class] {
                let tag = &mut self.points.tags[home as usize];
                if candidates.schedule.add_copy(tag.slot, life) {
                    tag.expiry = tag.expiry.max(life.expiry);
                }
            } else {
                let slot = candidates
                    .schedule
                    .add(life, candidates.unless_past(self.searches[number].wake));
                self.homes[class] = Some(self.points.tags.len() as u32);
                self.points.push(self.keys.get(number), Tag { expiry: life.expiry, slot });
            }
        }
        candidates.index.insert(&candidates.space, &self.points, &mut self.points.all());
    }
}
