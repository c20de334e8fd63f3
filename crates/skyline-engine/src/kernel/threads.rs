//! Whether work may go to more than one thread.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threads {
    One,
    /// The threads of the current rayon pool.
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

    /// `self` if the work is large enough to share, and otherwise `One`.
    pub(crate) fn only_if(self, is_large: bool) -> Self {
        if is_large && self.count() > 1 { self } else { Self::One }
    }

    /// Runs `work` inside the pool, so that work which forks several times waits for a thread only
    /// once.
    pub(crate) fn enter<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::One => work(),
            #[cfg(feature = "rayon")]
            Self::Pool => rayon::scope(|_| work()),
        }
    }

    pub(crate) fn both<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self {
            Self::One => (first(), second()),
            #[cfg(feature = "rayon")]
            Self::Pool => rayon::join(first, second),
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
