//! One column's scale, ticks and title.

use skyline_core::Column;
use skyline_table::{Intake, Scale};

use super::shapes::{shortened, width_of};

const WIDEST_TICK: f64 = 200.0;

/// An axis goes past the rows in focus by up to this share of their range, to show what they beat.
const CONTEXT: f64 = 0.5;

pub(super) struct Axis<'a> {
    name: &'a str,
    column: &'a Column,
    intake: &'a Intake,
    /// The column's index in the relation.
    index: usize,
    is_logarithmic: bool,
    /// Whether the axis is logarithmic and some value is zero or negative.
    has_misfits: bool,
    has_infinities: bool,
    /// The least value that fits on the axis. `high` is the greatest.
    low: f64,
    high: f64,
}

impl<'a> Axis<'a> {
    /// An axis that is zoomed to the values in `focus`, which are among `all`.
    pub(super) fn new(
        intake: &'a Intake,
        index: usize,
        is_logarithmic: bool,
        mut focus: Vec<f64>,
        mut all: Vec<f64>,
    ) -> Self {
        let is_misfit = |value: f64| is_logarithmic && value <= 0.0;
        let has_misfits = all.iter().copied().any(is_misfit);
        let has_infinities = all.iter().any(|value| value.is_infinite());
        for values in [&mut focus, &mut all] {
            values.retain(|&value| value.is_finite() && !is_misfit(value));
            values.sort_unstable_by(f64::total_cmp);
        }
        let ends = |values: &[f64]| values.first().copied().zip(values.last().copied());
        let (least, most) = ends(&all).unwrap_or((is_logarithmic.into(), is_logarithmic.into()));
        let (mut low, mut high) = ends(&focus).unwrap_or((least, most));
        // One value has no range, so the middle of all the rows lends it one.
        if low == high
            && let Some(&middle) = all.get(all.len() / 2)
        {
            (low, high) =
                if middle == low { (least, most) } else { (low.min(middle), high.max(middle)) };
        }
        let beyond = |end: f64, other: f64| match is_logarithmic {
            true => end * (end / other).powf(CONTEXT),
            false => end + (CONTEXT * end - CONTEXT * other),
        };
        let (low, high) = (beyond(low, high).max(least), beyond(high, low).min(most));
        let (name, _) = intake.query().names().nth(index).expect("each column has a name");
        let column = &intake.query().relation().columns()[index];
        // Categories have no outliers.
        let (low, high) =
            if matches!(column, Column::Order(_)) { (least, most) } else { (low, high) };
        Self { name, column, intake, index, is_logarithmic, has_misfits, has_infinities, low, high }
    }

    /// Whether a value has a place on the axis. One that fits on no axis lies at an end.
    pub(super) fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
            || value.is_infinite()
            || (self.is_logarithmic && value <= 0.0)
    }

    /// A value's position along the axis, from 0 to 1. Infinities, and values with no logarithm,
    /// lie at the very ends, beyond a margin.
    pub(super) fn share(&self, value: f64) -> f64 {
        // Values are halved so that `high - low` cannot overflow.
        let place =
            |value: f64| if self.is_logarithmic { value.max(0.0).ln() } else { value / 2.0 };
        let share = (place(value) - place(self.low)) / (place(self.high) - place(self.low));
        if share.is_nan() { 0.5 } else { (0.04 + 0.92 * share).clamp(0.0, 1.0) }
    }

    /// Ticks at round values, each as its position from 0 to 1 and its label. There are at most
    /// `most` gaps between them.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let is_wide = self.is_logarithmic && self.high >= 10.0 * self.low;
        let mut values = if is_wide { self.powers_of_ten(most) } else { self.multiples(most) };
        values.extend(values.is_empty().then_some(self.low));
        let label = |value: f64| match self.column {
            Column::Order(order) => order.values().get(value as usize).cloned().unwrap_or_default(),
            _ => self.intake.label(self.index, value),
        };
        values
            .into_iter()
            .map(|value| (self.share(value), shortened(&label(value), WIDEST_TICK)))
            .collect()
    }

    /// As many ticks as fit side by side in `width` without their labels overlapping.
    pub(super) fn ticks_across(&self, width: f64) -> Vec<(f64, String)> {
        let has_room = |[a, b]: &[(f64, String); 2]| {
            (b.0 - a.0) * width > (width_of(&a.1) + width_of(&b.1)) / 2.0 + 6.0
        };
        let mut choices = (1..=8).rev().map(|most| self.ticks(most));
        choices.find(|ticks| ticks.array_windows().all(has_room)).unwrap_or_default()
    }

    fn multiples(&self, most: usize) -> Vec<f64> {
        let rough = self.high / most as f64 - self.low / most as f64;
        let rough = if matches!(self.column, Column::Order(_)) { rough.max(1.0) } else { rough };
        let (step, offset) = match self.intake.scale(self.index) {
            Scale::Dates { origin, steps_per_millisecond } => {
                let step = round_time(rough, 1e3 * f64::from(steps_per_millisecond));
                (step, origin.checked_rem_euclid(step as i128).unwrap_or(0) as f64)
            }
            _ => (round_step(rough), 0.0),
        };
        let first = ((self.low + offset) / step).ceil();
        let rounded = (0..=most).map(|count| (first + count as f64) * step - offset);
        rounded.filter(|value| (self.low..=self.high).contains(value)).collect()
    }

    /// Ticks for a logarithmic axis: 1, 2 and 5 times each power of ten if there is room, or else
    /// only every Nth power.
    fn powers_of_ten(&self, most: usize) -> Vec<f64> {
        let times = |factors: &[f64]| -> Vec<f64> {
            let powers = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let values = powers
                .flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
            values.filter(|value| (self.low..=self.high).contains(value)).collect()
        };
        let (fine, coarse) = (times(&[1.0, 2.0, 5.0]), times(&[1.0]));
        if fine.len() <= most + 1 {
            fine
        } else {
            coarse.iter().copied().step_by(coarse.len().div_ceil(most + 1).max(1)).collect()
        }
    }

    /// The position of the axis's worse end, 0 or 1. `None` if values do not get steadily worse in
    /// one direction.
    pub(super) fn worse_end(&self) -> Option<f64> {
        match self.column {
            Column::Min => Some(1.0),
            Column::Order(order) if order.is_chain() => Some(1.0),
            Column::Max => Some(0.0),
            _ => None,
        }
    }

    /// The axis's title. The column's name is shortened if the title would be wider than `width`.
    pub(super) fn title(&self, width: f64) -> String {
        let aim = match self.column {
            Column::Min => ": less is better".into(),
            Column::Max => ": more is better".into(),
            Column::Near(target) => format!(": near {}", self.intake.label(self.index, *target)),
            _ => String::new(),
        };
        let rest = if self.is_logarithmic { format!(" (log){aim}") } else { aim };
        shortened(self.name, width - width_of(&rest)) + &rest
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let name = shortened(self.name, WIDEST_TICK);
        let kinds = [
            self.has_misfits.then_some("zero and less have no logarithm, and"),
            self.has_infinities.then_some("infinite and missing values"),
        ];
        kinds
            .into_iter()
            .flatten()
            .map(move |it| format!("{name}: {it} lie at the very end of the axis."))
    }
}

/// The least of 1, 2 and 5 times a power of ten that reaches a size.
fn round_step(size: f64) -> f64 {
    let decade = 10f64.powf(size.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|&step| step >= size)
        .unwrap_or(10.0 * decade)
}

/// A round length of time that reaches a size, in a unit of which a second has `second`.
fn round_time(size: f64, second: f64) -> f64 {
    let seconds = [1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
    let day = 86_400.0 * second;
    match seconds.map(|it| f64::from(it) * second).into_iter().find(|&step| step >= size) {
        _ if size < second / 2.0 => round_step(size),
        Some(step) => step,
        None => day * round_step((size / day).max(1.0)),
    }
}
