//! The divide-and-conquer tree of one orthant.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use skyline_core::Relation;
use skyline_core::algorithm::{Meter, Task};

const LEAF: usize = 32;

/// The keys of the window. Rows are numbered in the order of their arrival.
#[derive(Debug)]
pub(super) struct Live {
    pub(super) relation: Relation,
    pub(super) meter: Meter,
    keys: Vec<f64>,
    /// The number of the row that `keys` starts with, which may have expired.
    first_stored: u64,
    pub(super) oldest: u64,
}

impl Live {
    pub(super) fn new(task: &Task) -> Self {
        let Task { relation, meter, .. } = task.clone();
        Self { relation, meter, keys: Vec::new(), first_stored: 0, oldest: 0 }
    }

    pub(super) fn push(&mut self, key: &[f64]) -> u64 {
        self.keys.extend(key);
        self.first_stored + (self.keys.len() / key.len()) as u64 - 1
    }

    pub(super) fn pop(&mut self) {
        self.oldest += 1;
        let expired = (self.oldest - self.first_stored) as usize * self.relation.width();
        if 4 * expired > self.keys.len() {
            self.keys.drain(..expired);
            self.first_stored = self.oldest;
        }
    }

    #[inline]
    pub(super) fn key(&self, row: u64) -> &[f64] {
        let width = self.relation.width();
        &self.keys[(row - self.first_stored) as usize * width..][..width]
    }

    /// Full dominance. Copies cover each other, so of two copies only the younger is above the other.
    #[inline]
    fn above(&self, a: u64, b: u64) -> bool {
        self.meter.add_tests(1);
        self.relation.covers(self.key(a), self.key(b)) && (a > b || self.key(a) != self.key(b))
    }

    /// Within one orthant, an order in which each row comes after those above it.
    fn outward(&self, a: u64, b: u64) -> Ordering {
        let point = self.relation.reverse_point().unwrap_or_default();
        let differing = self.key(a).iter().zip(self.key(b)).zip(point).find(|((a, b), _)| a != b);
        differing
            .map_or(b.cmp(&a), |((a, b), q)| if a > q { a.total_cmp(b) } else { b.total_cmp(a) })
    }

    /// The arrival number breaks ties, so that even copies can be divided.
    fn along(&self, column: usize, row: u64) -> (f64, u64) {
        (self.key(row)[column] + 0.0, row)
    }
}

/// Each method's `bool` says whether the node's first or second skyline has changed.
#[derive(Debug, Default)]
pub(super) struct Node {
    /// The subtree's rows that at most one other row is `above`, and for each whether one is.
    band: Vec<(u64, bool)>,
    len: usize,
    inserts_since_built: usize,
    /// The median of each column. It is empty in a leaf.
    pivot: Vec<(f64, u64)>,
    /// The pieces around the pivot that hold rows, of the 2^d that there could be, sorted by number.
    children: Vec<(u16, Node)>,
    /// The rows of a leaf.
    rows: Vec<u64>,
}

impl Node {
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn top_two(&self) -> impl Iterator<Item = u64> {
        self.band.iter().map(|&(row, _)| row)
    }

    pub(super) fn first_skyline(&self) -> impl Iterator<Item = u64> {
        self.band.iter().filter(|(_, second)| !second).map(|&(row, _)| row)
    }

    fn build(live: &Live, mut rows: Vec<u64>) -> Self {
        let mut node = Self { len: rows.len(), ..Self::default() };
        if rows.len() <= LEAF {
            node.rows = rows;
        } else {
            for column in 0..live.relation.width() {
                let order = |&a: &u64, &b: &u64| {
                    live.along(column, a).partial_cmp(&live.along(column, b)).expect("no NaN")
                };
                node.pivot
                    .push(live.along(column, *rows.select_nth_unstable_by(node.len / 2, order).1));
            }
            let mut pieces = BTreeMap::<u16, Vec<u64>>::new();
            rows.into_iter()
                .for_each(|row| pieces.entry(node.piece(live, row)).or_default().push(row));
            node.children =
                pieces.into_iter().map(|(piece, rows)| (piece, Self::build(live, rows))).collect();
        }
        node.merge(live, |_| true);
        node
    }

    fn piece(&self, live: &Live, row: u64) -> u16 {
        let beyond =
            self.pivot.iter().enumerate().map(|(column, pivot)| live.along(column, row) >= *pivot);
        beyond.fold(0, |piece, beyond| piece << 1 | u16::from(beyond))
    }

    fn child(&self, live: &Live, row: u64) -> Result<usize, (usize, u16)> {
        let piece = self.piece(live, row);
        self.children.binary_search_by_key(&piece, |child| child.0).map_err(|place| (place, piece))
    }

    /// Adds to the band those rows of the children's bands that are `wanted` and belong there.
    fn merge(&mut self, live: &Live, wanted: impl Fn(u64) -> bool) {
        let below = self
            .children
            .iter()
            .flat_map(|(_, child)| child.top_two())
            .chain(self.rows.iter().copied());
        let mut rows: Vec<u64> = below.filter(|&row| wanted(row)).collect();
        rows.sort_unstable_by(|&a, &b| live.outward(a, b));
        for row in rows {
            self.admit(live, row);
        }
    }

    fn admit(&mut self, live: &Live, row: u64) -> bool {
        let above = self.top_two().filter(|&other| live.above(other, row)).take(2).count();
        self.band.extend((above < 2).then_some((row, above == 1)));
        above < 2
    }

    pub(super) fn insert(&mut self, live: &Live, row: u64) -> bool {
        live.meter.add_visits(1);
        self.len += 1;
        self.inserts_since_built += 1;
        let (in_band_below, must_divide) = if self.pivot.is_empty() {
            self.rows.push(row);
            (true, self.len > LEAF)
        } else {
            let place = self.child(live, row).unwrap_or_else(|(place, piece)| {
                self.children.insert(place, (piece, Self::default()));
                place
            });
            let child = &mut self.children[place].1;
            // Only drifting values make one piece outgrow all the rest.
            let lopsided = 5 * child.len > 4 * self.len && 2 * self.inserts_since_built > self.len;
            (child.insert(live, row), lopsided)
        };
        let in_band = in_band_below && self.admit(live, row);
        if in_band {
            self.band.retain_mut(|(other, second)| {
                !(live.above(row, *other) && std::mem::replace(second, true))
            });
        }
        if must_divide {
            let mut rows = Vec::with_capacity(self.len);
            self.gather(&mut rows);
            *self = Self::build(live, rows);
        }
        in_band
    }

    pub(super) fn remove(&mut self, live: &Live, row: u64) -> bool {
        live.meter.add_visits(1);
        self.len -= 1;
        if let Ok(place) = self.child(live, row) {
            let in_band_below = self.children[place].1.remove(live, row);
            if self.children[place].1.is_empty() {
                self.children.remove(place);
            }
            if !in_band_below {
                return false;
            }
        }
        self.rows.retain(|&other| other != row);
        if !self.top_two().any(|other| other == row) {
            return false;
        }
        // Only the rows that the removed row was above can have moved up.
        self.band.retain(|&(other, _)| other != row && !live.above(row, other));
        self.merge(live, |other| live.above(row, other));
        true
    }

    fn gather(&self, rows: &mut Vec<u64>) {
        rows.extend(&self.rows);
        self.children.iter().for_each(|(_, child)| child.gather(rows));
    }
}
