//! A query and an intake as bytes, for checkpoints.
//!
//! This file converts to and from the wire types, and changes when the crate's own types do. The
//! wire types never change.

mod v1;
mod v2;

use serde::Serialize;
use skyline_core::{NEVER, Window};

use crate::cell::{Cell, SECONDS};
use crate::dates::DateOrder;
use crate::decoder::Learnt;
use crate::filter::Operand;
use crate::gate::Gate;
use crate::intake::{Counts, Intake};
use crate::notation::{Mark, Notation};
use crate::numbers::{Numbers, Purpose};
use crate::query::Query;
use crate::question::Missing;
use crate::records::Record;
use crate::reorder::{Held, Reorder};
use crate::time::{Style, Unit};
pub(crate) use v2::KeyedRow;

/// Converts both ways between an enum and the wire type of the same name.
macro_rules! mirror {
    ($name:ident: $($variant:ident $(($field:ident))?),*) => {
        impl From<$name> for v1::$name {
            fn from(own: $name) -> Self {
                match own { $($name::$variant $(($field))? => Self::$variant $(($field.into()))?),* }
            }
        }

        impl From<v1::$name> for $name {
            fn from(wire: v1::$name) -> Self {
                match wire { $(v1::$name::$variant $(($field))? => Self::$variant $(($field.into()))?),* }
            }
        }
    };
}

mirror!(DateOrder: Dmy, Mdy);
mirror!(Mark: Point, Comma);
mirror!(Purpose: Order, RoundedDistance, ExactDistance, OrderFromZero);
mirror!(Style: Date, Number(unit));
mirror!(Unit: S, Ms, Us, Ns);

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
        let criteria = self.criteria.iter().map(|criterion| {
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
        let filters = question.filters.iter().map(|filter| v2::Filter {
            column: filter.column(),
            passing: filter.sign.1,
            operand: match &filter.operand {
                Operand::Value((Cell::Number(length), Some(SECONDS))) if *length >= 0.0 => {
                    v2::Operand::Nanoseconds((length * 1e9).round() as u64)
                }
                Operand::Value((cell, unit)) => v2::Operand::Value((*cell).into(), *unit),
                Operand::Text(text) => v2::Operand::Text(text),
            },
        });
        self.encode(fingerprint, v2::Fingerprint { filters: filters.collect(), key: &question.key })
    }

    fn encode(&self, first: impl Serialize, second: impl Serialize) -> Vec<u8> {
        let bytes = if self.has_withdrawals() {
            postcard::to_allocvec(&(first, second))
        } else {
            postcard::to_allocvec(&first)
        };
        bytes.expect("a vector has room")
    }
}

impl Intake {
    /// Serialises what the intake has learnt, held and counted of one table. Later versions will
    /// still read the bytes.
    pub fn save(&self) -> Vec<u8> {
        let Learnt { notation, numbers, time_style } = &self.decoder.learnt;
        let numbers = numbers.iter().map(|numbers| v1::Numbers {
            origin: convert(numbers.origin),
            purpose: numbers.purpose.into(),
            unit: numbers.unit,
            has_bare: numbers.has_bare,
        });
        let held = self.reorder.held.iter().map(|(&(time, turn), held)| v1::Held {
            time,
            turn,
            place: held.place,
            values: held.values.clone(),
            time_again: Some(time),
            until: held.expiry.filter(|&expiry| expiry != NEVER),
            group: held.group.clone(),
            record: held.record.bytes.to_vec(),
        });
        let intake = v1::Intake {
            decimal: convert(notation.decimal),
            date_order: convert(notation.date_order),
            doubts_points: notation.doubts_points,
            numbers: numbers.collect(),
            time_style: convert(*time_style),
            held: held.collect(),
            taken: self.reorder.taken,
            latest: self.gate.latest,
            watermark: self.gate.watermark,
            read: self.counts.read,
            skipped: self.counts.skipped,
            dropped: self.counts.dropped,
        };
        let held =
            self.reorder.held.values().map(|held| (held.key.clone(), held.arrives != Some(false)));
        self.query()
            .encode(intake, v2::Intake { held: held.collect(), filtered: self.counts.filtered })
    }

    /// Restores the state that [`Self::save`] gave for the same query, and returns the bytes that
    /// follow it. If `bytes` does not start with such a state, nothing changes and the result is
    /// `None`.
    pub fn restore<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (saved, rest) = postcard::take_from_bytes::<v1::Intake>(bytes).ok()?;
        let has_withdrawals = self.query().has_withdrawals();
        let (added, rest) = match has_withdrawals {
            true => postcard::take_from_bytes(rest).ok()?,
            false => {
                (v2::Intake { held: vec![(Vec::new(), true); saved.held.len()], filtered: 0 }, rest)
            }
        };
        let (width, has_expiries) =
            (self.query().relation.width(), self.query().window == Window::PerRow);
        if (saved.numbers.len(), added.held.len()) != (width, saved.held.len())
            || saved.held.iter().any(|row| row.values.len() != width)
        {
            return None;
        }
        let numbers = saved.numbers.into_iter().map(|numbers| Numbers {
            origin: convert(numbers.origin),
            purpose: numbers.purpose.into(),
            unit: numbers.unit,
            has_bare: numbers.has_bare,
        });
        let held = saved.held.into_iter().zip(added.held).map(|(row, (key, arrives))| {
            let v1::Held { time, turn, place, values, until, group, record, .. } = row;
            let expiry = has_expiries.then_some(until.unwrap_or(NEVER));
            let record = Record { table: 0, bytes: record.into() };
            let arrives = has_withdrawals.then_some(arrives);
            (
                (time, turn),
                Held { place, values, expiry, group, key, arrives, is_sought: None, record },
            )
        });
        let notation = Notation {
            decimal: convert(saved.decimal),
            date_order: convert(saved.date_order),
            doubts_points: saved.doubts_points,
        };
        self.decoder.learnt =
            Learnt { notation, numbers: numbers.collect(), time_style: convert(saved.time_style) };
        self.reorder = Reorder { held: held.collect(), taken: saved.taken };
        self.gate = Gate { latest: saved.latest, watermark: saved.watermark };
        self.counts = Counts {
            read: saved.read,
            skipped: saved.skipped,
            dropped: saved.dropped,
            filtered: added.filtered,
            ..Counts::default()
        };
        Some(rest)
    }
}
