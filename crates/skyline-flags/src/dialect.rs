//! The flags that say how text is written.

use clap::Args;
use encoding_rs::Encoding;
use skyline_io::{CommentMark, Dialect};
use skyline_table::{DateOrder, Mark};

use crate::choice::{Choice, one_of};

const MARKS: &[Choice<Mark>] = &[("point", Mark::Point), ("comma", Mark::Comma)];

const DATE_ORDERS: &[Choice<DateOrder>] = &[("dmy", DateOrder::Dmy), ("mdy", DateOrder::Mdy)];

/// How the input is written, for when it cannot be told from the input.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct DialectFlags {
    /// A character, "tab", or "space" for runs of blanks [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,

    /// Call the columns 1, 2, ..., and take lines with # first as comments
    #[arg(long)]
    no_header: bool,

    /// Lines that start with this mark, such as # or //, are comments
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    comment: Option<CommentMark>,

    /// The decimal mark, which settles 1,234 [default: detected]
    #[arg(long, value_name = "point|comma", value_parser = one_of(MARKS), hide_possible_values = true)]
    decimal: Option<Mark>,

    /// Day or month first, which settles 03/04/2024 [default: detected]
    #[arg(long, value_name = "dmy|mdy", value_parser = one_of(DATE_ORDERS), hide_possible_values = true)]
    date_order: Option<DateOrder>,

    /// Such as windows-1252 [default: UTF-8, or UTF-16 with its mark]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The sheet of an .xlsx workbook, if several hold data
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl DialectFlags {
    /// The dialect that the flags state.
    pub fn dialect(&self) -> Dialect {
        let mut dialect = Dialect::default();
        dialect.delimiter = self.delimiter;
        dialect.decimal = self.decimal;
        dialect.date_order = self.date_order;
        dialect.encoding = self.encoding;
        dialect.comment = self.comment;
        dialect.no_header = self.no_header;
        dialect.sheet.clone_from(&self.sheet);
        dialect
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text {
        "tab" | "\\t" | "\t" => Ok(b'\t'),
        "space" | " " => Ok(b' '),
        _ => match text.as_bytes() {
            &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
            _ => Err("give one punctuation mark other than a quote, or tab or space"),
        },
    }
}

/// Takes the names of the web's standard, and Python's names for the same encodings.
fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let bare = name.to_ascii_lowercase().replace(['-', '_'], "");
    let standard = match bare.as_str() {
        "utf8sig" | "utf8bom" | "cp65001" => "utf-8",
        "utf16" | "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "cp874" => "windows-874",
        "cp932" | "shiftjis" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "macroman" => "macintosh",
        "utf32" | "utf32le" | "utf32be" => {
            return Err("UTF-32 is not read; save the file as UTF-8");
        }
        other => other,
    };
    let mut labels = [name, &name.replace('_', "-"), standard].map(String::from).into_iter();
    labels
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or("give a name such as utf-8, utf-16le, latin1 or windows-1251")
}
