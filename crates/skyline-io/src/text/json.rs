//! JSON Lines: one object a line, whose keys are the columns.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use skyline_table::Header;

use super::csv::Fields;
use crate::error::Malformed;

/// The span of a column that an object has no key for.
pub(super) const ABSENT: std::ops::Range<usize> = 0..0;

const DEEPEST: usize = 128;

/// An object's members in order. Values stay as they were typed, so no number is rounded.
struct Object<'a>(Vec<(Text<'a>, &'a RawValue)>);

/// A string, which is copied only if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

fn parse(line: &[u8]) -> Result<Object<'_>, Malformed> {
    if memchr::memchr2_iter(b'[', b'{', line).nth(DEEPEST).is_some() && depth(line) > DEEPEST {
        return Err(Malformed::TooDeep);
    }
    serde_json::from_slice(line).map_err(|error| Malformed::Json {
        cause: error.to_string().replace(" at line 1 column", " at byte"),
    })
}

fn depth(line: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string, mut escaped) = (0usize, 0, false, false);
    for &byte in line {
        match byte {
            b'"' if !escaped => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        (deepest, escaped) = (deepest.max(depth), byte == b'\\' && !escaped);
    }
    deepest
}

pub(super) fn keys(line: &[u8]) -> Result<Vec<String>, Malformed> {
    Ok(parse(line)?.0.into_iter().map(|(key, _)| key.0.into()).collect())
}

impl Fields {
    /// Gives each column its value's text. One that is null or absent is blank. Returns a key that
    /// the header lacks, if there is one.
    pub(crate) fn fill_from_json(
        &mut self,
        line: &[u8],
        header: &Header,
    ) -> Result<Option<String>, Malformed> {
        // The padding keeps an empty value apart from an absent one.
        self.bytes.resize(1, 0);
        self.spans.clear();
        self.spans.resize(header.names().len(), ABSENT);
        let mut unknown = None;
        for (place, (Text(key), value)) in parse(line)?.0.into_iter().enumerate() {
            let in_place = header.names().get(place).is_some_and(|name| *name == key);
            let Some(column) =
                in_place.then_some(place).or_else(|| header.matches(&key).first().copied())
            else {
                unknown = Some(key.into());
                continue;
            };
            if self.spans[column] != ABSENT {
                return Err(Malformed::KeyTwice { key: key.into() });
            }
            let text = match value.get() {
                "null" => Cow::Borrowed(""),
                text if text.starts_with('"') => {
                    let string = serde_json::from_str::<Text<'_>>(text);
                    string.map_err(|error| Malformed::JsonString { cause: error.to_string() })?.0
                }
                text => Cow::Borrowed(text),
            };
            self.spans[column] = self.bytes.len()..self.bytes.len() + text.len();
            self.bytes.extend(text.as_bytes());
        }
        Ok(unknown)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_reads_back_and_brackets_in_it_are_no_nesting(text in "[\\[{\"\\\\a\n]{0,300}", levels in 0..4usize) {
            let nested = (0..levels).fold(json!(text), |inner, _| json!([inner]));
            let line = json!({ "b": text, "c": nested }).to_string();
            prop_assert_eq!(depth(line.as_bytes()), 1 + levels);
            let (mut fields, header) = (Fields::default(), Header::new(vec!["a".into(), "B".into()]));
            prop_assert_eq!(fields.fill_from_json(line.as_bytes(), &header), Ok(Some("c".into())));
            prop_assert!(fields.all().eq([b"", text.as_bytes()]));
        }
    }
}
