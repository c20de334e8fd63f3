//! Usage errors: those that the command line causes.

use skyline_flags::Failure;

pub(crate) fn usage(message: impl ToString) -> anyhow::Error {
    Failure::Usage(message.to_string()).into()
}
