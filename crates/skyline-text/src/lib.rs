//! Numbers, dates and durations as people write them, read exactly or refused.
//!
//! A [`Field`] is a value as its table holds it, and a [`Cell`] is what the field means. That can
//! depend on the table's [`Notation`], which is learnt from the first fields that show it.
//!
//! ```
//! use skyline_text::{Cell, Field, Notation};
//!
//! let mut notation = Notation::default();
//! assert_eq!(Cell::read(Field::Text(b"1,5"), &mut notation)?.0, Cell::Number(1.5));
//! assert_eq!(Cell::read(Field::Text(b"1.200"), &mut notation)?.0, Cell::Number(1200.0));
//! # Ok::<(), skyline_text::Unreadable>(())
//! ```

mod cell;
mod dates;
mod decimals;
mod duration;
mod field;
mod fixed_point;
mod formula;
mod missing;
mod notation;
mod quote;
mod respelling;
mod texts;
mod time;
mod unreadable;

pub use cell::{Cell, FIRST_GAP, Marked, SECONDS, is_missing, is_value};
pub use dates::DateOrder;
pub use duration::{DAY, DurationError, duration_at_least, exact_duration, parse_duration};
pub use field::Field;
pub use formula::{Formulas, unescaped};
pub use missing::MissingWords;
pub use notation::{Mark, Notation, Plain, is_number};
pub use quote::{counted, quoted};
pub use respelling::{Keeping, Respeller};
pub use texts::{Span, Texts};
pub use time::{Style, Unit, read_time};
pub use unreadable::Unreadable;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
