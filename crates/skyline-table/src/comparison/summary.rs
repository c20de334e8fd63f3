//! A comparison in a few lines, for a person to read.

use skyline_select::Status;
use skyline_text::{counted, quoted};

use super::{Comparison, Side};
use crate::error::Error;
use crate::remarks::{Infeasibility, in_groups};

impl Comparison {
    /// Each side's counts, both hypervolumes if they were [wanted](super::Comparer::with_volumes), and the
    /// verdict. The sides have these `names`.
    pub fn summary(&self, names: [&str; 2]) -> Vec<String> {
        let counts = [0, 1].map(|side| self.counts(side, names[side]));
        counts.into_iter().chain(self.volumes()).chain([self.verdict()]).collect()
    }

    fn volumes(&self) -> Option<String> {
        let figures = match self.volumes.as_ref()? {
            Ok(volumes) => volumes.to_string(),
            Err(Error::NotNumbers { column, found, .. }) => {
                format!("none, since column {} holds {found}", quoted(column))
            }
            Err(Error::InfiniteVolume { .. }) => "infinite".into(),
            Err(error) => format!("none, since {error}"),
        };
        let sum = if self.intake.query().question.by.is_empty() { "" } else { " over all groups" };
        Some(format!("hypervolume{sum}: {figures}"))
    }

    fn counts(&self, side: usize, name: &str) -> String {
        let (own, last) = (&self.sides[side], [Status::Lost, Status::Gained][side]);
        let counts =
            [Status::Matched, Status::Beaten, last].map(|it| format!("{} {it}", own.count(it)));
        let infeasibility =
            Infeasibility::of(own.members.iter().map(|it| (&*it.group, it.violation)));
        format!(
            "{} ({name}): {} on the skyline: {}{}",
            Side::NAMES[side],
            counted(own.members.len(), "row"),
            counts.join(", "),
            infeasibility.map(|it| format!("; {it}")).unwrap_or_default()
        )
    }

    /// Whether the new skyline is better, worse, both or neither, as a sentence.
    pub fn verdict(&self) -> String {
        let [old, new] = &self.sides;
        let (lost, gained) = (old.count(Status::Lost), new.count(Status::Gained));
        let first_lost = |[olds, _]: &[Vec<usize>; 2]| {
            olds.iter().copied().find(|&row| old.statuses[row] == Status::Lost)
        };
        let losers = Vec::from_iter(
            self.groups.iter().filter_map(first_lost).map(|row| &old.members[row].group),
        );
        let loss = format!(
            "has lost {lost} of {}{}",
            counted(old.members.len(), "old row"),
            in_groups(&losers, self.groups.iter().len())
        );
        let beyond = if self.has_tolerance { ", beyond the tolerance" } else { "" };
        match (lost, gained) {
            (0, 0) => {
                format!("No change: the new skyline has lost no row and gained none{beyond}.")
            }
            (0, _) => {
                format!("Better: the new skyline has lost no row, and gained {gained}{beyond}.")
            }
            (_, 0) => format!("Worse: the new skyline {loss}, and gained none{beyond}."),
            _ => format!("Mixed: the new skyline {loss}, and gained {gained}{beyond}."),
        }
    }
}
