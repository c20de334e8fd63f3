//! Seeded synthetic streams.

use std::f64::consts::SQRT_2;
use std::fmt;
use std::str::FromStr;

use rand::seq::IteratorRandom;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

/// How far an improving or worsening stream moves with each row.
const DRIFT: f64 = 1e-4;
const TIE_LEVELS: f64 = 12.0;
/// Limits on the length of a switching stream's spells, in rows. The limit starts at `SHORT_SPELL`,
/// and grows with the stream up to `LONG_SPELL`.
const SHORT_SPELL: u64 = 40;
const LONG_SPELL: u64 = 10_000;
const CLUSTERS: usize = 10;
const CLUSTER_VARIANCE: f64 = 0.05;
/// Correlated and anti-correlated rows are redrawn until they fit the unit cube. The number of
/// tries is exponential in the width, so wider rows are drawn in blocks of this many columns.
const WIDEST_DRAW: usize = 16;

/// A recipe for rows, in which smaller is better. It parses from and displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Distribution {
    /// `indep`: each value is uniform in [0, 1).
    Independent,
    /// `corr`: rows lie near the diagonal, so the skyline is small.
    Correlated,
    /// `anti`: rows lie near a plane across the diagonal, so the skyline is large.
    AntiCorrelated,
    /// `clustered`: ten Gaussian clusters of variance 0.05, with centres in the unit cube.
    Clustered,
    /// `ties`: each value is a whole number from 0 to 11.
    Ties,
    /// `duplicates`: every row is the same.
    Duplicates,
    /// `constant`: independent, but the first column never changes.
    ConstantColumn,
    /// `offset`: independent, scaled by 1e6 and moved by 1e15, where `f32` cannot tell rows apart.
    Offset,
    /// `improving`: independent, with every column falling by 1e-4 a row.
    Improving,
    /// `worsening`: independent, with every column rising by 1e-4 a row.
    Worsening,
    /// `chain`: each row is worse than the one before in every column.
    Chain,
    /// `front`: the first two columns sum to zero, so every row is on the skyline.
    Front,
    /// `switching`: spells of the other distributions, each moved so that it is better than the
    /// spell before, worse, or mixed in with it. Spells start short, and grow to up to 10,000 rows.
    Switching,
    /// `sphere`: rows lie evenly on the positive part of the unit sphere, so none beats another.
    Sphere,
}

impl Distribution {
    /// Every distribution.
    pub const ALL: &[Self] = &[
        Self::Independent,
        Self::Correlated,
        Self::AntiCorrelated,
        Self::Clustered,
        Self::Ties,
        Self::Duplicates,
        Self::ConstantColumn,
        Self::Offset,
        Self::Improving,
        Self::Worsening,
        Self::Chain,
        Self::Front,
        Self::Switching,
        Self::Sphere,
    ];

    /// The distribution's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Independent => "indep",
            Self::Correlated => "corr",
            Self::AntiCorrelated => "anti",
            Self::Clustered => "clustered",
            Self::Ties => "ties",
            Self::Duplicates => "duplicates",
            Self::ConstantColumn => "constant",
            Self::Offset => "offset",
            Self::Improving => "improving",
            Self::Worsening => "worsening",
            Self::Chain => "chain",
            Self::Front => "front",
            Self::Switching => "switching",
            Self::Sphere => "sphere",
        }
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`Distribution`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no distribution is called {0:?}; choose from {names}", names = names())]
pub struct UnknownDistribution(String);

fn names() -> String {
    Distribution::ALL.iter().map(|known| known.name()).collect::<Vec<_>>().join(", ")
}

impl FromStr for Distribution {
    type Err = UnknownDistribution;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.iter().find(|known| known.name() == name);
        known.copied().ok_or_else(|| UnknownDistribution(name.into()))
    }
}

/// An endless stream of rows, fixed by its distribution, width and seed.
///
/// ```
/// use skyline_testkit::{Distribution, Stream};
///
/// let rows = Stream::new(Distribution::AntiCorrelated, 3, 1).rows(100);
/// assert_eq!(rows.len(), 300);
/// ```
#[derive(Clone, Debug)]
pub struct Stream {
    distribution: Distribution,
    width: usize,
    random: Pcg64Mcg,
    made: u64,
    centres: Vec<f64>,
    /// The number of values in each column, if they are categories.
    domains: Vec<usize>,
    strength: Option<f64>,
    spell: Option<Box<Spell>>,
}

/// A stretch of a switching stream in which all rows come from one distribution.
#[derive(Clone, Debug)]
struct Spell {
    stream: Stream,
    length: u64,
    /// What is added to each value.
    shift: f64,
    /// The least and the greatest value so far.
    range: (f64, f64),
}

impl Stream {
    /// A stream of rows with `width` columns.
    pub fn new(distribution: Distribution, width: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let clusters = if distribution == Distribution::Clustered { CLUSTERS } else { 0 };
        let centres = (0..clusters * width).map(|_| random.random()).collect();
        Self {
            distribution,
            width,
            random,
            made: 0,
            centres,
            domains: Vec::new(),
            strength: None,
            spell: None,
        }
    }

    /// A stream of ranks for categorical columns, where column `i` has `domains[i]` values.
    ///
    /// The unit interval is scaled to each column's ranks, and values outside it are clamped. As in
    /// the STARS experiments, an anti-correlated row is anti-correlated in two random columns only,
    /// and uniform in the others.
    pub fn of_ranks(distribution: Distribution, domains: &[usize], seed: u64) -> Self {
        Self { domains: domains.to_vec(), ..Self::new(distribution, domains.len(), seed) }
    }

    /// Sets how strongly anti-correlated rows are so, from 0 for independent rows to 1 for a straight line.
    ///
    /// Every column is then uniform. Two columns, chosen at random for each row, come from normal values whose
    /// correlation is `-strength`, and the others are independent. Other distributions are not changed.
    ///
    /// # Panics
    /// The strength is not from 0 to 1.
    #[must_use]
    pub fn with_strength(self, strength: f64) -> Self {
        assert!((0.0..=1.0).contains(&strength), "a strength is from 0 to 1");
        Self { strength: Some(strength), ..self }
    }

    /// The next `count` rows, in row-major order. The time is proportional to the number of values.
    pub fn rows(&mut self, count: usize) -> Vec<f64> {
        let mut values = vec![0.0; count * self.width];
        for row in values.chunks_mut(self.width.max(1)) {
            self.draw(row);
            self.made += 1;
            for (value, &domain) in row.iter_mut().zip(&self.domains) {
                *value = ((*value * domain as f64) as usize).min(domain.saturating_sub(1)) as f64;
            }
        }
        values
    }

    fn draw(&mut self, row: &mut [f64]) {
        let age = self.made as f64;
        match self.distribution {
            Distribution::Independent => self.uniform(row, |value| value),
            Distribution::Correlated => self.around_diagonal(row, (0.0, 1.0, row.len()), 12),
            Distribution::AntiCorrelated if let Some(strength) = self.strength => {
                let [first, own]: [f64; 2] = [(); 2].map(|()| self.random.sample(StandardNormal));
                let second = (1.0 - strength * strength).sqrt() * own - strength * first;
                self.among_uniform(row, [first, second].map(|it| libm::erfc(-it / SQRT_2) / 2.0));
            }
            Distribution::AntiCorrelated if self.domains.len() > 2 => {
                let mut pair = [0.0; 2];
                self.around_diagonal(&mut pair, (0.25, 0.75, 12), 1);
                self.among_uniform(row, pair);
            }
            Distribution::AntiCorrelated => self.around_diagonal(row, (0.25, 0.75, 12), 1),
            Distribution::Clustered => {
                let centre = &self.centres[self.made as usize % CLUSTERS * self.width..];
                for (value, centre) in row.iter_mut().zip(centre) {
                    let noise: f64 = self.random.sample(StandardNormal);
                    *value = centre + noise * CLUSTER_VARIANCE.sqrt();
                }
            }
            Distribution::Ties => self.uniform(row, |value| (value * TIE_LEVELS).floor()),
            Distribution::Duplicates => row.fill(0.5),
            Distribution::ConstantColumn => {
                self.uniform(row, |value| value);
                row[0] = 0.5;
            }
            Distribution::Offset => self.uniform(row, |value| 1e15 + value * 1e6),
            Distribution::Improving => self.uniform(row, |value| value - age * DRIFT),
            Distribution::Worsening => self.uniform(row, |value| value + age * DRIFT),
            Distribution::Chain => row.fill(age),
            Distribution::Front => {
                self.uniform(row, |value| value);
                match row {
                    [first, second, ..] => *second = -*first,
                    _ => row.fill(0.5),
                }
            }
            Distribution::Switching => {
                let running = self.spell.take_if(|spell| spell.stream.made < spell.length);
                let mut spell = running.unwrap_or_else(|| self.next_spell());
                spell.stream.draw(row);
                spell.stream.made += 1;
                for value in row {
                    *value += spell.shift;
                    spell.range = (spell.range.0.min(*value), spell.range.1.max(*value));
                }
                self.spell = Some(spell);
            }
            Distribution::Sphere => {
                row.fill_with(|| self.random.sample::<f64, _>(StandardNormal).abs());
                let length = row.iter().map(|value| value * value).sum::<f64>().sqrt();
                row.iter_mut().for_each(|value| *value /= length);
            }
        }
    }

    fn next_spell(&mut self) -> Box<Spell> {
        // `Offset` is left out because its values near 1e15 would round every later spell to a few
        // values. `Sphere` is left out because another kind of spell would change the rows that
        // every seed gives.
        use Distribution::{Offset, Sphere, Switching};
        let is_usable = |kind: &&Distribution| !matches!(kind, Switching | Offset | Sphere);
        let kinds = Distribution::ALL.iter().filter(is_usable);
        let kind = *kinds.choose(&mut self.random).expect("there are other distributions");
        let (shift, (low, high)) =
            self.spell.as_ref().map_or_else(Default::default, |last| (last.shift, last.range));
        let shift =
            [shift, shift, low - 2.0, high + 2.0, high + 2.0][self.random.random_range(0..5)];
        Box::new(Spell {
            stream: Self::new(kind, self.width, self.random.random()),
            length: self.random.random_range(1..=(self.made / 2).clamp(SHORT_SPELL, LONG_SPELL)),
            shift,
            range: (f64::INFINITY, f64::NEG_INFINITY),
        })
    }

    fn uniform(&mut self, row: &mut [f64], shape: impl Fn(f64) -> f64) {
        row.fill_with(|| shape(self.random.random()));
    }

    /// Puts a pair of values in two random columns of a uniform row.
    fn among_uniform(&mut self, row: &mut [f64], pair: [f64; 2]) {
        self.uniform(row, |value| value);
        let columns = sample(&mut self.random, row.len(), row.len().min(2));
        columns.into_iter().zip(pair).for_each(|(column, value)| row[column] = value);
    }

    /// The mean of `draws` uniform values, which peaks more sharply the more there are.
    fn peaked(&mut self, (low, high, draws): (f64, f64, usize)) -> f64 {
        let total: f64 = (0..draws).map(|_| self.random.random::<f64>()).sum();
        low + (high - low) * total / draws as f64
    }

    /// The classic recipe of Börzsönyi, Kossmann and Stocker: pick a point on the diagonal, then
    /// pass random amounts from each column to its neighbour, which keeps the sum.
    fn around_diagonal(&mut self, row: &mut [f64], level: (f64, f64, usize), shift_draws: usize) {
        let mut on_diagonal = None;
        for block in row.chunks_mut(WIDEST_DRAW) {
            loop {
                let centre = on_diagonal.unwrap_or_else(|| self.peaked(level));
                let room = centre.min(1.0 - centre);
                block.fill(centre);
                for column in 0..block.len() {
                    let shift = self.peaked((-room, room, shift_draws));
                    block[column] += shift;
                    block[(column + 1) % block.len()] -= shift;
                }
                if block.iter().all(|value| (0.0..=1.0).contains(value)) {
                    on_diagonal = Some(centre);
                    break;
                }
            }
        }
    }
}

#[test]
fn a_strength_sets_the_correlation_and_leaves_the_columns_uniform() {
    for strength in [0.0, 0.3, 0.9, 1.0] {
        let rows =
            Stream::new(Distribution::AntiCorrelated, 2, 1).with_strength(strength).rows(40_000);
        let product = rows.chunks(2).map(|row| (row[0] - 0.5) * (row[1] - 0.5)).sum::<f64>();
        // This is the rank correlation of normal values.
        let expected = -6.0 / std::f64::consts::PI * (strength / 2.0).asin();
        assert!((12.0 * product / 40_000.0 - expected).abs() < 0.015, "{strength}");
        assert!(rows.iter().filter(|&&value| value < 0.1).count().abs_diff(8000) < 300);
    }
}
