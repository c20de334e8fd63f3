//! Where the static skyline may use more than one thread.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threads {
    One,
    /// Those of the current rayon pool.
    #[cfg(feature = "rayon")]
    Pool,
}

impl Threads {
    pub(crate) fn count(self) -> usize {
        match self {
            Self::One => 1,
            #[cfg(feature = "rayon")]
            Self::Pool => rayon::current_num_threads(),
        }
    }

    pub(crate) fn map<T: Send, U: Send>(
        self,
        items: Vec<T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        match self {
            Self::One => items.into_iter().map(work).collect(),
            #[cfg(feature = "rayon")]
            Self::Pool => {
                use rayon::prelude::*;
                items.into_par_iter().map(work).collect()
            }
        }
    }
}
