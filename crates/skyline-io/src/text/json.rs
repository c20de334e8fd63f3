//! JSON Lines: one object a line, whose keys are the columns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use skyline_table::Header;

use super::csv::{Fields, MOST_FIELDS};
use crate::error::Malformed;

/// The span of a column that an object has no key for.
pub(super) const ABSENT: std::ops::Range<usize> = 0..0;

const DEEPEST: usize = 128;

/// The most bytes of keys and nested paths that are collected when searching for a column's name.
const PATH_BYTES: usize = 256 << 10;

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
            // Keep one member over the limit, so that `of_line` can tell that the object is too
            // wide.
            self.0.extend((self.0.len() <= MOST_FIELDS).then_some(member));
        }
        Ok(self)
    }
}

impl<'a> Object<'a> {
    /// Parses a line as an object. If that fails, the line is copied into `repaired` with Python's
    /// bare `NaN` and `Infinity` in quotes, and the copy is parsed.
    fn of_line(line: &'a [u8], repaired: &'a mut Vec<u8>) -> Result<Self, Malformed> {
        if memchr::memchr2_iter(b'[', b'{', line).nth(DEEPEST).is_some() && depth(line) > DEEPEST {
            return Err(Malformed::TooDeep);
        }
        let object = serde_json::from_slice::<Self>(line).or_else(|_| {
            quote_non_finite(line, repaired);
            serde_json::from_slice(repaired)
        });
        match object {
            Ok(object) if object.0.len() > MOST_FIELDS => Err(Malformed::TooWide),
            Ok(object) => Ok(object),
            Err(error) if error.is_eof() => Err(Malformed::JsonGoesOn),
            Err(error) => Err(Malformed::Json {
                cause: error.to_string().replace(" at line 1 column", " at byte"),
            }),
        }
    }

    fn of_value(value: &'a RawValue) -> Option<Self> {
        value.get().starts_with('{').then(|| serde_json::from_str(value.get()).ok())?
    }

    /// The value at a path such as `metrics.loss`. A key with exactly that name, dots included,
    /// takes precedence over a nested field.
    fn find(&self, path: &str) -> Option<&'a RawValue> {
        let own = self.0.iter().find(|(key, _)| key.0 == path).map(|&(_, value)| value);
        own.or_else(|| {
            self.0.iter().find_map(|(key, value)| {
                let rest = path.strip_prefix(&*key.0)?.strip_prefix('.')?;
                Self::of_value(value)?.find(rest)
            })
        })
    }

    /// Calls `visit` with the dotted path of each member, depth first, until `visit` returns
    /// `None`.
    fn walk(&self, prefix: &str, visit: &mut impl FnMut(&str) -> Option<()>) -> Option<()> {
        self.0.iter().try_for_each(|(key, value)| {
            let path = format!("{prefix}{}", key.0);
            visit(&path)?;
            Self::of_value(value).map_or(Some(()), |inner| inner.walk(&(path + "."), visit))
        })
    }
}

/// The positions of the bytes that are not within a string.
fn outside_strings(line: &[u8]) -> impl Iterator<Item = usize> {
    let (mut in_string, mut escaped) = (false, false);
    (0..line.len()).filter(move |&at| {
        in_string ^= line[at] == b'"' && !escaped;
        escaped = line[at] == b'\\' && !escaped;
        !in_string
    })
}

fn depth(line: &[u8]) -> usize {
    let (mut depth, mut deepest) = (0usize, 0);
    for at in outside_strings(line) {
        match line[at] {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn quote_non_finite(line: &[u8], out: &mut Vec<u8>) {
    let mut copied = 0;
    for at in outside_strings(line) {
        let words = [&b"NaN"[..], b"Infinity", b"-Infinity"];
        if let Some(word) = words.iter().find(|word| at >= copied && line[at..].starts_with(word)) {
            out.extend([&line[copied..at], b"\"", word, b"\""].concat());
            copied = at + word.len();
        }
    }
    out.extend(&line[copied..]);
}

pub(super) fn keys(line: &[u8]) -> Result<Vec<String>, Malformed> {
    Ok(Object::of_line(line, &mut Vec::new())?.0.into_iter().map(|(key, _)| key.0.into()).collect())
}

/// The keys of some objects, and the paths of their nested fields, each once. The list stops at
/// `PATH_BYTES`, so it may be incomplete.
pub(super) fn paths<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let (mut paths, mut met, mut room) = (Vec::new(), HashSet::new(), PATH_BYTES);
    let mut gather = |path: &str| {
        room = room.checked_sub(path.len() + 1)?;
        paths.extend(met.insert(path.to_owned()).then(|| path.to_owned()));
        Some(())
    };
    lines.try_for_each(|line| match Object::of_line(line, &mut Vec::new()) {
        Ok(object) => object.walk("", &mut gather),
        Err(_) => Some(()),
    });
    paths
}

impl Fields {
    /// Sets each column's field to the text of its value in the object on `line`. A null or absent
    /// value is blank. Returns a key that the header lacks, if there is one.
    pub(crate) fn fill_from_json(
        &mut self,
        line: &[u8],
        header: &Header,
    ) -> Result<Option<String>, Malformed> {
        let (names, mut repaired, mut unknown) = (header.names(), Vec::new(), None);
        // One byte of padding keeps an empty value's span from being `0..0`, which means `ABSENT`.
        self.bytes.resize(1, 0);
        self.spans.clear();
        self.spans.resize(names.len(), ABSENT);
        self.quoted.resize(names.len(), false);
        let object = Object::of_line(line, &mut repaired)?;
        for (place, (Text(key), value)) in object.0.iter().enumerate() {
            let is_key = |&column: &usize| names.get(column).is_some_and(|name| name == key);
            match Some(place)
                .filter(is_key)
                .or_else(|| header.matches(key).iter().copied().find(is_key))
            {
                Some(column) if self.spans[column] == ABSENT => self.fill(column, value, line)?,
                Some(_) => return Err(Malformed::KeyTwice { key: key.to_string() }),
                None => unknown = Some(key),
            }
        }
        for (column, name) in names.iter().enumerate() {
            if self.spans[column] == ABSENT
                && name.contains('.')
                && let Some(value) = object.find(name)
            {
                self.fill(column, value, line)?;
            }
        }
        Ok(unknown.map(|key| key.to_string()))
    }

    fn fill(&mut self, column: usize, value: &RawValue, line: &[u8]) -> Result<(), Malformed> {
        // Python's bare NaN has its quotes only in the repaired copy of the line.
        let is_bare_nan =
            value.get() == "\"NaN\"" && !line.as_ptr_range().contains(&value.get().as_ptr());
        self.quoted[column] = value.get().starts_with('"') && !is_bare_nan;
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
        Ok(())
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
            let (mut fields, header) = (Fields::default(), Header::new(vec!["C".into(), "b".into()]));
            prop_assert_eq!(fields.fill_from_json(line.as_bytes(), &header), Ok(Some("c".into())));
            prop_assert!(fields.all().eq([b"", text.as_bytes()]));
        }
    }
}
