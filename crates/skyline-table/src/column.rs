//! One column of a table, read where it lies.

mod in_bulk;
mod period;
mod scalar;
mod units;

use std::fmt;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryViewArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;
use skyline_text::{Field, Texts};

pub(crate) use in_bulk::{Identity, bits, exact_float, has_nan, mask_where};
pub use period::Period;
pub use scalar::Scalar;

/// A column whose rows need not be of one type, as in a list of Python's objects.
pub trait Fields: Send + Sync {
    /// A row's field.
    fn field(&self, row: usize) -> Field<'_>;
}

/// One column of a table. It shares its memory with whatever it was made from, and so do its clones.
#[derive(Clone)]
pub struct Column {
    values: Values,
    scalar: Scalar,
    nulls: Option<NullBuffer>,
    /// The position in `values` and `nulls` of the column's row 0.
    first: usize,
}

#[derive(Clone)]
enum Values {
    Bits(BooleanBuffer),
    /// Values of `width` bytes, which start `stride` bytes apart.
    Fixed {
        bytes: Buffer,
        width: usize,
        stride: usize,
    },
    /// The values end to end, and the offset of each followed by the end offset.
    Variable(Buffer, ScalarBuffer<i32>),
    LargeVariable(Buffer, ScalarBuffer<i64>),
    Views(Arc<BinaryViewArray>),
    Texts(Texts),
    Dictionary(Arc<Dictionary>),
    Mixed(Arc<dyn Fields>),
}

struct Dictionary {
    keys: Column,
    values: Column,
    len: usize,
}

impl Column {
    fn new(values: Values, scalar: Scalar) -> Self {
        Self { values, scalar, nulls: None, first: 0 }
    }

    /// An Arrow array whose values have the type that [`Scalar::of`] gives.
    pub fn of_arrow(array: &dyn Array, scalar: Scalar) -> Self {
        let data = array.to_data();
        let buffer = |number: usize| data.buffers()[number].clone();
        let fixed = |width| Values::Fixed {
            bytes: buffer(0).slice(data.offset() * width),
            width,
            stride: width,
        };
        let (start, count) = (data.offset(), data.len() + 1);
        let values = match array.data_type() {
            DataType::Dictionary(key, _) => {
                let (keys, values) = (Scalar::of_type(key), array.as_any_dictionary().values());
                let keys =
                    Self::of_arrow(array.as_any_dictionary().keys(), keys.unwrap_or(Scalar::Null));
                return Self::of_dictionary(keys, Self::of_arrow(values, scalar), values.len());
            }
            _ if array.is_empty() || scalar == Scalar::Null => return Self::of_nulls(),
            DataType::Boolean => Values::Bits(array.as_boolean().values().clone()),
            DataType::Utf8 | DataType::Binary => {
                Values::Variable(buffer(1), ScalarBuffer::new(buffer(0), start, count))
            }
            DataType::LargeUtf8 | DataType::LargeBinary => {
                Values::LargeVariable(buffer(1), ScalarBuffer::new(buffer(0), start, count))
            }
            DataType::Utf8View => {
                Values::Views(array.as_string_view().clone().to_binary_view().into())
            }
            DataType::BinaryView => Values::Views(array.as_binary_view().clone().into()),
            DataType::FixedSizeBinary(width) => fixed(*width as usize),
            other => fixed(other.primitive_width().unwrap_or(0)),
        };
        Self::new(values, scalar).with_nulls(array.nulls())
    }

    /// Little-endian values of `width` bytes, which start `stride` bytes apart, as in a NumPy array.
    pub fn of_strided(bytes: Buffer, scalar: Scalar, width: usize, stride: usize) -> Self {
        Self::new(Values::Fixed { bytes, width, stride }, scalar)
    }

    /// The same text in every row.
    pub fn of_constant(text: &str) -> Self {
        Self::of_strided(text.as_bytes().into(), Scalar::Text, text.len(), 0)
    }

    /// A null in every row.
    pub fn of_nulls() -> Self {
        Self::of_strided(Buffer::default(), Scalar::Null, 0, 0)
    }

    /// Fields of a file of text.
    pub fn of_texts(texts: Texts) -> Self {
        Self::new(Values::Texts(texts), Scalar::Text)
    }

    /// Fields of any types.
    pub fn of_fields(fields: impl Fields + 'static) -> Self {
        Self::new(Values::Mixed(Arc::new(fields)), Scalar::Null)
    }

    /// Each row's key is a position among `len` values. Any other key stands for a null.
    pub fn of_dictionary(keys: Self, values: Self, len: usize) -> Self {
        let scalar = values.scalar;
        Self::new(Values::Dictionary(Arc::new(Dictionary { keys, values, len })), scalar)
    }

    /// Makes further rows null. Call it before [`skip`](Self::skip).
    #[must_use]
    pub fn with_nulls(self, nulls: Option<&NullBuffer>) -> Self {
        let nulls = nulls.filter(|it| it.null_count() > 0);
        Self { nulls: NullBuffer::union(self.nulls.as_ref(), nulls), ..self }
    }

    /// The column without its first rows.
    #[must_use]
    pub fn skip(self, rows: usize) -> Self {
        Self { first: self.first + rows, ..self }
    }

    /// A row's field.
    #[inline(always)]
    pub fn field(&self, row: usize) -> Field<'_> {
        match &self.values {
            Values::Texts(texts) if self.nulls.is_none() => {
                Field::Text(texts.get(self.first + row))
            }
            _ => self.typed_field(row),
        }
    }

    fn typed_field(&self, row: usize) -> Field<'_> {
        match &self.values {
            _ if self.is_null(row) => Field::Null,
            Values::Mixed(fields) => fields.field(self.first + row),
            Values::Dictionary(it) => {
                it.key(self.first + row).map_or(Field::Null, |key| it.values.field(key))
            }
            _ => self.item(row).map_or(Field::Null, |bytes| self.scalar.field(bytes)),
        }
    }

    /// A row's value as [`Scalar::field`] takes it. `None` for a null, and in a column [of fields](Self::of_fields).
    #[inline(always)]
    pub fn item(&self, row: usize) -> Option<&[u8]> {
        let at = self.first + row;
        Some(match &self.values {
            _ if self.is_null(row) || matches!(self.scalar, Scalar::Null) => return None,
            Values::Bits(bits) => [&[0], &[1]][usize::from(bits.value(at))],
            Values::Fixed { bytes, width, stride } => &bytes[at * stride..][..*width],
            Values::Variable(bytes, starts) => &bytes[starts[at] as usize..starts[at + 1] as usize],
            Values::LargeVariable(bytes, starts) => {
                &bytes[starts[at] as usize..starts[at + 1] as usize]
            }
            Values::Views(views) => views.value(at),
            Values::Texts(texts) => texts.get(at),
            Values::Dictionary(dictionary) => return dictionary.item(at),
            Values::Mixed(_) => return None,
        })
    }

    #[inline(always)]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(self.first + row))
    }

    /// Whether a field is text that was written with no quotes. Only such text, as a key, can spell a
    /// missing value: a quoted `NA`, or one in a column of strings, is a key like any other.
    #[inline]
    pub(crate) fn is_bare(&self, row: usize) -> bool {
        matches!(&self.values, Values::Texts(texts) if texts.is_bare(self.first + row))
    }
}

impl Dictionary {
    fn key(&self, row: usize) -> Option<usize> {
        let Field::Integer(key) = self.keys.field(row) else { return None };
        usize::try_from(key).ok().filter(|&key| key < self.len)
    }

    fn item(&self, row: usize) -> Option<&[u8]> {
        self.values.item(self.key(row)?)
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Column({})", self.scalar)
    }
}
