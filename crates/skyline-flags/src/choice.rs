//! Flags that take one of a few words.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use skyline_io::Format;

/// A word, and what it stands for.
pub(crate) type Choice<T> = (&'static str, T);

pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(word, _)| word)).try_map(|typed| {
        let found = choices.iter().find(|(word, _)| *word == typed);
        found.map(|&(_, value)| value).ok_or("it is not among the choices")
    })
}

/// Parses the name of an output's format.
pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    one_of(&[
        ("csv", Format::Csv),
        ("tsv", Format::Tsv),
        ("jsonl", Format::Jsonl),
        ("parquet", Format::Parquet),
        ("arrow", Format::Arrow),
    ])
}
