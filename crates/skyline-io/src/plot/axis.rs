//! One column's scale, ticks and title.

use skyline_core::Column;
use skyline_table::Intake;

pub(super) struct Axis<'a> {
    name: &'a str,
    column: &'a Column,
    intake: &'a Intake,
    /// Which of the relation's columns it is.
    index: usize,
    low: f64,
    high: f64,
}

impl<'a> Axis<'a> {
    pub(super) fn new(intake: &'a Intake, index: usize, values: impl Iterator<Item = f64>) -> Self {
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let (name, _) = intake.query().names().nth(index).expect("each column has a name");
        Self { name, column: &intake.query().relation().columns()[index], intake, index, low, high }
    }

    /// From 0 to 1. Infinities lie at the very ends, beyond a margin.
    pub(super) fn share(&self, value: f64) -> f64 {
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        if share.is_nan() { 0.5 } else { (0.04 + 0.92 * share).clamp(0.0, 1.0) }
    }

    /// Round values, at most so many, with their labels.
    pub(super) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let rough = self.high / most as f64 - self.low / most as f64;
        let rough = if matches!(self.column, Column::Order(_)) { rough.max(1.0) } else { rough };
        let decade = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|size| size * decade)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * decade);
        let rounded = (0..=most).map(|count| ((self.low / step).ceil() + count as f64) * step);
        let mut values: Vec<f64> =
            rounded.filter(|value| (self.low..=self.high).contains(value)).collect();
        values.extend(values.is_empty().then_some(self.low));
        let label = |value: f64| match self.column {
            Column::Order(order) => order.values()[value as usize].clone(),
            _ => self.intake.label(self.index, value),
        };
        values.into_iter().map(|value| (self.share(value), label(value))).collect()
    }

    /// Which way along the axis is worse, if that holds all along it.
    pub(super) fn worse_end(&self) -> Option<f64> {
        match self.column {
            Column::Min => Some(1.0),
            Column::Order(order) if order.is_chain() => Some(1.0),
            Column::Max => Some(0.0),
            _ => None,
        }
    }

    pub(super) fn title(&self) -> String {
        match self.column {
            Column::Min => format!("{}: less is better", self.name),
            Column::Max => format!("{}: more is better", self.name),
            Column::Near(target) => {
                format!("{}: near {}", self.name, self.intake.label(self.index, *target))
            }
            _ => self.name.to_owned(),
        }
    }
}
