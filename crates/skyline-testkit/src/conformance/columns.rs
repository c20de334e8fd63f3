//! Random columns, each with a definition of "at least as good" that is independent of
//! `skyline-core`.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use skyline_core::{Column, PartialOrder};

#[derive(Debug)]
pub(super) enum Rule {
    Min,
    Max,
    Near(f64),
    /// A partial order, and for each rank a bit mask of the ranks that it is at least as good as.
    Order(PartialOrder, Vec<u64>),
}

impl Rule {
    /// Draws a rule for each column. Most are `Min`, so that drifting streams keep their direction.
    /// With `categories`, at least one is an `Order`.
    pub(super) fn draw(width: usize, categories: bool, random: &mut Pcg64Mcg) -> Vec<Self> {
        let (varied, share) = (random.random_bool(0.3), random.random_range(0.0..1.5));
        let surely = random.random_range(0..width);
        let rule = |column| match random.random_range(0..6) {
            _ if categories && (column == surely || random.random::<f64>() < share) => {
                Self::order(random.random_bool(0.1), random)
            }
            0 if varied => Self::order(true, random),
            1..=3 if varied => Self::Max,
            4 if varied => Self::Near(random.random_range(-1..4).into()),
            _ => Self::Min,
        };
        (0..width).map(rule).collect()
    }

    fn order(is_chain: bool, random: &mut Pcg64Mcg) -> Self {
        let most = if random.random_bool(0.5) { 5 } else { 40 };
        let (count, density) = (random.random_range(1..=most), random.random_range(0.05..0.7));
        let (mut pairs, mut reach) = (Vec::new(), vec![0u64; count]);
        for better in (0..count).rev() {
            reach[better] = 1 << better;
            for worse in better + 1..count {
                if (is_chain && worse == better + 1) || random.random_bool(density) {
                    pairs.push((better.to_string(), worse.to_string()));
                    reach[better] |= reach[worse];
                }
            }
        }
        let mut declared: Vec<String> = (0..count).map(|value| value.to_string()).collect();
        declared.shuffle(random);
        let order = PartialOrder::from_pairs(declared, pairs).expect("pairs point one way");
        let by_rank: Vec<usize> =
            order.values().iter().map(|name| name.parse().expect("a number")).collect();
        let row = |&better: &usize| {
            (0..count).map(|rank| (reach[better] >> by_rank[rank] & 1) << rank).sum()
        };
        Self::Order(order, by_rank.iter().map(row).collect())
    }

    pub(super) fn column(&self) -> Column {
        match self {
            Self::Min => Column::Min,
            Self::Max => Column::Max,
            Self::Near(target) => Column::Near(*target),
            Self::Order(order, _) => Column::Order(order.clone()),
        }
    }

    /// Maps any number to a valid value of this column. Only an `Order` changes it, to a rank.
    pub(super) fn admit(&self, value: f64) -> f64 {
        match self {
            Self::Order(_, reach) if value != f64::INFINITY => {
                let scaled = if value.fract() == 0.0 { value } else { value * reach.len() as f64 };
                (scaled.abs() as usize % reach.len()) as f64
            }
            _ => value,
        }
    }

    pub(super) fn at_least(&self, a: f64, b: f64) -> bool {
        match self {
            Self::Min => a <= b,
            Self::Max => a >= b,
            Self::Near(target) => (a - target).abs() <= (b - target).abs(),
            Self::Order(_, reach) => {
                b == f64::INFINITY
                    || (a != f64::INFINITY && reach[a as usize] >> b as usize & 1 == 1)
            }
        }
    }
}
