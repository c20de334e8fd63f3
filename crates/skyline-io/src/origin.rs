//! Turns whatever goes wrong inside a format's library into an error that names the file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use arrow_schema::ArrowError;
use skyline_table::BoxError;

use crate::error::Error;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the process's panic hook from printing the panics that this crate turns into errors. The
/// Parquet and Arrow libraries panic on some damaged files.
pub fn silence_caught_panics() {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_CATCHING.get() {
            hook(panic);
        }
    }));
}

/// A file's name and format.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) name: String,
    pub(crate) format: &'static str,
}

impl Origin {
    pub(crate) fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { name: self.name.clone(), format: self.format, cause: cause.to_string() }
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce() -> Result<T, BoxError>) -> Result<T, Error> {
        let was_catching = IS_CATCHING.replace(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(read));
        IS_CATCHING.set(was_catching);
        let outcome = outcome.map_err(|_| self.damaged("its parts do not fit together"))?;
        outcome.map_err(|error| match error.downcast::<ArrowError>().map(|error| *error) {
            Ok(ArrowError::IoError(_, cause)) if cause.kind() == std::io::ErrorKind::Other => {
                Error::reading(&self.name, cause)
            }
            Ok(error) => self.damaged(error),
            Err(error) => self.damaged(error),
        })
    }
}
