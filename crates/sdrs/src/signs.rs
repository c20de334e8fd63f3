//! Which side of the query point a row is on, column by column.

use std::collections::HashMap;

pub(crate) const WIDEST: usize = 16;

/// Two bits a column: above the query point, below it, or neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signs(u32);

impl Signs {
    pub(crate) fn of(key: &[f64], point: &[f64]) -> Self {
        let columns = key.iter().zip(point).rev();
        Self(columns.fold(0, |bits, (value, q)| {
            bits << 2 | u32::from(value > q) << 1 | u32::from(value < q)
        }))
    }

    /// A row at the query point is always a result, and excludes nothing.
    pub(crate) fn is_query_point(self) -> bool {
        self.0 == 0
    }

    /// A row can exclude another only if each of its signs is zero or the other's.
    fn can_exclude(self, other: Self) -> bool {
        self.0 & other.0 == self.0
    }
}

/// One item for each pattern of signs that is in use.
#[derive(Debug)]
pub(crate) struct BySigns<T> {
    width: u32,
    positions: HashMap<Signs, usize>,
    /// The patterns with a zero come first. There are usually none, and then nothing is scanned.
    patterns: Vec<Signs>,
    with_zero: usize,
    items: Vec<T>,
}

impl<T: Default> BySigns<T> {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            width: width as u32,
            positions: HashMap::new(),
            patterns: vec![],
            with_zero: 0,
            items: vec![],
        }
    }

    fn has_zero(&self, signs: Signs) -> bool {
        signs.0.count_ones() < self.width
    }

    /// The position of a pattern's item, which is made if need be. Positions hold until another
    /// pattern comes or goes.
    pub(crate) fn position(&mut self, signs: Signs) -> usize {
        if let Some(&position) = self.positions.get(&signs) {
            return position;
        }
        let last = self.items.len();
        self.patterns.push(signs);
        self.items.push(T::default());
        let position = if self.has_zero(signs) { self.with_zero } else { last };
        self.with_zero += usize::from(self.has_zero(signs));
        self.swap(position, last);
        position
    }

    pub(crate) fn remove(&mut self, mut position: usize) {
        let signs = self.patterns[position];
        if self.has_zero(signs) {
            self.with_zero -= 1;
            self.swap(position, self.with_zero);
            position = self.with_zero;
        }
        self.swap(position, self.items.len() - 1);
        self.positions.remove(&signs);
        self.patterns.pop();
        self.items.pop();
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.patterns.swap(a, b);
        self.items.swap(a, b);
        self.positions.extend([a, b].map(|position| (self.patterns[position], position)));
    }

    /// The positions of the patterns whose rows can exclude a row of the pattern at `own`.
    pub(crate) fn upstream(&self, own: usize) -> impl Iterator<Item = usize> {
        let signs = self.patterns[own];
        let others = self.patterns[..self.with_zero].iter().enumerate();
        let others = others.filter(move |(_, other)| other.can_exclude(signs) && **other != signs);
        [own].into_iter().chain(others.map(|(position, _)| position))
    }

    /// The positions of the patterns whose rows a row of the pattern at `own` can exclude.
    pub(crate) fn downstream(&self, own: usize) -> impl Iterator<Item = usize> {
        let signs = self.patterns[own];
        let range = if self.has_zero(signs) { 0..self.patterns.len() } else { own..own + 1 };
        range.filter(move |&position| signs.can_exclude(self.patterns[position]))
    }

    /// Checks the positions, and returns each pattern with its item.
    #[cfg(test)]
    pub(crate) fn audit(&self) -> impl Iterator<Item = (&Signs, &T)> {
        assert_eq!(self.positions.len(), self.patterns.len());
        for (position, &signs) in self.patterns.iter().enumerate() {
            assert_eq!(self.positions[&signs], position);
            assert_eq!(self.has_zero(signs), position < self.with_zero);
        }
        self.patterns.iter().zip(&self.items)
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
