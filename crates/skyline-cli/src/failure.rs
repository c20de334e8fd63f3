//! The ways in which a run ends early.

use std::io;

/// Why a run ended early.
#[derive(Debug, thiserror::Error)]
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
}

impl Failure {
    /// The status that the process exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Data(_) => 1,
            Self::Usage(_) => 2,
        }
    }

    pub(crate) fn writing(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Data(format!("cannot write the output: {error}")),
        }
    }
}

/// A user's text for a message: quoted, cut short, and with no control character left to act.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
