//! A query and an intake as bytes, for checkpoints.
//!
//! This file converts to and from the wire types, and changes when the crate's own types do. The
//! wire types never change.

mod journal;
mod migration;
mod v1;
mod v2;
mod v3;

use std::borrow::Cow;

use serde::Serialize;
use skyline_core::Window;
use skyline_text::{Cell, DateOrder, Mark, Notation, SECONDS, Style, Unit};

use crate::counts::Counts;
use crate::doubt::{Doubt, Lookalike};
use crate::filter::Operand;
use crate::intake::Intake;
use crate::learnt::Learnt;
use crate::numbers::{Numbers, Purpose};
use crate::place::Place;
use crate::query::Query;
use crate::question::Missing;
use crate::records::Record;
use crate::reorder::Reorder;
use crate::rows::{Held, RowParts};

pub use migration::migrate_filter;
pub(crate) use v2::KeyedRow;

/// Converts both ways between an enum and the wire type of the same name.
macro_rules! mirror {
    ($version:ident::$name:ident: $($variant:ident $(($field:ident))?),*) => {
        impl From<$name> for $version::$name {
            fn from(own: $name) -> Self {
                match own { $($name::$variant $(($field))? => Self::$variant $(($field.into()))?),* }
            }
        }

        impl From<$version::$name> for $name {
            fn from(wire: $version::$name) -> Self {
                match wire { $($version::$name::$variant $(($field))? => Self::$variant $(($field.into()))?),* }
            }
        }
    };
}

mirror!(v1::DateOrder: Dmy, Mdy);
mirror!(v1::Mark: Point, Comma);
mirror!(v1::Purpose: Order, RoundedDistance, ExactDistance, OrderFromZero);
mirror!(v1::Style: Date, Number(unit));
mirror!(v1::Unit: S, Ms, Us, Ns);
mirror!(v3::Lookalike: Comment, Total);
mirror!(v3::Place: Line(number), Row(number));

impl From<Cell> for v1::Cell {
    fn from(own: Cell) -> Self {
        match own {
            Cell::Missing => Self::Missing,
            Cell::Number(number) => Self::Number(number),
            Cell::BigInteger(integer) | Cell::LargeFloat(integer) => Self::BigInteger(integer),
            Cell::Date(time) => Self::Date(time),
        }
    }
}

impl From<v1::Cell> for Cell {
    fn from(wire: v1::Cell) -> Self {
        match wire {
            v1::Cell::Missing => Self::Missing,
            v1::Cell::Number(number) => Self::Number(number),
            v1::Cell::BigInteger(integer) => Self::BigInteger(integer),
            v1::Cell::Date(time) => Self::Date(time),
        }
    }
}

fn convert<T, U: From<T>>(value: Option<T>) -> Option<U> {
    value.map(U::from)
}

impl Query {
    /// A fingerprint by which a checkpoint recognises its query. The bytes differ if two queries
    /// with the same relation and window could give different answers. They stay the same in later
    /// versions.
    ///
    /// The fingerprint omits whether bad rows are errors or are left out, and what counts as
    /// missing. Those settings may change between runs, since changing them is how a user gets past
    /// such an error.
    pub fn fingerprint(&self) -> Vec<u8> {
        let question = &self.question;
        let criteria = self.of_values().map(|criterion| {
            (&*criterion.name, criterion.target.map(|target| (target.0.0.into(), target.0.1)))
        });
        let fingerprint = v1::Fingerprint {
            criteria: criteria.collect(),
            by: &question.by,
            missing_is_worst: question.missing == Missing::Worst,
            time: question.time.as_deref(),
            until: question.until.as_deref(),
            time_unit: convert(question.time_unit),
            lateness: question.lateness,
        };
        let filters = question.filters.iter();
        let filters =
            filters.flat_map(|it| it.comparisons.iter().enumerate().map(move |own| (it, own)));
        let filters = filters.map(|(filter, (number, comparison))| v2::Filter {
            column: filter.column(),
            // No operator lets nothing pass, so that can stand for "equal, or else as the next".
            passing: if filter.needs_one && number + 1 < filter.comparisons.len() {
                [false; 3]
            } else {
                comparison.sign.1
            },
            operand: match &comparison.operand {
                Operand::Value((Cell::Number(length), Some(SECONDS))) if *length >= 0.0 => {
                    v2::Operand::Nanoseconds((length * 1e9).round() as u64)
                }
                Operand::Value((Cell::Number(bound), _)) if bound.is_infinite() => {
                    v2::Operand::Text(&comparison.value)
                }
                Operand::Value((cell, unit)) => v2::Operand::Value((*cell).into(), *unit),
                Operand::Text(text) => v2::Operand::Text(text),
            },
        });
        let withdrawals = v2::Fingerprint { filters: filters.collect(), key: &question.key };
        let bytes = append(Vec::new(), &fingerprint);
        if self.has_withdrawals() { append(bytes, &withdrawals) } else { bytes }
    }
}

fn append(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("a vector has room")
}

fn stored_row<'a>(row: RowParts<'a>, record: &'a Record) -> v3::Row<'a> {
    v3::Row {
        values: Cow::Borrowed(row.values),
        time: row.time,
        expiry: row.expiry,
        group: row.group,
        key: row.key,
        arrives: row.arrives,
        record: &record.bytes,
        doubt: record.doubt.as_ref().map(|it| (it.place.into(), it.lookalike.into())),
    }
}

impl Query {
    /// A stored row, unless it lacks a part that this query's rows have, or has one too many.
    fn restored_row(&self, row: v3::Row<'_>) -> Option<Held> {
        let v3::Row { values, time, expiry, group, key, arrives, record, doubt } = row;
        let fits = values.len() == self.width()
            && time.is_some() == self.question.time.is_some()
            && expiry.is_some() == (self.window == Window::PerRow)
            && group.is_empty() == self.question.by.is_empty()
            && key.is_empty() == self.question.key.is_empty()
            && arrives.is_some() == self.has_withdrawals();
        let doubt =
            doubt.map(|(place, like)| Doubt { place: place.into(), lookalike: like.into() });
        let record = Record { doubt: doubt.map(Box::new), ..Record::new(0, record) };
        let row = RowParts { values: &values, time, expiry, group, key, arrives, is_sought: None };
        fits.then(|| Held::new(row, record, Place::Row(0)))
    }
}

impl Intake {
    /// Serialises what the intake has learnt, held and counted of one table. Later versions will
    /// still read the bytes.
    pub fn save(&self) -> Vec<u8> {
        let held = self.reorder.held.iter();
        let held = held.map(|(&(_, turn), held)| (turn, stored_row(held.parts(), &held.record)));
        let (state, taken) = (self.state(), self.reorder.taken);
        append(Vec::new(), &v3::Intake { state, held: held.collect(), taken })
    }

    /// Restores the state that [`Self::save`] gave for the same query. If `bytes` is not such a
    /// state, the result is `None`, and the intake must not be used.
    pub fn restore(&mut self, bytes: &[u8]) -> Option<()> {
        self.restore_from(postcard::from_bytes(bytes).ok()?)
    }

    fn restore_from(&mut self, v3::Intake { state, held, taken }: v3::Intake<'_>) -> Option<()> {
        let held = held.into_iter().map(|(turn, row)| {
            let row = self.query().restored_row(row)?;
            Some(((row.time?, turn), row))
        });
        self.reorder = Reorder { held: held.collect::<Option<_>>()?, taken };
        self.restore_state(state)?;
        self.judge_held_doubts();
        Some(())
    }

    fn state(&self) -> v3::State<'_> {
        let Learnt { notation, numbers, time_style } = &self.decoder.learnt;
        let numbers = numbers.iter().map(|numbers| v1::Numbers {
            origin: convert(numbers.origin),
            purpose: numbers.purpose.into(),
            unit: numbers.unit,
            has_bare: numbers.has_bare,
        });
        let waiting = self.waiting.iter();
        let Counts { read, skipped, dropped, strays, filtered, blanks_filtered, .. } = self.counts;
        v3::State {
            decimal: convert(notation.decimal),
            date_order: convert(notation.date_order),
            doubts_points: notation.doubts_points,
            numbers: numbers.collect(),
            time_style: convert(*time_style),
            latest: self.gate.latest,
            watermark: self.gate.watermark,
            waiting: waiting
                .map(|row| (row.place.into(), stored_row(row.parts(), &row.record)))
                .collect(),
            counts: v3::Counts { read, skipped, dropped, strays, filtered, blanks_filtered },
        }
    }

    fn restore_state(&mut self, state: v3::State<'_>) -> Option<()> {
        (state.numbers.len() == self.query().width()).then_some(())?;
        let waiting = state.waiting.into_iter();
        let waiting = waiting
            .map(|(at, row)| Some(Held { place: at.into(), ..self.query().restored_row(row)? }));
        self.waiting = waiting.collect::<Option<_>>()?;
        let numbers = state.numbers.into_iter().map(|numbers| Numbers {
            origin: convert(numbers.origin),
            purpose: numbers.purpose.into(),
            unit: numbers.unit,
            has_bare: numbers.has_bare,
            has_short_floats: false,
        });
        // A notation that the stored rows left open may be given now, to get past an ambiguous value.
        let given = self.notation();
        let notation = Notation {
            decimal: convert(state.decimal).or(given.decimal),
            date_order: convert(state.date_order).or(given.date_order),
            doubts_points: state.doubts_points,
        };
        self.decoder.learnt =
            Learnt { notation, numbers: numbers.collect(), time_style: convert(state.time_style) };
        (self.gate.latest, self.gate.watermark) = (state.latest, state.watermark);
        let v3::Counts { read, skipped, dropped, strays, filtered, blanks_filtered } = state.counts;
        let (bad, most_late) = (0, 0);
        self.counts =
            Counts { read, skipped, dropped, strays, filtered, blanks_filtered, bad, most_late };
        Some(())
    }
}
