//! Arrivals that a guard beats wait here, at the cost of a copy, until the epoch ends. By then a
//! younger row beats nearly all of them, and one backward pass drops those for good.

use std::ops::Range;

use fearless_simd::{Level, Simd};
use skyline_core::algorithm::{Entry, Run, Task};
use skyline_core::{NEVER, RowId, Tick};

use crate::backward::BackwardPass;
use crate::chunks::{CHUNK, first};
use crate::guards::Guards;
use crate::tuning::{Tuning, bits, known, specialize};

/// An epoch lasts this part of a row's life. Longer ones drop more rows in their backward pass,
/// but leave fewer rows that live long enough to be guards.
const EPOCHS_IN_A_LIFE: u64 = 3;

/// A batch is sifted where it lies, and only its survivors are copied, for as long as at most
/// one row in so many survives. Otherwise they would cost more in a second pass than the copy does.
const SIFT_IN_PLACE: usize = 8;

/// Where a row is in the buffer, if it is.
pub(crate) type Position = Option<usize>;

#[derive(Debug)]
pub(crate) struct Epoch {
    level: Level,
    /// Every guard is live until then, and the epoch ends no later. `None` between epochs.
    deadline: Option<Tick>,
    pub(crate) guards: Guards,
    capacity: usize,
    width: usize,
    /// It also holds the rows that got past the guards, since they are the best at beating others.
    buffer: Buffer,
    /// One bit for each of those. They are held elsewhere, and are not waiting.
    placed: Vec<u64>,
    placed_len: usize,
    backward: BackwardPass,
    expires_in_order: bool,
    sifts_in_place: bool,
    /// Whether any row in the buffer has been through a backward pass already.
    presifted: bool,
}

#[derive(Debug, Default)]
struct Buffer {
    ids: Vec<RowId>,
    expiries: Vec<Tick>,
    keys: Vec<f64>,
}

impl Buffer {
    #[inline(always)]
    fn push(&mut self, row: Entry<'_>) {
        self.ids.push(row.id);
        self.expiries.push(row.expiry);
        self.keys.extend_from_slice(row.key);
    }

    #[inline(always)]
    fn extend(&mut self, run: &Run<'_>, rows: Range<usize>) {
        let first = run.entry(rows.start).id;
        self.ids.extend(first..first + rows.len() as u64);
        self.keys.extend_from_slice(run.keys(rows.clone()));
        run.append_expiries(rows, &mut self.expiries);
    }
}

/// How far the guards have got through the rows of a run that fit in the epoch.
#[derive(Debug)]
pub(crate) struct Stretch {
    pub(crate) rows: Range<usize>,
    sifted: bool,
    next_chunk: usize,
    /// Of the current chunk: the rows still to look at, those in the buffer, and where they start.
    pending: u64,
    kept: u64,
    start: usize,
}

impl Epoch {
    pub(crate) fn new(task: &Task, tuning: Tuning) -> Self {
        Self {
            level: tuning.level,
            deadline: None,
            guards: Guards::new(tuning.level, task.relation.clone()),
            capacity: tuning.epoch as usize,
            width: task.relation.width(),
            buffer: Buffer::default(),
            placed: Vec::new(),
            placed_len: 0,
            backward: BackwardPass::new(task, tuning.level),
            expires_in_order: task.window.expires_in_order(),
            sifts_in_place: task.window.expires_in_order(),
            presifted: false,
        }
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Tick {
        self.deadline.unwrap_or(NEVER)
    }

    /// Starts an epoch unless one is running. The life of its first row sets its length.
    #[inline]
    pub(crate) fn open(&mut self, now: Tick, row: Entry<'_>) {
        if self.deadline.is_none() {
            let length = row.expiry.abs_diff(now).div_ceil(EPOCHS_IN_A_LIFE);
            let deadline =
                if row.expiry == NEVER { NEVER } else { now.saturating_add_unsigned(length) };
            self.guards.keep_until(deadline);
            self.guards.recentre(row.key);
            self.deadline = Some(deadline);
        }
    }

    /// A row that an undying guard beats need not wait for anything.
    #[inline]
    fn keeps_rows(&self) -> bool {
        self.deadline() != NEVER
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.buffer.ids.len() == self.capacity
    }

    #[inline]
    pub(crate) fn waiting_len(&self) -> usize {
        self.buffer.ids.len() - self.placed_len
    }

    #[inline]
    pub(crate) fn append(&mut self, row: Entry<'_>) -> Position {
        if self.keeps_rows() {
            self.buffer.push(row);
            return Some(self.buffer.ids.len() - 1);
        }
        // If rows expire after all, the next one starts an epoch that suits it.
        self.deadline.take_if(|_| row.expiry != NEVER);
        None
    }

    /// The rows of a run, from `start` on, that the running epoch can take, if there are any.
    pub(crate) fn begin(&mut self, run: &Run<'_>, start: usize) -> Option<Stretch> {
        let end =
            run.arriving_before(self.deadline?).min(start + self.capacity - self.buffer.ids.len());
        let rows = Some(start..end).filter(|rows| !rows.is_empty())?;
        let sifted = self.sifts_in_place && self.keeps_rows() && rows.len() > CHUNK;
        if sifted {
            let survivors =
                self.backward.run(run.keys(rows.clone()), &[], self.guards.origin(), true);
            self.sifts_in_place = survivors <= CHUNK.max(rows.len() / SIFT_IN_PLACE);
            self.presifted = true;
        }
        Some(Stretch { rows, sifted, next_chunk: 0, pending: 0, kept: 0, start: 0 })
    }

    /// Takes rows up to the next that gets past the guards, and returns its index in the run.
    pub(crate) fn next_past(
        &mut self,
        run: &Run<'_>,
        stretch: &mut Stretch,
    ) -> Option<(usize, Position)> {
        specialize!(self.level, self.width, |simd, W| self
            .next_past_with::<_, W>(simd, run, stretch))
    }

    #[inline(always)]
    fn next_past_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        run: &Run<'_>,
        stretch: &mut Stretch,
    ) -> Option<(usize, Position)> {
        let (width, keys) = (known::<W>(self.width), run.keys(stretch.rows.clone()));
        loop {
            while stretch.pending != 0 {
                let lane = stretch.pending.trailing_zeros() as usize;
                stretch.pending &= stretch.pending - 1;
                let row = (stretch.next_chunk - 1) * CHUNK + lane;
                if !self.guards.stop_with::<S, W>(simd, &keys[row * width..][..width], Tick::MIN) {
                    let position =
                        stretch.start + (stretch.kept & first(lane)).count_ones() as usize;
                    return Some((
                        stretch.rows.start + row,
                        (stretch.kept >> lane & 1 == 1).then_some(position),
                    ));
                }
            }
            let (number, start) =
                (stretch.next_chunk, stretch.rows.start + stretch.next_chunk * CHUNK);
            let rows =
                Some(start..stretch.rows.end.min(start + CHUNK)).filter(|rows| !rows.is_empty())?;
            (stretch.next_chunk, stretch.start) = (number + 1, self.buffer.ids.len());
            let all = first(rows.len());
            let chunk = if stretch.sifted {
                stretch.kept = self.backward.survivors[number];
                bits(stretch.kept).for_each(|lane| self.buffer.push(run.entry(start + lane)));
                self.backward.chunks.get(number, width)
            } else {
                stretch.kept = if self.keeps_rows() { all } else { 0 };
                if self.keeps_rows() {
                    self.buffer.extend(run, rows.clone());
                }
                self.backward.chunks.fill::<W>(0, run.keys(rows), self.guards.origin())
            };
            stretch.pending = self.guards.screen::<S, W>(simd, chunk, all);
        }
    }

    /// Notes that a row got past the guards, and is held elsewhere.
    #[inline]
    pub(crate) fn mark_placed(&mut self, position: Position) {
        if let Some(position) = position {
            self.placed.resize(self.placed.len().max(position / CHUNK + 1), 0);
            self.placed[position / CHUNK] |= 1 << (position % CHUNK);
            self.placed_len += 1;
        }
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = Entry<'_>> {
        let rows = self.buffer.ids.len();
        self.waiting_among((0..rows).step_by(CHUNK).map(move |start| first(rows - start)))
    }

    fn waiting_among(&self, chunks: impl Iterator<Item = u64>) -> impl Iterator<Item = Entry<'_>> {
        let positions = chunks.enumerate().flat_map(|(number, rows)| {
            bits(rows & !self.placed.get(number).unwrap_or(&0))
                .map(move |lane| number * CHUNK + lane)
        });
        let Buffer { ids, expiries, keys } = &self.buffer;
        positions
            .map(|at| Entry::new(ids[at], expiries[at], &keys[at * self.width..][..self.width]))
    }

    /// Ends the epoch, and hands over the waiting rows that may still matter, oldest first.
    pub(crate) fn close(&mut self, keep: impl FnMut(Entry<'_>)) {
        if self.waiting_len() > 0 {
            let Buffer { ids, expiries, keys } = &self.buffer;
            let survivors = self.backward.run(keys, expiries, self.guards.origin(), false);
            if !self.presifted {
                self.sifts_in_place =
                    self.expires_in_order && 2 * survivors <= ids.len() / SIFT_IN_PLACE;
            }
            self.waiting_among(self.backward.survivors.iter().copied()).for_each(keep);
        }
        self.buffer.ids.clear();
        self.buffer.expiries.clear();
        self.buffer.keys.clear();
        self.placed.clear();
        (self.placed_len, self.presifted, self.deadline) = (0, false, None);
    }
}
