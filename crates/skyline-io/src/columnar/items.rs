//! An Arrow array of any type, from which rows are copied as [items](crate::item).

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::DataType;
use skyline_table::{Column, Scalar};

use crate::item;

pub(super) struct Items(Option<NullBuffer>, Values);

enum Values {
    Scalars(Column),
    /// Nested values, and each row's index into them.
    Dictionary(Box<Items>, Vec<usize>),
    /// The elements of all the lists, and the offset of each list followed by the end offset.
    List(Box<Items>, Vec<usize>),
    Struct(Vec<Items>),
}

impl Items {
    pub(super) fn of_scalars(column: Column) -> Self {
        Self(None, Values::Scalars(column))
    }

    /// The array's type must have a [`Shape`](crate::shape::Shape).
    pub(super) fn new(array: &dyn Array) -> Self {
        fn list(elements: &dyn Array, offsets: &[impl ArrowNativeType]) -> Values {
            let offsets = offsets.iter().map(|it| it.as_usize()).collect();
            Values::List(Box::new(Items::new(elements)), offsets)
        }
        let values = match array.data_type() {
            kind if let Some(scalar) = Scalar::of_type(kind) => {
                Values::Scalars(Column::of_arrow(array, scalar))
            }
            DataType::Dictionary(..)
                if let array = array.as_any_dictionary()
                    && !array.values().is_empty() =>
            {
                Values::Dictionary(Box::new(Self::new(array.values())), array.normalized_keys())
            }
            DataType::List(_) => {
                list(array.as_list::<i32>().values(), array.as_list::<i32>().offsets())
            }
            DataType::LargeList(_) => {
                list(array.as_list::<i64>().values(), array.as_list::<i64>().offsets())
            }
            DataType::FixedSizeList(_, length) => {
                let starts =
                    Vec::from_iter((0..=array.len() as u64).map(|row| row * *length as u64));
                list(array.as_fixed_size_list().values(), &starts)
            }
            DataType::Map(..) => list(array.as_map().entries(), array.as_map().offsets()),
            DataType::Struct(_) => {
                Values::Struct(array.as_struct().columns().iter().map(|it| Self::new(it)).collect())
            }
            _ => Values::Scalars(Column::of_nulls()),
        };
        Self(array.nulls().cloned(), values)
    }

    pub(super) fn push_item(&self, row: usize, out: &mut Vec<u8>) {
        let mut inner = Vec::new();
        match &self.1 {
            Values::Scalars(column) => return item::push(out, column.item(row)),
            _ if self.0.as_ref().is_some_and(|nulls| nulls.is_null(row)) => {
                return item::push(out, None);
            }
            Values::Dictionary(values, keys) => return values.push_item(keys[row], out),
            Values::List(elements, starts) => {
                (starts[row]..starts[row + 1]).for_each(|it| elements.push_item(it, &mut inner))
            }
            Values::Struct(fields) => fields.iter().for_each(|it| it.push_item(row, &mut inner)),
        }
        item::push(out, Some(&inner));
    }
}
