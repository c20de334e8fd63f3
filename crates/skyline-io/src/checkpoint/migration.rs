//! Brings a checkpoint with a note of version 1 to 4 up to date.

use std::io::Read;

use encoding_rs::{Encoding, WINDOWS_1252};
use skyline_core::Checkpoint as Rows;
use skyline_table::{Field, Scalar};
use skyline_text::unescaped;

use super::v5::{self, Note};
use super::{note, v1, v2, v4};
use crate::error::Unfit;
use crate::input::Input;
use crate::layout::Syntax;
use crate::prefix::Prefix;
use crate::shape::Shape;
use crate::source::Source;

/// An old note, as far as it can be read without knowing its query.
pub(super) struct OldNote {
    version: u8,
    head: v2::Head,
    snapshots: Option<v4::Head>,
    rest: Vec<u8>,
}

impl OldNote {
    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (snapshots, bytes) = match bytes {
            [v4::VERSION, rest @ ..] => {
                postcard::take_from_bytes(rest).map(|(head, rest)| (Some(head), rest)).ok()?
            }
            _ => (None, bytes),
        };
        let (&version, bytes) = bytes.split_first()?;
        let (head, rest) = match version {
            v1::VERSION => {
                let (v1::Head { settings, position, syntax, names, charset }, rest) =
                    postcard::take_from_bytes(bytes).ok()?;
                let syntax = v2::Syntax::Text(syntax);
                (v2::Head { settings, position, syntax, names, charset }, rest)
            }
            v2::VERSION | v2::VERSION_WITH_WITHDRAWALS => postcard::take_from_bytes(bytes).ok()?,
            _ => return None,
        };
        Some(Self { version, head, snapshots, rest: rest.into() })
    }

    /// The encoding that the run had guessed, if it was not UTF-8.
    pub(super) fn guessed_encoding(&self) -> Option<&'static Encoding> {
        (self.head.charset == v1::Charset::Windows1252).then_some(WINDOWS_1252)
    }

    /// The note in the newest version. The groups and keys of `rows` get their present spelling.
    pub(super) fn migrate(self, rows: &mut Rows, input: &Input) -> Result<Note, Unfit> {
        let (fingerprint, is_guessed) =
            (input.query().fingerprint(), self.guessed_encoding().is_some());
        let v2::Head { settings, mut position, mut syntax, mut names, .. } = self.head;
        let settings = settings.strip_prefix(&*fingerprint).ok_or(Unfit::OtherQuery)?;
        let (dialect, format) = read_settings(settings, self.version).ok_or(Unfit::OtherQuery)?;
        let mut intake = input.intake.clone();
        let written =
            intake.restore_old(&self.rest).and_then(|rest| postcard::from_bytes(rest).ok());
        let written = written.ok_or(Unfit::OtherProgram)?;

        if let Some(position) = position.as_mut().filter(|_| is_guessed && input.is_file()) {
            *position = transcoded(input, (*position).into()).ok_or(Unfit::OtherInput)?.into();
        }
        let spellings: Vec<Spelling> =
            input.query().names().map(|(name, _)| Spelling::of(name, input, &syntax)).collect();
        intake.respell_labels(rows, |_, column, old| {
            spellings[column].respell(old).unwrap_or(old.into())
        });
        match (&mut syntax, note::syntax(input)) {
            (v2::Syntax::Text(v1::Syntax::Delimited(_)), _) => {
                names
                    .iter_mut()
                    .filter(|name| unescaped(name.as_bytes()).is_some())
                    .for_each(|name| _ = name.remove(0));
            }
            (v2::Syntax::Typed(stored), v2::Syntax::Typed(now)) => {
                // An ENUM was read as binary, and a period as an integer, with the same items.
                let is_value = |name: &String| {
                    input.query().names().any(|(own, role)| {
                        role != skyline_table::Role::Label && own.eq_ignore_ascii_case(name)
                    })
                };
                for ((stored, now), name) in stored.iter_mut().zip(now).zip(&names) {
                    let is_period =
                        stored == "int64" && now.starts_with("period") && !is_value(name);
                    if is_period
                        || stored.replace("binary", "text") == now.replace("binary", "text")
                    {
                        *stored = now;
                    }
                }
            }
            _ => {}
        }
        let v1::Dialect { delimiter, has_decimal_comma, has_month_first, encoding } = dialect;
        Ok(Note {
            fingerprint,
            dialect: v5::Dialect { delimiter, has_decimal_comma, has_month_first },
            encoding,
            position,
            log: None,
            syntax,
            names,
            usual_opening: v5::UsualOpening::Unknown,
            intake: intake.save(),
            doubts: Vec::new(),
            snapshots: self.snapshots,
            // The output has kept every field as it was written so far.
            output: v5::Output {
                format,
                compression: None,
                shows_notation: [Some(true); 2],
                written,
            },
        })
    }
}

fn read_settings(bytes: &[u8], version: u8) -> Option<(v1::Dialect, v5::Format)> {
    let (dialect, rest) = postcard::take_from_bytes(bytes).ok()?;
    let (format, rest) = match version {
        v1::VERSION => {
            postcard::take_from_bytes(rest).map(|(it, rest)| (v2::Format::Text(it), rest))
        }
        _ => postcard::take_from_bytes(rest),
    }
    .ok()?;
    let format = match format {
        v2::Format::Text(v1::Format::Csv) => v5::Format::Csv,
        v2::Format::Text(v1::Format::Jsonl) => v5::Format::Jsonl,
        v2::Format::Parquet => v5::Format::Parquet,
        v2::Format::Arrow => v5::Format::Arrow,
    };
    rest.is_empty().then_some((dialect, format))
}

/// A position in a file of Windows-1252, as a position in the UTF-8 that is made of it. A run that
/// guessed the encoding counted the file's own bytes. `None` if the file does not start with them.
fn transcoded(input: &Input, position: Prefix) -> Option<Prefix> {
    let mut bytes = Source::open(&input.paths[0], &input.reading).ok()?.bytes.take(position.length);
    let (mut own, mut decoded, mut block) =
        (Prefix::default(), Prefix::default(), vec![0; 1 << 16]);
    while let count @ 1.. = bytes.read(&mut block).ok()? {
        own.extend(&block[..count]);
        decoded.extend(WINDOWS_1252.decode_without_bom_handling(&block[..count]).0.as_bytes());
    }
    (own == position).then_some(decoded)
}

/// How a column's fields were spelled in groups and keys.
enum Spelling {
    AsNow,
    /// With any apostrophe that escapes a formula.
    Escaped,
    /// As the bytes of this type, in hexadecimal.
    Hexadecimal(Scalar),
    /// As the count of this type of period.
    Count(Scalar),
}

impl Spelling {
    fn of(name: &str, input: &Input, stored: &v2::Syntax) -> Self {
        let (Syntax::Typed(..), v2::Syntax::Typed(stored)) = (&input.table.layout().syntax, stored)
        else {
            let is_delimited = matches!(input.table.layout().syntax, Syntax::Delimited(_));
            return if is_delimited { Self::Escaped } else { Self::AsNow };
        };
        let position = input.table.layout().header.matches(name).first();
        let was_binary = position.and_then(|&at| stored.get(at)).is_some_and(|it| it == "binary");
        match input.table.shape_of(name) {
            Some(Shape::Scalar(Scalar::Uuid)) => Self::Hexadecimal(Scalar::Uuid),
            Some(Shape::Scalar(Scalar::Text)) if was_binary => Self::Hexadecimal(Scalar::Text),
            Some(Shape::Scalar(period @ Scalar::Period(_))) => Self::Count(period),
            _ => Self::AsNow,
        }
    }

    fn respell(&self, old: &[u8]) -> Option<Vec<u8>> {
        let text = str::from_utf8(old).ok().filter(|text| !text.is_empty())?;
        let (scalar, item) = match *self {
            Self::AsNow => return None,
            Self::Escaped => return unescaped(old).map(Vec::from),
            Self::Hexadecimal(scalar) => {
                let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
                (scalar, (0..text.len()).step_by(2).map(byte).collect::<Option<Vec<_>>>()?)
            }
            Self::Count(scalar) => (scalar, text.parse::<i64>().ok()?.to_le_bytes().into()),
        };
        Some(Field::group(scalar.field(&item)).into())
    }
}
