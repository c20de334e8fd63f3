//! The skyline of a sequence of rows as it grows from one end, with nothing expiring.
//!
//! A *survivor* is a row that no earlier row of the sweep beats. For each survivor, the sweep finds
//! the first later row that beats it. Run forward over a batch, that gives the rows that can be on
//! the skyline and when they leave. Run backward, it gives the rows worth keeping and when they may
//! enter.

use crate::guards::screen::Passed;
use crate::kernel::bitmaps::Selection;
use crate::kernel::keys::Space;
use crate::kernel::scale::Located;
use crate::stream::join::block::{Block, Work};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Survivor {
    /// The survivor's position among the rows that were screened for the sweep.
    pub(crate) row: u32,
    /// The index of the survivor's key in `Sweep::passed`.
    key: u32,
    /// The `key` of the last survivor whose key is equal, so that equal survivors share a class.
    pub(crate) class: u32,
    /// The position of the first later row of the sweep that beats the survivor.
    pub(crate) beaten_by: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Sweep {
    /// The rows to sweep, in the order of the sweep.
    pub(crate) passed: Passed,
    located: Located,
    /// The indices of the survivors' keys in `passed`, in the order of the sweep.
    survivors: Vec<u32>,
    /// For each key, its class and the row that beats it.
    fates: Vec<(u32, Option<u32>)>,
    /// Blocks from `used` on are spare.
    blocks: Vec<Block>,
    used: usize,
    work: Work,
}

impl Sweep {
    pub(crate) fn new(space: &Space) -> Self {
        Self {
            passed: Passed::new(space),
            located: Located::new(space),
            survivors: Vec::new(),
            fates: Vec::new(),
            blocks: Vec::new(),
            used: 0,
            work: Work::new(space),
        }
    }

    /// The survivors, in the order of the sweep.
    pub(crate) fn survivors(&self) -> impl DoubleEndedIterator<Item = Survivor> {
        self.survivors.iter().map(|&key| {
            let (class, beaten_by) = self.fates[key as usize];
            Survivor { row: self.passed.rows[key as usize], key, class, beaten_by }
        })
    }

    #[inline]
    pub(crate) fn key(&self, survivor: Survivor) -> &[f64] {
        self.passed.keys.get(survivor.key as usize)
    }

    pub(crate) fn false_hits(&self) -> usize {
        self.work.false_hits
    }

    pub(crate) fn clear(&mut self) {
        self.passed.clear();
        self.survivors.clear();
        self.work.false_hits = 0;
    }

    /// Finds the survivors among the rows that have passed the guards.
    ///
    /// Gives up, and returns false, once there have been more false hits than `budget`.
    pub(crate) fn resolve(&mut self, space: &Space, budget: usize) -> bool {
        self.located.update(space, &self.passed.keys);
        self.work.successions.clear();
        self.used = 0;
        let (capacity, mut lists) = (space.tuning.block as usize, [Vec::new(), Vec::new()]);
        let mut start = 0;
        while start < self.passed.rows.len() {
            if self.used == 0 || capacity - self.blocks[self.used - 1].len() <= capacity / 16 {
                self.open_block(space);
            }
            // Early rounds are short, since there are few survivors yet to filter their rows.
            let room = capacity - self.blocks[self.used - 1].len();
            let end = self.passed.rows.len().min(start + room.min(start.max(capacity / 4)));
            lists[0].clear();
            lists[0].extend(start as u32..end as u32);
            self.play_round(space, &mut lists);
            if self.work.false_hits > budget {
                return false;
            }
            start = end;
        }

        self.fates.clear();
        self.fates.extend((0..self.passed.rows.len() as u32).map(|key| (key, None)));
        for &(key, next, is_equal) in &self.work.successions {
            let fate =
                if is_equal { (next, None) } else { (key, Some(self.passed.rows[next as usize])) };
            self.fates[key as usize] = fate;
        }
        // A row that was replaced by a later equal row takes that row's class and dominator.
        for &key in self.survivors.iter().rev() {
            self.fates[key as usize] = self.fates[self.fates[key as usize].0 as usize];
        }
        true
    }

    fn open_block(&mut self, space: &Space) {
        match self.blocks.get_mut(self.used) {
            Some(spare) => spare.clear(&self.located.scale),
            None => self.blocks.push(Block::new(space, &self.located.scale)),
        }
        self.used += 1;
    }

    /// Sweeps the rows in `round`, for all of which the last block has room. `next` is scratch
    /// memory.
    fn play_round(&mut self, space: &Space, [round, next]: &mut [Vec<u32>; 2]) {
        let Self { passed: Passed { keys, .. }, located, blocks, work, .. } = self;
        let all = Selection { keys, list: &[], located: Some(located) };
        for block in blocks[..self.used].iter().filter(|block| !block.is_empty()) {
            block.unbeaten(space, Selection { list: round, ..all }, None, next, work);
            std::mem::swap(round, next);
        }
        let (last, earlier) = blocks[..self.used].split_last_mut().expect("a block is open");
        last.append(space, Selection { list: round, ..all }, next, work);
        for block in earlier.iter_mut().filter(|block| !block.is_empty()) {
            block.remove_covered(space, Selection { list: next, ..all }, None, work);
        }
        self.survivors.extend_from_slice(next);
    }
}
