//! Rows and columns of any primitive numbers, laid end to end as `f64`.

use crate::{Error, Relation};

/// The numbers of one row, or of one column: an array, slice or vector of floats, integers or
/// booleans, or a tuple of up to twelve that may differ in type.
///
/// `true` is 1. An integer that `f64` cannot hold exactly is refused.
pub trait Values: sealed::Append {}

impl<V: sealed::Append + ?Sized> Values for V {}

mod sealed {
    pub trait Append {
        /// Stops at an integer that would be rounded, and returns it.
        fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128>;
    }

    pub trait Number: Copy {
        fn exact(self) -> Result<f64, i128>;
    }
}
use sealed::{Append, Number};

macro_rules! numbers {
    (narrow: $($narrow:ty)*; wide: $($wide:ty)*) => {
        $(impl Number for $narrow {
            #[inline]
            fn exact(self) -> Result<f64, i128> {
                Ok(self.into())
            }
        })*
        $(impl Number for $wide {
            #[inline]
            fn exact(self) -> Result<f64, i128> {
                let (float, integer) = (self as f64, self as i128);
                let is_exact = float.abs() < 2f64.powi(53) || float as i128 == integer;
                if is_exact { Ok(float) } else { Err(integer) }
            }
        })*
    };
}
numbers!(narrow: f64 f32 bool i8 i16 i32 u8 u16 u32; wide: i64 u64 isize usize);

impl<N: Number> Number for &N {
    #[inline]
    fn exact(self) -> Result<f64, i128> {
        (*self).exact()
    }
}

impl<N: Number> Append for [N] {
    #[inline]
    fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128> {
        values.reserve(self.len());
        self.iter().try_for_each(|number| number.exact().map(|value| values.push(value)))
    }
}

impl<N: Number, const LEN: usize> Append for [N; LEN] {
    #[inline]
    fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128> {
        self[..].append_to(values)
    }
}

impl<N: Number> Append for Vec<N> {
    #[inline]
    fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128> {
        self[..].append_to(values)
    }
}

impl<V: Append + ?Sized> Append for &V {
    #[inline]
    fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128> {
        (**self).append_to(values)
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Number, $($rest: Number),*> Append for ($first, $($rest),*) {
            #[inline]
            #[expect(non_snake_case, reason = "each field is named after its type")]
            fn append_to(&self, values: &mut Vec<f64>) -> Result<(), i128> {
                let ($first, $($rest),*) = *self;
                values.push($first.exact()?);
                $(values.push($rest.exact()?);)*
                Ok(())
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);

impl Relation {
    /// Lays rows end to end as `f64`, ready for [`keys`](Self::keys), which checks the values.
    ///
    /// # Errors
    /// The relation has no columns or a query value that is not finite; or [`Error::InBatch`] for
    /// the first row that has the wrong width, or an integer that `f64` cannot hold.
    pub fn flatten_rows(&self, rows: impl IntoIterator<Item: Values>) -> Result<Vec<f64>, Error> {
        self.check()?;
        let (mut values, expected) = (Vec::new(), self.width());
        for (index, row) in rows.into_iter().enumerate() {
            let appended = row.append_to(&mut values);
            let found = values.len() - index * expected;
            let error = match appended {
                Ok(()) if found == expected => continue,
                Ok(()) => Error::Width { expected, found },
                Err(value) => Error::InexactInteger { column: found, value: value.to_string() },
            };
            return Err(error.in_batch(index));
        }
        Ok(values)
    }

    /// As [`flatten_rows`](Self::flatten_rows), for a table that is held column by column.
    ///
    /// # Errors
    /// As [`flatten_rows`](Self::flatten_rows); or the columns are too few or too many, or differ
    /// in length.
    pub fn flatten_columns(&self, columns: &[&dyn Values]) -> Result<Vec<f64>, Error> {
        self.check()?;
        let (mut rows, mut values, width) = (Vec::new(), Vec::new(), self.width());
        if columns.len() != width {
            return Err(Error::Width { expected: width, found: columns.len() });
        }
        for (column, numbers) in columns.iter().enumerate() {
            values.clear();
            let appended = numbers.append_to(&mut values);
            appended.map_err(|value| {
                Error::InexactInteger { column, value: value.to_string() }.in_batch(values.len())
            })?;
            if column == 0 {
                rows = vec![0.0; values.len() * width];
            } else if values.len() * width != rows.len() {
                let (expected, found) = (rows.len() / width, values.len());
                return Err(Error::ColumnLength { column, expected, found });
            }
            rows.chunks_exact_mut(width).zip(&values).for_each(|(row, value)| row[column] = *value);
        }
        Ok(rows)
    }
}
