//! Random test cases. Proptest generates and shrinks a small `Recipe`, which determines the case.

use std::ops::RangeInclusive;

use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use skyline_core::{Batch, NEVER, Relation, Row, Tick, Window};

use super::columns::Rule;
use super::reverse::QueryPoint;
use crate::{Distribution, Stream};

/// Values that break sums, narrowing to `f32`, scaling, or sorting by bits.
const EXTREMES: [f64; 9] =
    [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, 1e16, -1e16];

/// The queries that a suite tries.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub(super) columns: RangeInclusive<usize>,
    pub(super) rows: usize,
    pub(super) per_row_expiry: bool,
    pub(super) windows_per_group: bool,
    pub(super) categories: bool,
    pub(super) reverse: bool,
}

impl Scope {
    pub(super) fn recipes(&self) -> impl Strategy<Value = Recipe> {
        let mut windows = vec![Kind::Count, Kind::Count, Kind::Time, Kind::Time, Kind::Unbounded];
        if self.per_row_expiry {
            windows.extend([Kind::PerRow; 2]);
        }
        windows.extend(self.windows_per_group.then_some(Kind::CountPerGroup));
        let Self { categories, reverse, .. } = *self;
        let sizes = (1..=self.rows.max(1), self.columns.clone(), select(vec![1, 1, 1, 3]));
        let values = (select(Distribution::ALL), select(vec![0, 0, 2, 3, 8, 40]), any::<bool>());
        (sizes, values, select(windows), any::<u64>().no_shrink()).prop_map(
            move |((rows, width, groups), (distribution, levels, extremes), window, seed)| Recipe {
                rows,
                width,
                groups: if matches!(window, Kind::CountPerGroup) { 3 } else { groups },
                distribution,
                levels,
                extremes,
                categories,
                reverse,
                window,
                seed,
            },
        )
    }
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Count,
    Time,
    PerRow,
    Unbounded,
    CountPerGroup,
}

#[derive(Clone, Debug)]
pub(super) struct Recipe {
    rows: usize,
    width: usize,
    groups: usize,
    distribution: Distribution,
    /// Values are rounded down to this many steps per unit, to make ties. Zero means no rounding.
    levels: u32,
    extremes: bool,
    categories: bool,
    reverse: bool,
    window: Kind,
    seed: u64,
}

/// One row. `time` and `until` are ignored in the windows that do not take them.
#[derive(Clone, Debug)]
pub(super) struct Arrival {
    pub(super) values: Vec<f64>,
    pub(super) time: Tick,
    pub(super) until: Tick,
    pub(super) group: &'static str,
}

impl Arrival {
    pub(super) fn row(&self, window: Window) -> Row<'_> {
        let row = Row::new(&self.values).group(self.group);
        match window {
            Window::PerRow => row.at(self.time).until(self.until),
            Window::Time(_) => row.at(self.time),
            _ => row,
        }
    }
}

/// Builds one `Batch` from `rows`, and passes it to `take`.
pub(super) fn with_batch<T>(
    rows: &[Arrival],
    window: Window,
    take: impl FnOnce(Batch<'_>) -> T,
) -> T {
    let values: Vec<f64> = rows.iter().flat_map(|row| row.values.clone()).collect();
    let times: Vec<Tick> = rows.iter().map(|row| row.time).collect();
    let expiries: Vec<Tick> = rows.iter().map(|row| row.until).collect();
    let groups: Vec<&str> = rows.iter().map(|row| row.group).collect();
    let grouped = groups.iter().any(|key| !key.is_empty());
    let batch = if grouped { Batch::new(&values).group(&groups) } else { Batch::new(&values) };
    take(match window {
        Window::PerRow => batch.at(&times).until(&expiries),
        Window::Time(_) => batch.at(&times),
        _ => batch,
    })
}

#[derive(Debug)]
pub(super) enum Call {
    Push(Arrival),
    Batch(Vec<Arrival>),
    Advance(Tick),
}

impl Call {
    pub(super) fn rows(&self) -> &[Arrival] {
        match self {
            Self::Push(row) => std::slice::from_ref(row),
            Self::Batch(rows) => rows,
            Self::Advance(_) => &[],
        }
    }
}

#[derive(Debug)]
pub(super) struct Case {
    pub(super) judge: Judge,
    pub(super) window: Window,
    pub(super) calls: Vec<Call>,
}

/// The oracle's own definition of which row beats which, independent of `Relation`.
#[derive(Debug)]
pub(super) enum Judge {
    Pareto(Vec<Rule>),
    Reverse(QueryPoint),
}

impl Case {
    pub(super) fn relation(&self) -> Relation {
        match &self.judge {
            Judge::Pareto(rules) => Relation::pareto(rules.iter().map(Rule::column)),
            Judge::Reverse(point) => Relation::reverse(point.values.clone()),
        }
    }

    pub(super) fn summary(&self) -> String {
        let mut text = format!("{self:?}");
        text.truncate(text.floor_char_boundary(4000));
        text
    }
}

impl From<&Recipe> for Case {
    fn from(recipe: &Recipe) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(recipe.seed);
        let values = recipe.values(random);
        let judge = if recipe.reverse {
            Judge::Reverse(QueryPoint::draw(
                &values[values.len() - recipe.width..],
                recipe.extremes,
                random,
            ))
        } else {
            Judge::Pareto(Rule::draw(recipe.width, recipe.categories, random))
        };

        let longest = if random.random_bool(0.25) { 6 } else { recipe.rows as u64 / 2 + 2 };
        let length = random.random_range(1..=longest);
        let window = match recipe.window {
            Kind::Count => Window::Count(length),
            Kind::Time => Window::Time(length),
            Kind::PerRow => Window::PerRow,
            Kind::Unbounded => Window::Unbounded,
            Kind::CountPerGroup => Window::CountPerGroup(length),
        };
        let arrivals = recipe.arrivals(&values, &judge, length as Tick, random);
        Self { judge, window, calls: into_calls(arrivals, window, length as Tick, random) }
    }
}

impl Recipe {
    fn arrivals(
        &self,
        values: &[f64],
        judge: &Judge,
        length: Tick,
        random: &mut Pcg64Mcg,
    ) -> Vec<Arrival> {
        let share_for_ever = *[0.0, 0.0, 0.05].choose(random).expect("not empty");
        let mut time = random.random_range(-100..100);
        let arrival = |row: &[f64]| {
            time += match random.random_range(0..100 + 2 * length) {
                0 => random.random_range(0..=2 * length),
                _ => *[0, 0, 1, 1, 3].choose(random).expect("not empty"),
            };
            let for_ever = random.random_bool(share_for_ever);
            let until = if for_ever { NEVER } else { time + random.random_range(1..=2 * length) };
            let group = ["", "a", "b"][random.random_range(0..self.groups)];
            let values = match judge {
                Judge::Pareto(rules) => {
                    rules.iter().zip(row).map(|(rule, &value)| rule.admit(value)).collect()
                }
                Judge::Reverse(point) => {
                    row.iter().map(|&value| point.admit(value, random)).collect()
                }
            };
            Arrival { values, time, until, group }
        };
        values.chunks(self.width).map(arrival).collect()
    }

    fn values(&self, random: &mut Pcg64Mcg) -> Vec<f64> {
        // Drift is too slow to show in a short case, so take every hundredth row.
        let drifts = matches!(self.distribution, Distribution::Improving | Distribution::Worsening);
        let stride = if drifts { 100 } else { 1 };
        let mut stream = Stream::new(self.distribution, self.width, self.seed);
        let mut values = Vec::new();
        for _ in 0..self.rows {
            values.extend_from_slice(&stream.rows(stride)[..self.width]);
        }
        // Wide rows seldom dominate each other, so the columns past the first `free` mostly repeat
        // earlier ones.
        let free = if self.width > 6 { random.random_range(2..=self.width) } else { self.width };
        for row in values.chunks_mut(self.width) {
            for column in 0..self.width {
                if column >= free && random.random_bool(0.98) {
                    row[column] = row[column % free];
                } else if self.extremes && !self.reverse && random.random_bool(0.03) {
                    row[column] = *EXTREMES.choose(random).expect("not empty");
                } else if self.levels > 0 {
                    row[column] = (row[column] * f64::from(self.levels)).floor();
                }
            }
        }
        values
    }
}

fn into_calls(
    arrivals: Vec<Arrival>,
    window: Window,
    length: Tick,
    random: &mut Pcg64Mcg,
) -> Vec<Call> {
    let largest_batch = *[1, 1, 8, 100, arrivals.len()].choose(random).expect("not empty");
    let mut now = arrivals[0].time;
    let mut arrivals = arrivals.into_iter().peekable();
    let mut calls = Vec::new();
    while let Some(next) = arrivals.peek() {
        if window.is_timed() && random.random_bool(0.1) {
            calls.push(Call::Advance(random.random_range(now..=next.time)));
        }
        let size = if random.random_bool(0.3) { 1 } else { random.random_range(1..=largest_batch) };
        let mut rows: Vec<Arrival> = arrivals.by_ref().take(size).collect();
        now = rows[rows.len() - 1].time;
        calls.push(if size == 1 { Call::Push(rows.remove(0)) } else { Call::Batch(rows) });
    }
    if window.is_timed() {
        calls.extend([Call::Advance(now + length / 2), Call::Advance(NEVER)]);
    }
    calls
}
