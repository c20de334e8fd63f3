//! An Arrow array, read one row at a time.

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryViewArray};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::{DataType, Field as ArrowField};
use skyline_table::Field;

use crate::item::{self, Item};
use crate::shape::{Scalar, Shape};

/// An Arrow array whose rows are read as `Field`s.
pub struct Column {
    nulls: Option<NullBuffer>,
    values: Values,
    /// The type of the values. For a list or a struct it is `Null`, and is never used.
    scalar: Scalar,
}

enum Values {
    Null,
    Bits(BooleanBuffer),
    /// The values end to end, and the width of one value in bytes.
    Fixed(Buffer, usize),
    /// The values end to end, and the byte offset of each value followed by the end offset.
    Variable(Buffer, Vec<usize>),
    Views(BinaryViewArray),
    /// The same value in every row.
    Constant(Box<[u8]>),
    /// The dictionary's values, and each row's index into them.
    Dictionary(Box<Column>, Vec<usize>),
    /// The elements of all the lists, and the offset of each list followed by the end offset.
    List(Box<Column>, Vec<usize>),
    Struct(Vec<Column>),
}

fn offsets(offsets: &[impl ArrowNativeType]) -> Vec<usize> {
    offsets.iter().map(|offset| offset.as_usize()).collect()
}

impl std::fmt::Debug for Column {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Column({:?})", self.scalar)
    }
}

impl Column {
    /// Wraps an array of scalars. `None` if the array holds lists, structs or any other type that a
    /// `Field` cannot represent.
    pub fn of_scalars(field: &ArrowField, array: &dyn Array) -> Option<Self> {
        matches!(Shape::of(field), Some(Shape::Scalar(_))).then(|| Self::of_field(field, array))
    }

    /// As [`new`](Self::new), with the meaning that an extension type of `field` gives the values.
    pub(super) fn of_field(field: &ArrowField, array: &dyn Array) -> Self {
        match Shape::of(field) {
            Some(Shape::Scalar(scalar)) => Self { scalar, ..Self::new(array) },
            _ => Self::new(array),
        }
    }

    pub(super) fn of_text(text: &str) -> Self {
        Self { nulls: None, values: Values::Constant(text.as_bytes().into()), scalar: Scalar::Text }
    }

    /// The array's type must have a [`Shape`].
    pub(super) fn new(array: &dyn Array) -> Self {
        let child = |array: &dyn Array| Box::new(Self::new(array));
        let fixed = |width: usize| {
            let data = array.to_data();
            Values::Fixed(data.buffers()[0].slice(data.offset() * width), width)
        };
        let variable = |is_large: bool| {
            let (data, count) = (array.to_data(), array.len() + 1);
            let starts = match is_large {
                _ if array.is_empty() => Vec::new(),
                true => offsets(&data.buffer::<i64>(0)[..count]),
                false => offsets(&data.buffer::<i32>(0)[..count]),
            };
            Values::Variable(data.buffers()[1].clone(), starts)
        };
        let values = match array.data_type() {
            DataType::Boolean => Values::Bits(array.as_boolean().values().clone()),
            DataType::Utf8 | DataType::Binary => variable(false),
            DataType::LargeUtf8 | DataType::LargeBinary => variable(true),
            DataType::Utf8View => Values::Views(array.as_string_view().clone().to_binary_view()),
            DataType::BinaryView => Values::Views(array.as_binary_view().clone()),
            DataType::FixedSizeBinary(width) => fixed(width.as_usize()),
            DataType::Dictionary(..) => match array.as_any_dictionary() {
                empty if empty.values().is_empty() => Values::Null,
                array => Values::Dictionary(child(array.values()), array.normalized_keys()),
            },
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Values::List(child(list.values()), offsets(list.offsets()))
            }
            DataType::LargeList(_) => {
                let list = array.as_list::<i64>();
                Values::List(child(list.values()), offsets(list.offsets()))
            }
            DataType::FixedSizeList(_, length) => {
                let starts = (0..=array.len()).map(|row| row * length.as_usize());
                Values::List(child(array.as_fixed_size_list().values()), starts.collect())
            }
            DataType::Map(..) => {
                Values::List(child(array.as_map().entries()), offsets(array.as_map().offsets()))
            }
            DataType::Struct(_) => Values::Struct(
                array.as_struct().columns().iter().map(|field| Self::new(field)).collect(),
            ),
            other => other.primitive_width().map_or(Values::Null, fixed),
        };
        let scalar = match Shape::of_type(array.data_type()) {
            Some(Shape::Scalar(scalar)) => scalar,
            _ => Scalar::Null,
        };
        Self {
            nulls: array.nulls().filter(|nulls| nulls.null_count() > 0).cloned(),
            values,
            scalar,
        }
    }

    /// The struct field that `path` leads to, with one position for each level of nesting. A row is
    /// null if the field or any enclosing struct is null.
    pub(super) fn nested(field: &ArrowField, array: &dyn Array, path: &[usize]) -> Self {
        let Some((&position, rest)) = path.split_first() else {
            return Self::of_field(field, array);
        };
        let parent = array.as_struct();
        let field = Self::nested(&parent.fields()[position], parent.column(position), rest);
        Self { nulls: NullBuffer::union(array.nulls(), field.nulls.as_ref()), ..field }
    }

    /// As [`Records::field`](skyline_table::Records::field).
    pub fn field(&self, row: usize) -> Field<'_> {
        self.scalar_item(row).map_or(Field::Null, |bytes| self.scalar.field(bytes))
    }

    /// As [`Records::read_numbers`](skyline_table::Records::read_numbers), for floats and signed
    /// integers of 32 or 64 bits. Nulls and all other types give NaN.
    pub fn read_numbers(&self, first: usize, out: &mut [f64]) {
        fn convert<const SIZE: usize>(
            bytes: &[u8],
            out: &mut [f64],
            value: impl Fn([u8; SIZE]) -> f64,
        ) {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &bytes)| *out = value(bytes));
        }
        let Values::Fixed(bytes, width) = &self.values else { return out.fill(f64::NAN) };
        let bytes = &bytes[first * width..];
        match self.scalar {
            Scalar::Float(64) => convert(bytes, out, f64::from_le_bytes),
            Scalar::Float(32) => convert(bytes, out, |it| f32::from_le_bytes(it).into()),
            Scalar::Signed(64) => convert(bytes, out, |it| i64::from_le_bytes(it) as f64),
            Scalar::Signed(32) => convert(bytes, out, |it| i32::from_le_bytes(it).into()),
            _ => return out.fill(f64::NAN),
        }
        if let Some(nulls) = &self.nulls {
            (first..)
                .zip(out)
                .filter(|(row, _)| nulls.is_null(*row))
                .for_each(|(_, out)| *out = f64::NAN);
        }
    }

    #[inline]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    fn scalar_item(&self, row: usize) -> Item<'_> {
        match &self.values {
            _ if self.is_null(row) => None,
            Values::Bits(bits) => Some(if bits.value(row) { &[1] } else { &[0] }),
            Values::Fixed(bytes, width) => Some(&bytes[row * width..][..*width]),
            Values::Variable(bytes, starts) => Some(&bytes[starts[row]..starts[row + 1]]),
            Values::Views(views) => Some(views.value(row)),
            Values::Constant(bytes) => Some(bytes),
            Values::Dictionary(values, keys) => values.scalar_item(keys[row]),
            Values::Null | Values::List(..) | Values::Struct(_) => None,
        }
    }

    pub(super) fn push_item(&self, row: usize, out: &mut Vec<u8>) {
        let mut inner = Vec::new();
        match &self.values {
            _ if self.is_null(row) => return item::push(out, None),
            Values::Dictionary(values, keys) => return values.push_item(keys[row], out),
            Values::List(elements, starts) => {
                (starts[row]..starts[row + 1])
                    .for_each(|element| elements.push_item(element, &mut inner));
            }
            Values::Struct(fields) => {
                fields.iter().for_each(|field| field.push_item(row, &mut inner))
            }
            _ => return item::push(out, self.scalar_item(row)),
        }
        item::push(out, Some(&inner));
    }
}
