//! A compared column, as `page/data.js` describes it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use skyline_core::{Column, PartialOrder};
use skyline_table::{Question, Scale};

use crate::figure::Figure;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Objective<'a> {
    /// The name as the query spells it.
    name: &'a str,
    /// The position among the shown columns.
    pub(super) column: usize,
    aim: &'static str,
    kind: &'static str,
    unit: String,
    /// As text, since a script's numbers would round it.
    origin: String,
    steps_per_millisecond: u32,
    /// For a near column, the target's value and its label. The values are then distances.
    target: Option<(f64, String)>,
    is_logarithmic: bool,
    /// `None` if the column cannot be weighed.
    weight: Option<f64>,
    categories: &'a [String],
    /// Pairs of ranks, a better and a worse one, from which the order follows.
    preferences: Vec<[usize; 2]>,
    values: String,
}

/// Floats in Base64, which takes half the room of their digits.
pub(super) fn packed(values: impl Iterator<Item = f64>) -> String {
    BASE64_STANDARD.encode(Vec::from_iter(values.flat_map(|value| (value + 0.0).to_le_bytes())))
}

impl<'a> Objective<'a> {
    pub(super) fn new(figure: &'a Figure<'a>, index: usize) -> Self {
        let (intake, query) = (figure.scene.intake, figure.scene.intake.query());
        let (name, _) = query.names().nth(index).expect("each column has a name");
        let (aim, target, order) = match &query.relation().columns()[index] {
            _ if query.relation().reverse_point().is_some() => ("none", None, None),
            Column::Max => ("max", None, None),
            Column::Near(target) => ("near", Some(*target), None),
            Column::Order(order) => ("min", None, Some(order)),
            _ => ("min", None, None),
        };
        let (kind, unit, origin, steps_per_millisecond) = match intake.scale(index) {
            _ if order.is_some() => ("category", None, 0, 0),
            Scale::Numbers(unit) => ("number", unit, 0, 0),
            Scale::Durations => ("duration", None, 0, 0),
            Scale::Integers(origin) => ("integer", None, origin, 0),
            Scale::Dates { origin, steps_per_millisecond } => {
                ("date", None, origin, steps_per_millisecond)
            }
        };
        let weight = query.weights().unwrap_or_default().get(index).copied().unwrap_or(1.0);
        let values =
            figure.scene.members.iter().map(|row| intake.as_printed(index, row.values[index]));
        Self {
            name,
            column: figure.compared[index],
            aim,
            kind,
            unit: unit.into_iter().collect(),
            origin: origin.to_string(),
            steps_per_millisecond,
            target: target.map(|target| (target, intake.label(index, target))),
            is_logarithmic: figure.scene.columns.logarithmic.contains(&index),
            weight: order.is_none_or(PartialOrder::is_chain).then_some(weight),
            categories: order.map_or(&[], PartialOrder::values),
            preferences: order
                .map(|order| preferences(query.question(), name, order))
                .unwrap_or_default(),
            values: packed(
                values.map(|value| target.map_or(value, |target| (value - target).abs())),
            ),
        }
    }

    /// Whether the values are the column's own numbers.
    pub(super) fn has_plain_values(&self) -> bool {
        self.kind == "number" && self.target.is_none()
    }
}

fn preferences(question: &Question, name: &str, order: &PartialOrder) -> Vec<[usize; 2]> {
    let chains = question.prefer.iter().filter(|(column, _)| column == name);
    let ranks = |[better, worse]: &[String; 2]| {
        Some([order.rank(better).ok()? as usize, order.rank(worse).ok()? as usize])
    };
    chains.flat_map(|(_, chain)| chain.array_windows()).filter_map(ranks).collect()
}
