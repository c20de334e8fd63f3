//! A picture of the skyline over a sample of the beaten rows, as SVG.

mod axis;
mod picture;

use std::collections::{BTreeMap, VecDeque};

use skyline_core::{RowId, Tick, Window, is_live};
use skyline_table::{Batch, Intake, Member};

use axis::Axis;
use picture::Picture;

const SAMPLE: usize = 1500;

#[derive(Debug)]
struct Sampled {
    id: RowId,
    expiry: Tick,
    values: Vec<f64>,
}

/// Draws a skyline over an even sample of the live rows, which it gathers in bounded memory.
#[derive(Debug)]
pub struct Plot {
    window: Window,
    arrivals: RowId,
    now: Tick,
    sample: VecDeque<Sampled>,
    /// One row in 2 to this power is sampled.
    thinning: u32,
}

/// Scrambled, so that no rhythm in the rows lines up with the sample.
fn is_sampled(id: RowId, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Plot {
    /// A plot for a query with this window.
    pub fn new(window: Window) -> Self {
        Self { window, arrivals: 0, now: Tick::MIN, sample: VecDeque::new(), thinning: 0 }
    }

    /// Notes a batch that the skyline is given.
    pub fn note(&mut self, batch: &Batch) {
        for row in 0..batch.len() {
            self.arrivals += 1;
            self.now =
                batch.time(row).filter(|_| self.window.is_timed()).unwrap_or(self.arrivals as Tick);
            if is_sampled(self.arrivals, self.thinning) {
                let expiry = self.window.expiry(self.now, batch.until(row));
                self.add(Sampled { id: self.arrivals, expiry, values: batch.values(row).into() });
            }
        }
    }

    fn add(&mut self, row: Sampled) {
        self.sample.push_back(row);
        if self.sample.len() > 2 * SAMPLE {
            self.sample.retain(|row| is_live(row.expiry, self.now));
            if self.sample.len() > SAMPLE {
                self.thinning += 1;
                self.sample.retain(|row| is_sampled(row.id, self.thinning));
            }
        }
    }

    /// Takes the skyline's rows out of the sample, which then holds only beaten ones.
    pub fn exclude(&mut self, members: &[Member]) {
        self.sample
            .retain(|row| members.binary_search_by_key(&row.id, |member| member.id).is_err());
    }

    /// Draws some members over the sample, as SVG. They must have
    /// [kept their values](skyline_table::FrontSettings::keeps_values).
    pub fn draw(&self, intake: &Intake, members: &[Member]) -> String {
        let live = self.sample.iter().filter(|row| is_live(row.expiry, self.now));
        let beaten: Vec<&[f64]> = live.map(|row| &row.values[..]).collect();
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
