//! Reads a record's time and expiry.

use skyline_core::{NEVER, Tick, Window};
use skyline_text::{Field, Style, is_missing, read_time};

use super::Decoder;
use crate::block::Block;
use crate::decoded::{Decoded, Fault, in_column};
use crate::gate::Gate;
use crate::problem::Problem;

impl Decoder {
    /// The times of the records from `first` on, of those that have one. Nothing is learnt.
    pub(crate) fn times_from(&self, block: &Block, first: usize) -> impl Iterator<Item = Tick> {
        (first..block.len()).filter_map(move |record| {
            let field = self.field(block, record, self.query.time_column()?);
            let (unit, mut notation) = (self.query.question.time_unit, self.learnt.notation);
            let (time, style) = read_time(field, unit, &mut notation).ok()?;
            Tick::try_from(time).ok().filter(|_| Some(style) == self.learnt.time_style)
        })
    }

    /// Takes the times of records whose other fields are ordinary, for as long as no rule has anything to
    /// say of them, and returns how many. Keys and expiries are always left to the rules.
    #[inline]
    pub(super) fn take_times(
        &self,
        block: &Block,
        records: &[u32],
        mut gate: Option<&mut Gate>,
        decoded: &mut Decoded,
    ) -> usize {
        let (question, known) = (&self.query.question, &self.learnt);
        if !question.key.is_empty() || question.until.is_some() || decoded.first_waiting.is_some() {
            return 0;
        }
        let Some(column) = self.query.time_column() else { return records.len() };
        let take = |&record: &u32| {
            let (field, mut notation) =
                (self.field(block, record as usize, column), known.notation);
            let (time, style) = read_time(field, question.time_unit, &mut notation).ok()?;
            (Some(style) == known.time_style && notation == known.notation).then_some(())?;
            let time = self.on_the_clock(time).ok()?;
            if let Some(gate) = &mut gate {
                gate.is_ordinary(time)
                    .then(|| gate.admit(time, block.records.place(record as usize)))?;
            }
            decoded.rows.times.push(time);
            Some(())
        };
        records.iter().map_while(take).count()
    }

    /// Whether a fault is a stray time that is too far off for the gate even to hold, as one in the
    /// year 3024 is. A first number that is so large more likely has the wrong unit.
    pub(super) fn is_far_stray(&self, fault: &Fault, gate: Option<&Gate>) -> bool {
        let is_date = self.learnt.time_style == Some(Style::Date);
        fault.1.is_past_the_clock()
            && (gate.is_some_and(|gate| gate.latest.is_some())
                || (is_date && fault.1 == Problem::OffTheClock))
    }

    /// A record's time and expiry, as far as the query has columns for them.
    #[inline]
    pub(super) fn read_times(
        &mut self,
        block: &Block,
        record: usize,
        arrives: bool,
    ) -> Result<(Option<Tick>, Option<Tick>), Fault> {
        let Some(column) = self.query.time_column() else { return Ok((None, None)) };
        let time = self.arrival(block.field(record, column)).map_err(in_column(column))?;
        let expiry = (self.query.window == Window::PerRow).then(|| {
            if arrives {
                self.expiry(self.field(block, record, column + 1), time)
            } else {
                Ok(NEVER)
            }
        });
        Ok((Some(time), expiry.transpose().map_err(in_column(column + 1))?))
    }

    pub(crate) fn arrival(&mut self, field: Field<'_>) -> Result<Tick, Problem> {
        self.moment(field).and_then(|time| self.on_the_clock(time))
    }

    #[inline]
    fn on_the_clock(&self, time: i128) -> Result<Tick, Problem> {
        let time = Tick::try_from(time).ok().filter(|&time| time != NEVER);
        let time = time.ok_or(Problem::OffTheClock)?;
        match self.query.window {
            window @ Window::Time(_) if window.expiry(time, None) == NEVER => {
                Err(Problem::WindowPastTheClock)
            }
            _ => Ok(time),
        }
    }

    fn expiry(&mut self, field: Field<'_>, time: Tick) -> Result<Tick, Problem> {
        let is_infinite = || match field {
            Field::Text(text) => {
                fast_float2::parse(text.trim_ascii()).is_ok_and(|time: f64| time == f64::INFINITY)
            }
            _ => field == Field::Float64(f64::INFINITY) || field == Field::Float32(f32::INFINITY),
        };
        if is_missing(field) || is_infinite() {
            return Ok(NEVER);
        }
        match self.moment(field)? {
            expiry if expiry <= time.into() => Err(Problem::ExpiryTooEarly),
            // The clock never reaches a date such as 9999-12-31, so that row never expires.
            expiry => Ok(Tick::try_from(expiry).unwrap_or(NEVER)),
        }
    }

    fn moment(&mut self, field: Field<'_>) -> Result<i128, Problem> {
        let unit = self.query.question.time_unit;
        let (time, style) = read_time(field, unit, &mut self.learnt.notation)?;
        if self.learnt.time_style.is_none() && unit.is_none() && is_compact_date(&field.text()) {
            return Err(Problem::DateOrSeconds);
        }
        match *self.learnt.time_style.get_or_insert(style) {
            first if first == style => Ok(time),
            Style::Date => Err(Problem::TimeIsNumber),
            Style::Number(_) => Err(Problem::TimeIsDate),
        }
    }
}

/// Whether text looks like a date with no separators, such as 20240301.
fn is_compact_date(text: &[u8]) -> bool {
    text.len() == 8
        && matches!(&text[..2], b"19" | b"20")
        && jiff::fmt::temporal::Pieces::parse(text).is_ok()
}
