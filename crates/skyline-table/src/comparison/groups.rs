//! Pairs the groups of two skylines.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use skyline_text::{Cell, Field, Notation};

use crate::labels;
use crate::run::Member;

/// For each group that either side has, in order of label, the positions of its members on each side.
#[derive(Debug)]
pub(super) struct Groups(Vec<[Vec<usize>; 2]>);

impl Groups {
    pub(super) fn of(sides: [&[Member]; 2]) -> Self {
        let mut groups = BTreeMap::<&[u8], [Vec<usize>; 2]>::new();
        for (side, members) in sides.into_iter().enumerate() {
            for (row, member) in members.iter().enumerate() {
                groups.entry(&member.group).or_default()[side].push(row);
            }
        }
        Self(groups.into_values().collect())
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Vec<usize>; 2]> {
        self.0.iter()
    }
}

/// Gives a group that only the new side has the label of one that only the old side has, if the two differ
/// only as formats spell values: `1.0` and `1`, `True` and `true`, or a date with and without its midnight.
pub(super) fn respell_alike(olds: &[Member], news: &mut [Member]) {
    let [old, new] =
        [olds, news].map(|side| HashSet::from_iter(side.iter().map(|it| it.group.clone())));
    let mut by_meaning = HashMap::<_, [Vec<_>; 2]>::default();
    for (side, only) in [old.difference(&new), new.difference(&old)].into_iter().enumerate() {
        only.for_each(|label| by_meaning.entry(meaning(label)).or_default()[side].push(label));
    }
    let pairs = by_meaning.values().filter(|[olds, news]| olds.len() == 1 && news.len() == 1);
    let old_labels = HashMap::from_iter(pairs.map(|[olds, news]| (news[0], olds[0])));
    for member in news {
        if let Some(&label) = old_labels.get(&member.group) {
            member.group.clone_from(label);
        }
    }
}

/// A label's fields, with one spelling for each value.
fn meaning(label: &[u8]) -> Vec<String> {
    let respell =
        |field: String| match Cell::read(Field::Text(field.as_bytes()), &mut Notation::default()) {
            Ok((Cell::Missing, _)) | Err(_) => format!("text {field}"),
            Ok(value) => format!("{value:?}"),
        };
    labels::fields(label).into_iter().map(respell).collect()
}
