//! Builds Arrow arrays from [items](crate::item).

use std::collections::HashMap;

use arrow_array::{Array, BinaryViewArray, RecordBatch, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, MutableBuffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Fields, SchemaRef};

use crate::item::{self, Item};

/// Builds record batches. It remembers the dictionaries that it has built, so that later batches
/// can share them.
#[derive(Debug, Default)]
pub(super) struct Builder {
    /// For each dictionary in the schema, in order, a map from value to dictionary key.
    dictionaries: Vec<HashMap<Vec<u8>, usize>>,
    next_dictionary: usize,
}

impl Builder {
    /// Builds a batch from rows that each hold one item for each column.
    pub(super) fn batch(
        &mut self,
        schema: &SchemaRef,
        rows: &[Vec<u8>],
    ) -> Result<RecordBatch, ArrowError> {
        self.next_dictionary = 0;
        let rows: Vec<Item<'_>> = rows.iter().map(|row| Some(&row[..])).collect();
        let columns = self.fields(schema.fields(), &rows)?;
        RecordBatch::try_new(schema.clone(), columns.into_iter().map(make_array).collect())
    }

    fn fields(&mut self, fields: &Fields, rows: &[Item<'_>]) -> Result<Vec<ArrayData>, ArrowError> {
        let mut rows: Vec<_> =
            rows.iter().map(|row| item::split(row.unwrap_or_default())).collect();
        let column = |field: &arrow_schema::FieldRef| {
            let items: Vec<Item<'_>> = rows.iter_mut().map(|row| row.next().flatten()).collect();
            self.array(field.data_type(), &items)
        };
        fields.iter().map(column).collect()
    }

    fn array(&mut self, kind: &DataType, items: &[Item<'_>]) -> Result<ArrayData, ArrowError> {
        let nulls =
            NullBuffer::new(BooleanBuffer::collect_bool(items.len(), |row| items[row].is_some()));
        let data = ArrayData::builder(kind.clone()).len(items.len()).nulls(Some(nulls));
        let values = || items.iter().map(|item| item.unwrap_or_default());
        let data = match kind {
            DataType::Null => data.nulls(None),
            DataType::Boolean => {
                let bits = BooleanBuffer::collect_bool(items.len(), |row| items[row] == Some(&[1]));
                data.add_buffer(bits.into_inner())
            }
            DataType::Utf8 | DataType::Binary | DataType::LargeUtf8 | DataType::LargeBinary => data
                .add_buffer(offsets(kind, values().map(<[u8]>::len))?)
                .add_buffer(Buffer::from_vec(values().collect::<Vec<_>>().concat())),
            DataType::Utf8View | DataType::BinaryView => data.buffers(
                items.iter().copied().collect::<BinaryViewArray>().to_data().buffers().into(),
            ),
            DataType::List(element) | DataType::LargeList(element) | DataType::Map(element, _) => {
                let elements: Vec<Item<'_>> = values().flat_map(item::split).collect();
                data.add_buffer(offsets(kind, values().map(|list| item::split(list).count()))?)
                    .add_child_data(self.array(element.data_type(), &elements)?)
            }
            DataType::FixedSizeList(element, length) => {
                let padded =
                    |list| item::split(list).chain(std::iter::repeat(None)).take(*length as usize);
                data.add_child_data(
                    self.array(
                        element.data_type(),
                        &values().flat_map(padded).collect::<Vec<_>>(),
                    )?,
                )
            }
            DataType::Struct(fields) => data.child_data(self.fields(fields, items)?),
            DataType::Dictionary(key, value) => {
                let (keys, values) = self.dictionary(key, value, items)?;
                data.add_buffer(keys).add_child_data(values)
            }
            DataType::FixedSizeBinary(width) => data.add_buffer(fixed(*width as usize, values())),
            _ => data.add_buffer(fixed(kind.primitive_width().unwrap_or(0), values())),
        };
        data.build()
    }

    fn dictionary(
        &mut self,
        key: &DataType,
        value: &DataType,
        items: &[Item<'_>],
    ) -> Result<(Buffer, ArrayData), ArrowError> {
        let number = self.next_dictionary;
        self.next_dictionary += 1;
        self.dictionaries.resize_with(self.dictionaries.len().max(number + 1), HashMap::new);
        let mut known = std::mem::take(&mut self.dictionaries[number]);
        let mut key_of = |value: &[u8]| {
            let next = known.len();
            known.get(value).copied().unwrap_or_else(|| *known.entry(value.into()).or_insert(next))
        };
        let keys: Vec<_> =
            items.iter().map(|item| (item.map_or(0, &mut key_of) as u64).to_le_bytes()).collect();
        let width = key.primitive_width().unwrap_or(0);
        if known.len() as u128 > 1 << (8 * width - usize::from(key.is_signed_integer())) {
            return Err(ArrowError::DictionaryKeyOverflowError);
        }
        let mut values = vec![None; known.len()];
        known.iter().for_each(|(value, &key)| values[key] = Some(&value[..]));
        let values = self.array(value, &values)?;
        self.dictionaries[number] = known;
        Ok((fixed(width, keys.iter().map(|key| &key[..width])), values))
    }
}

/// Packs values of `width` bytes into a buffer. A null has no bytes, so its slot is filled with
/// zeros.
fn fixed<'a>(width: usize, values: impl Iterator<Item = &'a [u8]>) -> Buffer {
    let mut bytes = MutableBuffer::new(0);
    for value in values {
        let end = bytes.len() + width;
        bytes.extend_from_slice(value);
        bytes.resize(end, 0);
    }
    bytes.into()
}

fn offsets(kind: &DataType, lengths: impl Iterator<Item = usize>) -> Result<Buffer, ArrowError> {
    let ends = std::iter::once(0).chain(lengths).scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    if matches!(kind, DataType::LargeUtf8 | DataType::LargeBinary | DataType::LargeList(_)) {
        return Ok(ends.map(|end| end as i64).collect());
    }
    let ends = ends.map(|end| i32::try_from(end).map_err(|_| ArrowError::OffsetOverflowError(end)));
    ends.collect::<Result<Vec<_>, _>>().map(Buffer::from_vec)
}
