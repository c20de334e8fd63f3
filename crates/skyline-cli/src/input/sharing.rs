//! What it takes for the values of several inputs to be compared with each other.

use super::decoder::Learnt;
use super::time::Style;
use super::{DateOrder, Input, Mark, Numbers};
use crate::failure::quoted;

/// How an input is being read, in pairs of a topic and a value.
#[derive(Debug, Default)]
pub(crate) struct Conventions {
    stated: Option<Learnt>,
    pairs: Vec<(String, String)>,
}

impl Conventions {
    /// All of them if the input has learnt something since the last call, and otherwise none.
    pub(crate) fn news(&mut self, input: &Input) -> &[(String, String)] {
        let learnt = &input.decoder.learnt;
        if self.stated.as_ref() == Some(learnt) {
            return &[];
        }
        let mark = |mark| if mark == Mark::Point { "a point" } else { "a comma" };
        let order = |order| if order == DateOrder::Dmy { "dmy" } else { "mdy" };
        let style = |style| if style == Style::Date { "dates" } else { "numbers" };
        let of_file = [
            ("the decimal mark", learnt.notation.decimal.map(mark)),
            ("the date order", learnt.notation.date_order.map(order)),
            ("the kind of time", learnt.time_style.map(style)),
        ];
        self.pairs = of_file
            .into_iter()
            .filter_map(|(topic, value)| Some((topic.into(), value?.into())))
            .collect();
        for (criterion, numbers) in input.query.criteria.iter().zip(&learnt.numbers) {
            self.pairs.extend(numbers.conventions().into_iter().filter_map(|(topic, value)| {
                Some((format!("the {topic} of column {}", quoted(&criterion.name)), value?))
            }));
        }
        self.stated = Some(learnt.clone());
        &self.pairs
    }
}

impl Input {
    /// Other inputs start with other values, so the first one cannot be the origin.
    pub(crate) fn measure_from_zero(&mut self) {
        self.decoder.learnt.numbers.iter_mut().for_each(Numbers::measure_from_zero);
    }
}
