//! Why a field is no value.

/// Why a field could not be read as a value or a time. It displays as words that follow the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Unreadable {
    #[error("could have a decimal mark or a thousands separator")]
    AmbiguousNumber,
    #[error("could have the day or the month first")]
    AmbiguousDate,
    #[error("does not fit the decimal mark of the numbers before it")]
    OtherMark,
    #[error("does not have its day and month in the order of the dates before it")]
    OtherDateOrder,
    #[error("is not a number or a valid date")]
    NotAValue,
    #[error("is not a number or a valid date; write a real date like 2024-03-01T09:30:00Z")]
    NotATime,
    #[error("is a number with a suffix or unit, which is not read; write it as a plain number")]
    UnknownSuffix,
    #[error(
        "has too many digits to compare exactly; scale the column down, or write floats with a point"
    )]
    IntegerTooLong,
    #[error("has too many digits to compare exactly; round the column to 15, or make it floats")]
    DecimalTooLong,
    #[error("is too large for a 64-bit float; scale the column down, or write inf")]
    TooLarge,
    #[error("is too large to be seconds")]
    TooLargeForSeconds,
}
