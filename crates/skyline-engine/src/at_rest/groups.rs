//! Skylines and ranks of many groups at rest.
//!
//! No group has a state. A counting sort lays the groups' rows side by side, and each group is then
//! one small call. For a skyline, only the rows that their group's champion does not beat are sorted.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::at_rest::marks::Marks;
use crate::at_rest::pairs::Pairs;
use crate::at_rest::ranks::{self, Depth};
use crate::at_rest::{champions, skyline};
use crate::kernel::keys::Space;
use crate::kernel::simd::{known, specialize};
use crate::kernel::threads::Threads;

/// A share of the groups has about this many times [`small_call`](crate::kernel::tuning::Tuning::small_call) rows.
const CALLS_IN_A_SHARE: usize = 4;

/// The rows of a [`Dataset`](crate::Dataset) in groups, from [`Dataset::grouped`](crate::Dataset::grouped).
///
/// Each answer covers all the groups, and names rows by their positions in the dataset. A group
/// costs a few words of memory, so there may be as many groups as rows.
#[derive(Clone, Debug)]
pub struct Grouped<'a> {
    space: Space,
    threads: Threads,
    keys: &'a [f64],
    /// Each row's group, below `groups`.
    codes: Cow<'a, [u32]>,
    groups: usize,
}

/// Consecutive groups, whose rows lie side by side.
struct Share<'a> {
    positions: &'a [u32],
    keys: Vec<f64>,
    /// Where each group starts among all the sorted rows, and where the last ends.
    bounds: &'a [u32],
}

impl Share<'_> {
    /// The positions and the keys of each group that has rows.
    fn groups(&self, width: usize) -> impl Iterator<Item = (&[u32], &[f64])> {
        let within = |bound: u32| (bound - self.bounds[0]) as usize;
        self.bounds.windows(2).filter(|ends| ends[0] < ends[1]).map(move |ends| {
            let (start, end) = (within(ends[0]), within(ends[1]));
            (&self.positions[start..end], &self.keys[start * width..end * width])
        })
    }
}

impl<'a> Grouped<'a> {
    pub(crate) fn new(space: &Space, threads: Threads, keys: &'a [f64], codes: &'a [u32]) -> Self {
        assert!(u32::try_from(codes.len()).is_ok(), "there are fewer than 2^32 rows");
        let greatest = specialize!(space.tuning.level, 0, |_simd, _W| codes
            .iter()
            .fold(0, |greatest, &code| code.max(greatest))) as usize;
        let (mut codes, mut groups) = (Cow::Borrowed(codes), greatest.saturating_add(1));
        if greatest >= codes.len() {
            let mut dense = HashMap::new();
            for code in codes.to_mut() {
                let next = dense.len() as u32;
                *code = *dense.entry(*code).or_insert(next);
            }
            groups = dense.len();
        }
        Self { space: space.of_keys(), threads, keys, codes, groups }
    }

    /// The positions, in order, of the rows that no other row of their group beats.
    pub fn skyline(&self) -> Vec<usize> {
        let Self { space, threads, keys, codes, groups } = self;
        let survivors = champions::survivors_by_group(space, keys, codes, *groups);
        let found = self.by_shares(survivors.iter().copied(), |share| {
            let (mut pairs, mut members) =
                (Pairs::default(), Vec::with_capacity(share.positions.len()));
            let all = Vec::from_iter(0..share.positions.len() as u32);
            for (positions, keys) in share.groups(space.width()) {
                let earlier = members.len();
                skyline::among(
                    space,
                    *threads,
                    keys,
                    &all[..positions.len()],
                    &mut pairs,
                    &mut members,
                );
                members[earlier..].iter_mut().for_each(|row| *row = positions[*row] as usize);
            }
            members
        });
        let mut members = Marks::new(self.codes.len());
        found.iter().flatten().for_each(|&position| members.add(position));
        members.positions()
    }

    /// The rank of each row within its group, from 1.
    pub fn ranks(&self) -> Vec<u32> {
        self.ranks_down_to(None)
    }

    /// The position and the rank of each row down to `depth` in its own group, in order of position.
    pub fn layers(&self, depth: Depth) -> Vec<(usize, u32)> {
        self.ranks_down_to(Some(depth)).into_iter().enumerate().filter(|row| row.1 > 0).collect()
    }

    /// The rank of each row, or 0 for a row that is too deep.
    fn ranks_down_to(&self, depth: Option<Depth>) -> Vec<u32> {
        let Self { space, threads, .. } = self;
        let found = self.by_shares(0..self.codes.len() as u32, |share| {
            let (mut pairs, mut found) =
                (Pairs::default(), Vec::with_capacity(share.positions.len()));
            for (positions, keys) in share.groups(space.width()) {
                match depth {
                    None => found.extend(
                        positions
                            .iter()
                            .copied()
                            .zip(ranks::all(space, *threads, keys, &mut pairs)),
                    ),
                    Some(depth) => {
                        let ranked = ranks::first(space, *threads, keys, depth, &mut pairs);
                        found.extend(ranked.into_iter().map(|(row, rank)| (positions[row], rank)));
                    }
                }
            }
            found
        });
        let mut ranks = vec![0; self.codes.len()];
        found.iter().flatten().for_each(|&(position, rank)| ranks[position as usize] = rank);
        ranks
    }

    /// Sorts some rows by group, and does `work` on each share of the groups.
    fn by_shares<T: Send>(
        &self,
        rows: impl ExactSizeIterator<Item = u32> + Clone,
        work: impl Fn(Share<'_>) -> T + Send + Sync,
    ) -> Vec<T> {
        let Self { space, keys, codes, .. } = self;
        // Counted two places on, the bounds are in place once the rows have been placed.
        let (mut bounds, mut sorted) = (vec![0u32; self.groups + 2], vec![0; rows.len()]);
        rows.clone().for_each(|row| bounds[codes[row as usize] as usize + 2] += 1);
        (1..bounds.len()).for_each(|group| bounds[group] += bounds[group - 1]);
        for row in rows {
            let place = &mut bounds[codes[row as usize] as usize + 1];
            sorted[*place as usize] = row;
            *place += 1;
        }

        let size = CALLS_IN_A_SHARE * space.tuning.small_call as usize;
        let (mut shares, mut rest) = (Vec::new(), &bounds[..=self.groups]);
        while rest.len() > 1 {
            let last = rest
                .partition_point(|&bound| ((bound - rest[0]) as usize) < size)
                .min(rest.len() - 1);
            shares.push(&rest[..=last]);
            rest = &rest[last..];
        }
        self.threads.only_if(shares.len() > 1).map(shares, |bounds| {
            let positions = &sorted[bounds[0] as usize..bounds[bounds.len() - 1] as usize];
            let mut gathered = Vec::with_capacity(positions.len() * space.width());
            specialize!(space.tuning.level, space.width(), |_simd, W| {
                let width = known::<W>(space.width());
                for &row in positions {
                    gathered.extend_from_slice(&keys[row as usize * width..][..width]);
                }
            });
            work(Share { positions, keys: gathered, bounds })
        })
    }
}
