//! Text that a spreadsheet would run, and the apostrophe that keeps it text in a delimited file.

use crate::notation::is_number;

/// Which text gets an apostrophe in front of it in CSV or TSV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Formulas {
    /// Text that starts with `=`, or starts with `+`, `-` or `@` and holds one of `(|!`, without
    /// which it can call no function and no other program.
    #[default]
    Escape,
    /// Also any other text that starts with `+`, `-`, `@`, a tab or CR. Numbers stay as they are.
    EscapeAll,
    /// None.
    Keep,
}

fn has_sign(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'\t' | b'\r'))
        || matches!(text.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'))
}

/// A field's text, if the field has an apostrophe that [`Formulas::escapes`] could have put there.
#[inline]
pub fn unescaped(field: &[u8]) -> Option<&[u8]> {
    let text = field.strip_prefix(b"'")?;
    has_sign(&text[text.iter().take_while(|&&byte| byte == b'\'').count()..]).then_some(text)
}

impl Formulas {
    /// Whether some text must be written with an apostrophe. Text that looks escaped already always
    /// is, or it would lose its own apostrophe when it is read.
    pub fn escapes(self, text: &[u8]) -> bool {
        let is_formula = match (self, text.trim_ascii_start()) {
            (Self::Keep, _) => false,
            (Self::EscapeAll, _) => has_sign(text),
            (_, [b'+' | b'-' | b'@', rest @ ..]) => rest.iter().any(|byte| b"(|!".contains(byte)),
            (_, text) => text.starts_with(b"="),
        };
        let is_a_number = |text: &str| is_number(text) || text.parse::<f64>().is_ok();
        (is_formula && !str::from_utf8(text).is_ok_and(is_a_number)) || unescaped(text).is_some()
    }

    /// Whether a line of fields may hold text that this rule writes otherwise than it stands.
    pub fn may_change(self, line: &[u8]) -> bool {
        // With no early exit, this test is done in SIMD.
        let is_special = |byte: u8| b"=(|!'".iter().fold(false, |any, &it| any | (it == byte));
        self == Self::EscapeAll || line.iter().fold(false, |any, &byte| any | is_special(byte))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_reads_back_under_any_rule(text in "['=+@(a1 \t-]{0,5}") {
            for rule in [Formulas::Escape, Formulas::EscapeAll, Formulas::Keep] {
                let escapes = rule.escapes(text.as_bytes());
                let written = if escapes { format!("'{text}") } else { text.clone() }.into_bytes();
                prop_assert_eq!(unescaped(&written).unwrap_or(&written), text.as_bytes());
                prop_assert!(!escapes || rule.may_change(text.as_bytes()));
            }
        }
    }
}
