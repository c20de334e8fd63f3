//! A picture of the skyline over a sample of the beaten rows, as SVG.

mod axis;
mod picture;
mod sample;

use std::collections::BTreeMap;

use skyline_core::Window;
use skyline_table::{Batch, Intake, Member};

use axis::Axis;
use picture::Picture;
use sample::Sample;

/// Draws a skyline over an even sample of the live rows, which it gathers in bounded memory.
#[derive(Debug)]
pub struct Plot {
    sample: Sample,
}

impl Plot {
    /// A plot for a query with this window.
    pub fn new(window: Window) -> Self {
        Self { sample: Sample::new(window) }
    }

    /// Notes a batch that the skyline is given.
    pub fn note(&mut self, batch: &Batch) {
        self.sample.note(batch);
    }

    /// Takes the skyline's rows out of the sample, which then holds only beaten ones.
    pub fn exclude(&mut self, members: &[Member]) {
        self.sample.exclude(|id| members.binary_search_by_key(&id, |member| member.id).is_ok());
    }

    /// Draws some members over the sample, as SVG. They must have
    /// [kept their values](skyline_table::FrontSettings::keeps_values).
    pub fn draw(&self, intake: &Intake, members: &[Member]) -> String {
        let beaten = self.sample.live();
        let mut groups: BTreeMap<&[u8], Vec<&[f64]>> = BTreeMap::new();
        members
            .iter()
            .for_each(|member| groups.entry(&member.group).or_default().push(&member.values));
        let rows = || beaten.iter().copied().chain(members.iter().map(|member| &member.values[..]));
        let relation = intake.query().relation();
        let axis = |index: usize| Axis::new(intake, index, rows().map(|row| row[index]));
        let picture = Picture {
            axes: (0..relation.width()).map(axis).collect(),
            is_reverse: relation.reverse_point().is_some(),
            beaten,
            groups: groups.into_values().collect(),
        };
        picture.to_string()
    }
}
