//! Turns records into rows for one query, and words what is wrong in the file's own terms.

use skyline_core::{Column, NEVER, PartialOrder, Tick, Window};

use super::cell::{Cell, is_missing};
use super::csv::Record;
use super::header::Header;
use super::numbers::Numbers;
use super::time::{Style, Unit, parse_time};
use crate::failure::{Failure, quoted};
use crate::flags::Missing;
use crate::query::Query;

const OFF_THE_CLOCK: &str =
    "is outside the clock's range, the years 1678 to 2262; correct it, or check --time-unit";

#[derive(Debug, Default)]
pub(super) struct Decoded {
    pub(super) values: Vec<f64>,
    pub(super) time: Option<Tick>,
    pub(super) until: Option<Tick>,
    pub(super) group: Vec<u8>,
}

#[derive(Debug)]
struct ValueColumn {
    position: usize,
    worst: f64,
    order: Option<PartialOrder>,
    numbers: Numbers,
    cell: Cell,
}

/// What is wrong with the field at a position. The words follow its value.
struct Fault(usize, String);

fn at(position: usize) -> impl Fn(&str) -> Fault {
    move |problem| Fault(position, problem.to_owned())
}

#[derive(Debug)]
pub(super) struct Decoder {
    header: Header,
    columns: Vec<ValueColumn>,
    by: Vec<usize>,
    time: Option<usize>,
    until: Option<usize>,
    missing: Missing,
    unit: Option<Unit>,
    window: Window,
    style: Option<Style>,
    line_of_last_time: u64,
    /// The last accepted row.
    pub(super) row: Decoded,
}

impl Decoder {
    pub(super) fn new(query: &Query, header: Header) -> Result<Self, Failure> {
        let mut columns = Vec::new();
        for criterion in &query.criteria {
            let position = header.position(&criterion.name)?;
            let worst =
                if criterion.column == Column::Max { f64::NEG_INFINITY } else { f64::INFINITY };
            let order = if let Column::Order(order) = &criterion.column {
                Some(order.clone())
            } else {
                None
            };
            columns.push(ValueColumn {
                position,
                worst,
                order,
                numbers: Numbers::new(criterion.target, query.relation.reverse_point().is_some()),
                cell: Cell::Missing,
            });
        }
        Ok(Self {
            columns,
            by: query.by.iter().map(|name| header.position(name)).collect::<Result<_, _>>()?,
            time: query.time.as_deref().map(|name| header.position(name)).transpose()?,
            until: query.until.as_deref().map(|name| header.position(name)).transpose()?,
            header,
            missing: query.missing,
            unit: query.unit,
            window: query.window,
            style: None,
            line_of_last_time: 0,
            row: Decoded::default(),
        })
    }

    pub(super) fn time_style(&self) -> Option<Style> {
        self.style
    }

    /// Returns whether the row is accepted. A skipped one leaves no trace.
    #[inline]
    pub(super) fn decode(&mut self, record: &Record<'_>) -> Result<bool, Failure> {
        let (line, expected) = (record.line, self.header.names.len());
        if record.len() != expected {
            return Err(Failure::Data(format!(
                "line {line}: expected {expected} fields as in the header, found {}; \
                 give each row that many, and quote any field that holds a comma",
                record.len()
            )));
        }
        self.decode_fields(record).map_err(|Fault(position, problem)| {
            let (name, value) =
                (quoted(&self.header.names[position]), quoted(record.field(position)));
            Failure::Data(format!("line {line}, column {name}: {value} {problem}"))
        })
    }

    #[inline]
    fn decode_fields(&mut self, record: &Record<'_>) -> Result<bool, Fault> {
        let mut first_missing = None;
        for column in &mut self.columns {
            let text = record.field(column.position);
            column.cell = match &column.order {
                None => Cell::parse(text).map_err(at(column.position))?,
                Some(order) => Cell::category(text, order)
                    .map_err(|problem| Fault(column.position, problem))?,
            };
            if matches!(column.cell, Cell::Missing) {
                first_missing = first_missing.or(Some(column.position));
            }
        }
        let missing_time = self.time.filter(|&time| is_missing(record.field(time).trim_ascii()));
        match (self.missing, missing_time, first_missing) {
            (_, None, None) | (Missing::Worst, None, _) => {}
            (Missing::Skip, ..) => return Ok(false),
            (_, Some(time), _) => {
                return Err(at(time)("is a missing time; fill it in, or use --missing skip"));
            }
            (_, _, Some(value)) => {
                return Err(at(value)("is a missing value; use --missing skip or --missing worst"));
            }
        }

        self.row.values.clear();
        for column in &mut self.columns {
            let value = column.numbers.convert(column.cell, column.worst);
            self.row.values.push(value.map_err(at(column.position))?);
        }
        if let Some(position) = self.time {
            let time =
                self.arrival(record.field(position)).map_err(|problem| Fault(position, problem))?;
            (self.row.time, self.line_of_last_time) = (Some(time), record.line);
            if let Some(position) = self.until {
                self.row.until = self.expiry(record.field(position), time).map_err(at(position))?;
            }
        }
        self.row.group.clear();
        for &position in &self.by {
            // No UTF-8 text holds this byte, so different groups never share a key.
            self.row.group.extend(record.field(position).iter().chain(&[0xff]));
        }
        Ok(true)
    }

    fn arrival(&mut self, text: &[u8]) -> Result<Tick, String> {
        let time = Tick::try_from(self.moment(text)?)
            .ok()
            .filter(|&time| time != NEVER)
            .ok_or(OFF_THE_CLOCK)?;
        if self.row.time.is_some_and(|last| time < last) {
            let line = self.line_of_last_time;
            return Err(format!("is earlier than the time on line {line}; sort the input by time"));
        }
        match self.window {
            Window::Time(length) if time.saturating_add_unsigned(length) == NEVER => {
                Err("plus the window is past the clock's end in 2262; use a shorter --window"
                    .into())
            }
            _ => Ok(time),
        }
    }

    fn expiry(&mut self, text: &[u8], time: Tick) -> Result<Option<Tick>, &'static str> {
        if is_missing(text.trim_ascii()) {
            return Ok(None);
        }
        match self.moment(text)? {
            expiry if expiry <= time.into() => {
                Err("is not after the row's time; correct it, or blank it for no expiry")
            }
            // The clock never gets to the likes of 9999-12-31.
            expiry => Ok(Tick::try_from(expiry).ok()),
        }
    }

    fn moment(&mut self, text: &[u8]) -> Result<i128, &'static str> {
        let (time, style) = parse_time(text.trim_ascii(), self.unit)?;
        match *self.style.get_or_insert(style) {
            first if first == style => Ok(time),
            Style::Date => {
                Err("is a number, but the times before it are dates; write it as a date")
            }
            Style::Number(_) => {
                Err("is a date, but the times before it are numbers; write it as a number")
            }
        }
    }
}
