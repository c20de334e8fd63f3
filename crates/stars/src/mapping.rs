//! The mappings from tuples to lines, and the automatic choice of a mapping from a sample.

use std::cmp::Reverse;

use crate::arrangement::Line;
use crate::members::Members;
use crate::tuples::{Attribute, Tuples};

/// [`Mapping::Auto`] chooses once it has seen this many rows.
pub(crate) const SAMPLE: usize = 512;

/// `Mapping::Auto` tries pairs only among this many columns: those with the largest domains.
const MOST_PAIRED: usize = 6;

/// How a tuple becomes the line `y = A·x − B`. Any choice gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mapping {
    /// Uses minmax for the first 512 rows. Then switches to whichever mapping, minmax or a pair of
    /// columns, needs the fewest dominance tests on those rows.
    #[default]
    Auto,
    /// `A` and `B` are the ranks in two columns, counted from 0 among the columns of categories.
    Pair(usize, usize),
    /// `A` is the tuple's greatest rank, and `B` its least.
    MinMax,
}

impl Mapping {
    pub(crate) fn line(self, attributes: &[Attribute], key: &[f64]) -> Line {
        let ranks = attributes.iter().map(|attribute| attribute.rank(key));
        let (a, b) = match self {
            Self::Pair(a, b) => (attributes[a].rank(key), attributes[b].rank(key)),
            Self::Auto | Self::MinMax => {
                ranks.fold((0, usize::MAX), |(a, b), rank| (a.max(rank), b.min(rank)))
            }
        };
        Line { a: a as i32, b: b as i32 }
    }

    /// Returns the mapping that needs the fewest dominance tests on `sample`. Each candidate
    /// indexes the sample's skyline, and is queried with the sample's dominated tuples, since those
    /// are what mending asks about.
    pub(crate) fn choose(sample: &Tuples, edge_budget: usize) -> Self {
        let beaten = |slot: &usize| {
            (0..SAMPLE).any(|other| sample.relation.excludes(sample.key(other), sample.key(*slot)))
        };
        let (queries, skyline): (Vec<_>, Vec<_>) = (0..SAMPLE).partition(beaten);
        let tests = |mapping: &Self| {
            let mut members = Members::new(*mapping, edge_budget);
            skyline.iter().for_each(|&slot| members.insert(sample, slot));
            queries.iter().map(|&slot| members.query(sample, sample.key(slot)).tests).sum::<u64>()
        };

        let mut largest: Vec<usize> = (0..sample.attributes.len()).collect();
        largest.sort_by_key(|&attribute| Reverse(sample.attributes[attribute].ranks()));
        largest.truncate(MOST_PAIRED);
        let pairs = largest
            .iter()
            .flat_map(|&a| largest.iter().filter(move |&&b| a < b).map(move |&b| Self::Pair(a, b)));
        [Self::MinMax].into_iter().chain(pairs).min_by_key(tests).unwrap_or(Self::MinMax)
    }
}

#[cfg(test)]
mod tests {
    use skyline_core::algorithm::Entry;
    use skyline_core::{Column, Relation};
    use skyline_testkit::{Dag, Distribution, Stream};

    use super::*;

    fn choice(dags: &[Dag], domains: &[usize]) -> Mapping {
        let columns =
            dags.iter().zip(1..).map(|(dag, seed)| Column::Order(dag.order(seed).unwrap()));
        let mut sample = Tuples::new(&Relation::pareto(columns));
        for key in
            Stream::of_ranks(Distribution::Independent, domains, 1).rows(SAMPLE).chunks(dags.len())
        {
            sample.add(Entry::new(0, 0, key));
        }
        Mapping::choose(&sample, usize::MAX)
    }

    #[test]
    fn the_choice_follows_the_sample() {
        assert_eq!(choice(&[Dag::tree(510, 8, 0.3); 4], &[510; 4]), Mapping::MinMax);
        // A constant column makes every tuple's least rank 0, so minmax can prune little.
        let sparse = Dag::tree(510, 8, 0.1);
        assert!(matches!(choice(&[sparse; 3], &[510, 1, 510]), Mapping::Pair(..)));
    }
}
