//! Chooses among rows, once the skyline (Pareto front) alone is not answer enough.
//!
//! | Question | Answer |
//! |---|---|
//! | Which ten rows should I look at, or which one pick? | [`top()`] |
//! | Which row is best by my priorities, or by my weights? | [`by_priority`], [`by_weights`] |
//! | What if some rows break constraints? | [`Constrained`] |
//! | Has the front got worse, and where? | [`compare()`] |
//! | What is left if small differences do not count? | [`Boxes`] |
//! | Which rows of a rank have the fewest close neighbours? | [`crowding`] |
//! | Which of two fronts is better, and which rows make it so? | [`hypervolume()`], [`contributions`], [`estimate_hypervolume`] |
//! | Which ten rows keep most of the hypervolume? | [`subset`] |
//! | How did the hypervolume grow, row by row? | [`running_hypervolume`], [`RunningVolume`] |
//! | How far is a front from the true one? | [`igd`], [`igd_plus`], [`epsilon`] |
//!
//! Each of these takes a [`Dataset`], which also gives the skyline and the ranks. Answers name rows
//! by position.
//!
//! ```
//! use skyline_select::{Column::{Max, Min}, Dataset, hypervolume, top};
//!
//! let models = [(10, 0.5), (20, 0.875), (90, 1.0), (30, 0.75)]; // latency, accuracy
//! let models = Dataset::new([Min, Max], models)?;
//! assert_eq!(top(&models, 1), [(1, 1)]); // position, rank
//! assert_eq!(hypervolume(&models, &[100.0, 0.0])?, 76.25);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod box_tree;
mod boxes;
mod compare;
mod constrained;
mod crowding;
mod distances;
mod error;
mod hypervolume;
mod priority;
mod scale;
mod spread;
mod tolerance;
mod top;
mod weights;

pub use boxes::Boxes;
pub use compare::{Status, compare, compare_skylines};
pub use constrained::Constrained;
pub use crowding::crowding;
pub use distances::{epsilon, igd, igd_plus};
pub use error::Error;
pub use hypervolume::{
    RunningVolume, contributions, default_reference, estimate_hypervolume, hypervolume,
    running_hypervolume, subset,
};
pub use priority::{Narrowed, by_priority};
#[doc(no_inline)]
pub use skyline_engine::{Column, Dataset, Depth, violation};
pub use tolerance::Tolerance;
pub use top::top;
pub use weights::by_weights;
