//! Bitmaps that tell which of up to 512 keys may lie on one side of another key.
//!
//! For each lane and bucket there is a bitmap of the keys in lower buckets. One load and one AND
//! for each lane leave the keys that may be nowhere greater than a query, or nowhere less. Buckets
//! keep order, so no key is ever missed, but each hit must be confirmed on the exact values.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use crate::kernel::block_set::{BlockSet, any, before};
use crate::kernel::keys::{Keys, QUAD, Space};
use crate::kernel::scale::{BUCKETS, Buckets, CROWDED, Located, Scale, bucket, collisions};
use crate::kernel::simd::{known, specialize};

/// Queries are probed this many at a time, before any of their hits is confirmed. Probes then run
/// with no branch, which is where their speed comes from.
pub(crate) const PROBES: usize = 64;

/// Where the keys that a probe looks for lie, relative to the query, in every lane.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    /// In a lower bucket than the query, and so certainly less than it.
    Below,
    AtMost,
    AtLeast,
}

/// A subset of `keys`, given by their indices in `list`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection<'a> {
    pub(crate) keys: &'a Keys,
    pub(crate) list: &'a [u32],
    /// The precomputed buckets of all of `keys`. They are used only by bitmaps that have the same
    /// scale.
    pub(crate) located: Option<&'a Located>,
}

impl<'a> Selection<'a> {
    pub(crate) fn shares(self) -> impl Iterator<Item = Self> {
        self.list.chunks(PROBES).map(move |list| Self { list, ..self })
    }

    /// The buckets of up to [`PROBES`] keys, end to end.
    #[inline(always)]
    fn locate<'r, S: Simd, const W: usize>(
        self,
        simd: S,
        scale: &Arc<Scale>,
        quads: usize,
        scratch: &'r mut Scratch,
    ) -> &'r [Buckets] {
        let all = &mut scratch.0[..PROBES * quads];
        let places = self.list.iter().map(|&key| key as usize).zip(all.chunks_exact_mut(quads));
        match self.located.and_then(|located| located.on(scale)) {
            Some(known) => places.for_each(|(key, buckets)| {
                buckets.copy_from_slice(&known[key * quads..key * quads + quads])
            }),
            None => {
                for (key, buckets) in places {
                    scale.locate(simd, self.keys.at::<W>(key), buckets);
                }
            }
        }
        all
    }
}

/// Memory for the buckets of [`PROBES`] keys.
#[derive(Debug)]
pub(crate) struct Scratch(Vec<Buckets>);

impl Scratch {
    pub(crate) fn new(space: &Space) -> Self {
        Self(vec![Buckets::default(); PROBES * space.stride() / QUAD])
    }
}

impl AsMut<[Buckets]> for Scratch {
    fn as_mut(&mut self) -> &mut [Buckets] {
        &mut self.0
    }
}

/// One lane's bitmaps: for each bucket, the places of the keys in lower buckets. The extra bitmap
/// at the end has the place of every key.
type Lane = [BlockSet; BUCKETS + 1];

#[derive(Debug)]
pub(crate) struct Bitmaps {
    /// Many bitmaps share one scale for as long as it tells their keys apart.
    scale: Arc<Scale>,
    lanes: Vec<Lane>,
    len: usize,
    /// How many keys the scale was fitted to, or 0 if the scale was fitted elsewhere.
    fitted: usize,
    collisions: usize,
}

impl Bitmaps {
    pub(crate) fn new(space: &Space, scale: &Arc<Scale>) -> Self {
        let lanes = vec![[BlockSet::default(); BUCKETS + 1]; space.lanes];
        Self { scale: scale.clone(), lanes, len: 0, fitted: 0, collisions: 0 }
    }

    pub(crate) fn clear(&mut self, scale: &Arc<Scale>) {
        self.lanes.as_flattened_mut().fill(BlockSet::default());
        (self.scale, self.len, self.fitted, self.collisions) = (scale.clone(), 0, 0, 0);
    }

    /// Brings the bitmaps up to date with a list of keys that has grown, and fits a new scale if
    /// the present one is too coarse. A key's place is its index in the list.
    pub(crate) fn extend(&mut self, space: &Space, keys: Selection<'_>, scratch: &mut Scratch) {
        self.add(space, keys, scratch);
        let is_crowded = CROWDED * self.collisions > self.len * space.lanes;
        // Ties collide on any scale, so a new scale is tried only after the list has grown by half.
        if is_crowded && 2 * self.len > 3 * self.fitted + space.tuning.block as usize / 4 {
            self.clear(&Arc::new(Scale::fit(space, keys.keys, keys.list)));
            self.add(space, keys, scratch);
            self.fitted = self.len;
        }
    }

    /// As [`Self::extend`], but keeps the present scale however coarse it is.
    fn add(&mut self, space: &Space, keys: Selection<'_>, scratch: &mut Scratch) {
        if keys.list.len() > self.len {
            specialize!(space.tuning.level, space.lanes, |simd, W| self
                .add_with::<_, W>(simd, keys, scratch));
        }
    }

    #[inline(always)]
    fn add_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        keys: Selection<'_>,
        scratch: &mut Scratch,
    ) {
        let count = known::<W>(self.lanes.len());
        let (lanes, quads, first) = (&mut self.lanes[..count], count.div_ceil(QUAD), self.len);
        // Start one key early, so that a collision of the first new key with the last old key is
        // counted.
        let mut place = first.saturating_sub(1);
        for share in (Selection { list: &keys.list[place..], ..keys }).shares() {
            let all = &share.locate::<S, W>(simd, &self.scale, quads, scratch)
                [..share.list.len() * quads];
            self.collisions += collisions(all, count);
            for buckets in all.chunks_exact(quads) {
                for (number, lane) in lanes.iter_mut().enumerate() {
                    lane[bucket(buckets, number) + 1].add(place);
                }
                place += 1;
            }
        }
        for lane in lanes {
            let mut so_far = u64x8::splat(simd, 0);
            for bitmap in lane {
                so_far |= bitmap.load(simd);
                bitmap.store(so_far);
            }
        }
        self.len = keys.list.len();
    }

    /// Finds the buckets of up to [`PROBES`] queries, ready for probing these bitmaps.
    #[inline(always)]
    pub(crate) fn aim<'a, S: Simd, const W: usize>(
        &'a self,
        simd: S,
        queries: Selection<'_>,
        scratch: &'a mut Scratch,
    ) -> Probes<'a> {
        let lanes = &self.lanes[..known::<W>(self.lanes.len())];
        let buckets =
            queries.locate::<S, W>(simd, &self.scale, lanes.len().div_ceil(QUAD), scratch);
        Probes { lanes, buckets, len: queries.list.len() }
    }

    pub(crate) fn scale(&self) -> &Arc<Scale> {
        &self.scale
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The subset of `places` whose keys may lie on the given side of `key`. Places that the
    /// bitmaps do not cover yet are never ruled out.
    #[inline(always)]
    pub(crate) fn probe<S: Simd, const W: usize>(
        &self,
        side: Side,
        key: &mut Single<'_>,
        places: u64x8<S>,
    ) -> u64x8<S> {
        let lanes = &self.lanes[..known::<W>(self.lanes.len())];
        let buckets = &mut key.buckets[..lanes.len().div_ceil(QUAD)];
        if key.scale != Arc::as_ptr(&self.scale) {
            key.scale = Arc::as_ptr(&self.scale);
            self.scale.locate(places.simd, key.key, buckets);
        }
        on_side(lanes, side, buckets, places) | (places & !before(places.simd, self.len))
    }
}

/// A single query key. It caches its buckets for as long as the bitmaps that it probes share a
/// scale.
pub(crate) struct Single<'a> {
    key: &'a [f64],
    scale: *const Scale,
    buckets: &'a mut [Buckets],
}

impl<'a> Single<'a> {
    #[inline(always)]
    pub(crate) fn new(key: &'a [f64], buckets: &'a mut [Buckets]) -> Self {
        Self { key, scale: std::ptr::null(), buckets }
    }
}

#[inline(always)]
fn on_side<S: Simd>(
    lanes: &[Lane],
    side: Side,
    buckets: &[Buckets],
    mut places: u64x8<S>,
) -> u64x8<S> {
    for (number, below) in lanes.iter().enumerate() {
        let bucket = bucket(buckets, number);
        places &= match side {
            Side::Below => below[bucket].load(places.simd),
            Side::AtMost => below[bucket + 1].load(places.simd),
            Side::AtLeast => !below[bucket].load(places.simd),
        };
    }
    places
}

/// Queries whose buckets have been found. A query is identified by its index in the list of
/// queries.
pub(crate) struct Probes<'a> {
    lanes: &'a [Lane],
    buckets: &'a [Buckets],
    len: usize,
}

/// The places that queries are compared with.
#[derive(Clone, Copy)]
pub(crate) struct Among<'a, S: Simd> {
    pub(crate) places: u64x8<S>,
    /// The queries' own places, if the queries are themselves keys of the block. Each query is then
    /// compared only with the keys at earlier places.
    pub(crate) own: Option<&'a [u32]>,
}

impl Probes<'_> {
    #[inline(always)]
    pub(crate) fn hits<S: Simd>(&self, side: Side, number: usize, among: Among<'_, S>) -> u64x8<S> {
        let (quads, mut places) = (self.lanes.len().div_ceil(QUAD), among.places);
        if let Some(own) = among.own {
            places &= before(places.simd, own[number] as usize);
        }
        on_side(self.lanes, side, &self.buckets[number % PROBES * quads..][..quads], places)
    }

    /// A bit for each query that has hits.
    #[inline(always)]
    pub(crate) fn with_hits<S: Simd>(&self, side: Side, among: Among<'_, S>) -> u64 {
        let mut mask = 0;
        if among.own.is_some() {
            for number in (0..self.len).rev() {
                mask = 2 * mask + u64::from(any(self.hits(side, number, among)));
            }
        } else {
            for buckets in
                self.buckets.chunks_exact(self.lanes.len().div_ceil(QUAD)).take(self.len).rev()
            {
                mask = 2 * mask + u64::from(any(on_side(self.lanes, side, buckets, among.places)));
            }
        }
        mask
    }

    /// The subset of the bit mask `queries` for which the buckets alone prove that some key is less
    /// in every lane.
    #[inline(always)]
    pub(crate) fn surely_above<S: Simd>(&self, queries: u64, among: Among<'_, S>) -> u64 {
        let mut mask = 0;
        for number in crate::kernel::simd::bits(queries) {
            mask |= u64::from(any(self.hits(Side::Below, number, among))) << number;
        }
        mask
    }
}

#[cfg(test)]
impl Bitmaps {
    pub(crate) fn audit(&self, space: &Space, keys: &Keys) {
        assert!(self.len <= keys.len());
        let mut buckets = vec![Buckets::default(); space.stride() / QUAD];
        for (place, key) in keys.iter().take(self.len).enumerate() {
            fearless_simd::dispatch!(space.tuning.level, simd => self.scale.locate(simd, key, &mut buckets));
            for (number, lane) in self.lanes.iter().enumerate() {
                let own = bucket(&buckets, number);
                assert!(
                    lane.iter()
                        .enumerate()
                        .all(|(bucket, below)| below.has(place) == (own < bucket))
                );
            }
        }
    }
}
