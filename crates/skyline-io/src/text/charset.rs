//! Tells UTF-8 from Windows-1252.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

use crate::error::Malformed;

/// The encoding of the non-ASCII bytes. It is `Unknown` while all the text so far is ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charset {
    Unknown,
    Utf8,
    Windows1252,
}

impl Charset {
    /// Converts a record to UTF-8. The first non-ASCII record settles the character set, and a
    /// later record in the other character set is an error.
    pub(super) fn recode<'a>(&mut self, record: &'a [u8]) -> Result<Cow<'a, [u8]>, Malformed> {
        if record.is_ascii() {
            return Ok(record.into());
        }
        let found = if str::from_utf8(record).is_ok() { Self::Utf8 } else { Self::Windows1252 };
        if *self != Self::Unknown && *self != found {
            return Err(Malformed::OtherEncoding { text: record.into() });
        }
        *self = found;
        Ok(match found {
            Self::Utf8 => record.into(),
            _ => {
                WINDOWS_1252.decode_without_bom_handling(record).0.into_owned().into_bytes().into()
            }
        })
    }
}
