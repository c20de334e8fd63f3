//! Labels: the byte strings, each made of one or more fields, that name rows' groups and keys.

use skyline_text::Field;

use crate::column::Column;

/// Ends each field of a label. No UTF-8 text holds this byte, so different fields never make the
/// same label.
const END_OF_FIELD: u8 = 0xff;

/// A label that no live row has, since it lacks the end-of-field byte.
pub(crate) const NOBODY: &[u8] = b"?";

/// A label with its fields replaced by what `respell` makes of each one's position and text.
pub(crate) fn respelled(label: &[u8], mut respell: impl FnMut(usize, &[u8]) -> Vec<u8>) -> Vec<u8> {
    let fields = label.split_inclusive(|&byte| byte == END_OF_FIELD).enumerate();
    let respell = |(position, field): (usize, &[u8])| match field.strip_suffix(&[END_OF_FIELD]) {
        Some(text) => [respell(position, text).trim_ascii(), &[END_OF_FIELD]].concat(),
        None => field.into(),
    };
    fields.flat_map(respell).collect()
}

/// The fields that a label was made of.
pub(crate) fn fields(label: &[u8]) -> Vec<String> {
    let fields = label.split_inclusive(|&byte| byte == END_OF_FIELD);
    fields.map(|field| String::from_utf8_lossy(&field[..field.len() - 1]).into()).collect()
}

/// One label for each row, stored end to end. No label is empty. If the query has no use for
/// labels, the list itself is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Labels {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn size(&self) -> usize {
        self.bytes.len() + 8 * self.ends.len()
    }

    /// A row's label, or an empty slice if the list has no labels.
    #[inline]
    pub(crate) fn get(&self, row: usize) -> &[u8] {
        let Some(&end) = self.ends.get(row) else { return &[] };
        &self.bytes[row.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    #[inline]
    pub(crate) fn push(&mut self, label: &[u8]) {
        self.bytes.extend_from_slice(label);
        self.ends.extend((!label.is_empty()).then_some(self.bytes.len()));
    }

    /// Adds the label that a record's fields in some columns make.
    #[inline]
    pub(crate) fn read(&mut self, columns: &[Column], record: usize) {
        for column in columns {
            match column.field(record) {
                Field::Integer(integer) => {
                    self.bytes.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes())
                }
                field => self.bytes.extend_from_slice(field.group().trim_ascii()),
            }
            self.bytes.push(END_OF_FIELD);
        }
        self.ends.extend((!columns.is_empty()).then_some(self.bytes.len()));
    }

    /// Takes back the last label.
    #[inline]
    pub(crate) fn pop(&mut self) {
        self.ends.pop();
        self.bytes.truncate(self.ends.last().map_or(0, |&end| end));
    }
}
