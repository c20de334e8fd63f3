//! The types of an archive's values.

use std::fmt::Debug;

/// A type of value that an [`Archive`](crate::Archive) compares exactly: any primitive integer or float.
pub trait Objective: Copy + Debug + PartialOrd + sealed::Number {}

pub(super) mod sealed {
    pub trait Number {
        /// A map that reverses the order, and is its own inverse.
        fn reversed(self) -> Self;
        fn rounded(self) -> f64;
    }
}

macro_rules! objectives {
    ($reverse:tt $($number:ty)*) => {$(
        impl Objective for $number {}

        impl sealed::Number for $number {
            #[inline]
            fn reversed(self) -> Self {
                $reverse self
            }

            #[inline]
            fn rounded(self) -> f64 {
                self as f64
            }
        }
    )*};
}

objectives!(- f32 f64);
objectives!(! i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
