//! Who sleeps on whom, and who is whose twin, as circular lists threaded through the slots.

use crate::table::Slot;

#[derive(Clone, Copy, Debug)]
struct Link {
    previous: u32,
    next: u32,
}

/// Each slot has two links. Its own is in the ring of its twins or of its fellow sleepers. The
/// other heads the ring of the rows that sleep on it. Every operation takes constant time.
#[derive(Debug, Default)]
pub(super) struct Rings {
    links: Vec<Link>,
}

fn own(slot: Slot) -> u32 {
    2 * slot
}

fn head(slot: Slot) -> u32 {
    2 * slot + 1
}

impl Rings {
    /// Adds the links of one more slot.
    pub(super) fn grow(&mut self) {
        let slot = (self.links.len() / 2) as Slot;
        self.links.extend([own(slot), head(slot)].map(|link| Link { previous: link, next: link }));
    }

    pub(super) fn add_sleeper(&mut self, witness: Slot, sleeper: Slot) {
        self.splice(head(witness), own(sleeper));
    }

    pub(super) fn pop_sleeper(&mut self, witness: Slot) -> Option<Slot> {
        let sleeper = self.after(head(witness))?;
        self.unlink(sleeper);
        Some(sleeper)
    }

    pub(super) fn move_sleepers(&mut self, from: Slot, to: Slot) {
        self.splice(head(to), head(from));
        self.detach(head(from));
    }

    pub(super) fn add_twin(&mut self, original: Slot, twin: Slot) {
        self.splice(own(original), own(twin));
    }

    pub(super) fn next_twin(&self, slot: Slot) -> Option<Slot> {
        self.after(own(slot))
    }

    /// Takes a row out of its ring, if it is in one.
    pub(super) fn unlink(&mut self, slot: Slot) {
        self.detach(own(slot));
    }

    fn after(&self, link: u32) -> Option<Slot> {
        let next = self.links[link as usize].next;
        (next != link).then_some(next / 2)
    }

    /// Puts the whole ring of `second` at the end of that of `first`.
    fn splice(&mut self, first: u32, second: u32) {
        let ends = [first, second].map(|link| self.links[link as usize].previous);
        self.join(ends[0], second);
        self.join(ends[1], first);
    }

    fn detach(&mut self, link: u32) {
        let Link { previous, next } = self.links[link as usize];
        self.join(previous, next);
        self.join(link, link);
    }

    fn join(&mut self, previous: u32, next: u32) {
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
    }
}
