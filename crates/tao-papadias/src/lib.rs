//! [`Lazy`] and [`Eager`], from "Maintaining sliding window skylines on data streams" by Tao and
//! Papadias (2006), as Tzanakas, Tiakas and Manolopoulos describe them in "Skyline algorithms on
//! streams of multidimensional data" (2016).
//!
//! Both support count windows, time windows and no window. `D` is the R-tree's dimension: at least
//! 2, and at least the number of columns.
//!
//! ```
//! use tao_papadias::{Column::Min, Eager, SkylineOf, Window};
//!
//! let mut best = SkylineOf::new(Eager::<2>::new(), [Min, Min], Window::Count(1000))?;
//! best.push(&[12.0, 330.0], "UA 15")?;
//! best.push(&[0.0, 325.0], "B6 23")?;
//! assert_eq!(best.members(), [&"B6 23"]);
//! # Ok::<(), tao_papadias::Error>(())
//! ```
//!
//! # Departures from the paper
//!
//! Streams are listed oldest first, and N is the window's length. Each case is a test.
//!
//! | As printed | Fails on | Here |
//! |---|---|---|
//! | Eager's influence time is the last expiry among *skyline* dominators | N=3: 0, 1, 2 | among all stored dominators |
//! | Regions are closed boxes | N=2: 0, 0 | equal rows are outside them |
//! | A purged row's event stays in Eager's list | N=3: 0, 1, 0 | it is cancelled |
//! | Times are distinct | 0 and 1 at one time | a row that would enter at its own expiry is dropped |
//! | Above 2-D, Lazy promotes the skyline of the dominance region | N=3: 0, 0, 1 | only what the remaining skyline does not dominate |
//! | The edges of the 2-D exclusive dominance region are left open | N=3: (0,1), (1,0), (1,1) | it is closed below, open above, and empty while a copy remains |
//!
//! Both algorithms delete rows that an arrival dominates, which is wrong if such a row may outlive
//! the arrival. So they refuse per-row expiry.

mod eager;
mod lazy;

pub use eager::Eager;
pub use lazy::Lazy;
#[doc(no_inline)]
pub use skyline_core::*;
