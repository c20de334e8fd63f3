//! The ways in which a run ends early.

use std::io;

use skyline_io::Error;
use skyline_table::Error as TableError;

use crate::wording;

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The flags are wrong, or do not fit the file's header.
    #[error("{0}")]
    Usage(String),
    /// The input is wrong, or could not be read or written.
    #[error("{0}")]
    Data(String),
    /// Whoever reads the output has had enough, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
    /// A comparison was to be checked, and has lost a row. Its summary has said so.
    #[error("a row was lost")]
    Lost,
    /// A signal asked for an orderly end. A read may fail with this as its cause.
    #[error("stopped by a signal")]
    Stopped,
}

impl Failure {
    /// The status that the process exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::OutputClosed | Self::Stopped => 0,
            Self::Data(_) => 1,
            Self::Usage(_) => 2,
            Self::Lost => 3,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Write(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Self::OutputClosed,
            Error::Read { cause, .. } if cause.get_ref().is_some_and(|it| it.is::<Self>()) => {
                Self::Stopped
            }
            _ if is_usage(&error) => Self::Usage(wording::of_error(&error)),
            _ => Self::Data(wording::of_error(&error)),
        }
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        Error::Table(error).into()
    }
}

fn is_usage(error: &Error) -> bool {
    match error {
        Error::InFile { cause, .. } => is_usage(cause),
        Error::Table(
            TableError::TwoColumns { .. }
            | TableError::Field(_)
            | TableError::Doubtful(_)
            | TableError::Records(_)
            | TableError::NoSuchRow { .. }
            | TableError::InfiniteVolume { .. }
            | TableError::UnlikeSides { .. }
            | TableError::Select(_),
        ) => false,
        Error::Table(_)
        | Error::StandardInputTwice
        | Error::SeveralSheets { .. }
        | Error::NoSuchSheet { .. }
        | Error::CommaInJson
        | Error::UnusableType { .. }
        | Error::Overwrite { .. }
        | Error::ColumnOfOutput { .. }
        | Error::ColumnTwice { .. }
        | Error::MisleadingName { .. }
        | Error::BinaryOnTerminal
        | Error::Unfollowable { .. }
        | Error::NotReplaceable { .. }
        | Error::CheckpointOfRuns
        | Error::CheckpointOfSeveral => true,
        _ => false,
    }
}
