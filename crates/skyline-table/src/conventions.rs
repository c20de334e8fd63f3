//! The conventions that several intakes must share for their values to be comparable.

use skyline_text::{DateOrder, Mark, Style, quoted};

use crate::intake::Intake;

impl Intake {
    /// How the table is being read, as far as that is known, in pairs of a topic and a value, such
    /// as `the unit of column "price"` and `$`. The rows of two intakes are comparable if the
    /// intakes disagree on no topic.
    pub fn conventions(&self) -> Vec<(String, String)> {
        let learnt = &self.decoder.learnt;
        let mark = |mark| if mark == Mark::Point { "a point" } else { "a comma" };
        let order = |order| if order == DateOrder::Dmy { "dmy" } else { "mdy" };
        let style = |style| if style == Style::Date { "dates" } else { "numbers" };
        let of_table = [
            ("the decimal mark", learnt.notation.decimal.map(mark)),
            ("the date order", learnt.notation.date_order.map(order)),
            ("the kind of time", learnt.time_style.map(style)),
        ];
        let mut pairs: Vec<(String, String)> = of_table
            .into_iter()
            .filter_map(|(topic, value)| Some((topic.into(), value?.into())))
            .collect();
        for (criterion, numbers) in self.query().of_values().zip(&learnt.numbers) {
            pairs.extend(numbers.conventions().into_iter().filter_map(|(topic, value)| {
                let value = value?;
                Some((format!("the {topic} of column {}", quoted(&criterion.name)), value))
            }));
        }
        pairs
    }
}
