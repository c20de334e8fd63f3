//! Flags that take one of a few words.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use skyline_io::Format;

/// A word, its help and what it stands for.
pub(crate) type Choice<T> = (&'static str, &'static str, T);

pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    let words = choices.iter().map(|&(word, help, _)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(words).try_map(|typed| {
        let found = choices.iter().find(|(word, ..)| *word == typed);
        found.map(|&(.., value)| value).ok_or("it is not among the choices")
    })
}

/// Parses the name of an output's format.
pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    one_of(&[
        ("csv", "Comma-separated, with a header", Format::Csv),
        ("jsonl", "One JSON object a line", Format::Jsonl),
        ("parquet", "Parquet, written when the input ends", Format::Parquet),
        ("arrow", "Arrow IPC: a stream into a pipe, and otherwise a file", Format::Arrow),
    ])
}
