//! The flags that say how text is written.

use clap::Args;
use encoding_rs::Encoding;
use skyline_io::Dialect;
use skyline_table::{DateOrder, Mark};

use crate::choice::{Choice, one_of};

const MARKS: &[Choice<Mark>] =
    &[("point", "1,234.5", Mark::Point), ("comma", "1.234,5", Mark::Comma)];

const DATE_ORDERS: &[Choice<DateOrder>] = &[
    ("dmy", "03/04/2024 is in April", DateOrder::Dmy),
    ("mdy", "03/04/2024 is in March", DateOrder::Mdy),
];

/// How the input is written, for when it cannot be told from the input.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input (detected unless given)")]
pub struct DialectFlags {
    /// The character between fields, or "tab"
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,

    /// The decimal mark, which settles 1,234
    #[arg(long, value_name = "MARK", value_parser = one_of(MARKS))]
    decimal: Option<Mark>,

    /// Whether the day or the month comes first, which settles 03/04/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of(DATE_ORDERS))]
    date_order: Option<DateOrder>,

    /// The text's encoding, such as utf-8, windows-1251 or shift-jis
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

impl DialectFlags {
    /// What they say.
    pub fn dialect(&self) -> Dialect {
        let mut dialect = Dialect::default();
        dialect.delimiter = self.delimiter;
        dialect.decimal = self.decimal;
        dialect.date_order = self.date_order;
        dialect.encoding = self.encoding;
        dialect
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
        _ => Err("give one punctuation mark other than a quote, or tab"),
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, latin1 or windows-1251")
}
