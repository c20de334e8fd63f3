//! What a user should be told about an answer, besides its rows.

use std::fmt;

use foldhash::HashMap;
use skyline_text::{counted, quoted};

use crate::labels;

/// A message names at most this many groups.
const NAMED_GROUPS: usize = 5;

/// What there is to say about the rows that a [`Front`](crate::Front) has picked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remarks {
    /// The groups that have no feasible row, if there are any.
    pub infeasibility: Option<Infeasibility>,
    /// For a [priority](crate::Pick::Priority), the number of rows on the skylines of all the groups, and then
    /// the number that each step has left.
    pub counts: Vec<usize>,
}

/// The groups in which every live row breaks a constraint. It displays as a clause that says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Infeasibility {
    labels: Vec<Vec<u8>>,
    groups: usize,
}

impl Infeasibility {
    /// From the group and the violation of some rows, which include each group's skyline.
    pub(crate) fn of<G: AsRef<[u8]> + Eq + std::hash::Hash>(
        rows: impl IntoIterator<Item = (G, f64)>,
    ) -> Option<Self> {
        let mut has_feasible = HashMap::<G, bool>::default();
        rows.into_iter().for_each(|(group, violation)| {
            *has_feasible.entry(group).or_default() |= violation == 0.0
        });
        let infeasible = has_feasible.iter().filter(|(_, has_feasible)| !**has_feasible);
        let mut labels = Vec::from_iter(infeasible.map(|(label, _)| label.as_ref().to_vec()));
        labels.sort_unstable();
        (!labels.is_empty()).then_some(Self { labels, groups: has_feasible.len() })
    }
}

impl fmt::Display for Infeasibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no row is feasible{}", in_groups(&self.labels, self.groups))
    }
}

/// Such as ` in 2 of 9 groups ("a", "b")`, or nothing if the query has no groups.
pub(crate) fn in_groups(labels: &[impl AsRef<[u8]>], groups: usize) -> String {
    if labels.iter().all(|label| label.as_ref().is_empty()) {
        return String::new();
    }
    let names = labels
        .iter()
        .take(NAMED_GROUPS)
        .map(|label| quoted(labels::fields(label.as_ref()).join(", ")));
    let names = Vec::from_iter(names.chain((labels.len() > NAMED_GROUPS).then(|| "...".into())));
    format!(" in {} of {} ({})", labels.len(), counted(groups, "group"), names.join(", "))
}
