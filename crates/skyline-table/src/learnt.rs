//! What the rows so far have settled.

use skyline_text::{Notation, Style};

use crate::numbers::Numbers;

/// What the rows so far have settled about how later ones are read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Learnt {
    pub(crate) notation: Notation,
    pub(crate) numbers: Vec<Numbers>,
    pub(crate) time_style: Option<Style>,
}

impl Learnt {
    /// Overwrites `self` with `other`. Unlike a clone, this allocates nothing.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        (self.notation, self.time_style) = (other.notation, other.time_style);
        self.numbers.copy_from_slice(&other.numbers);
    }
}
