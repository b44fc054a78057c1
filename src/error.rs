//! The errors that bad input causes. Each variant is one exception class in Python.

use std::fmt;
use std::sync::Arc;

/// Why a call was refused. It displays as a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A value outside its range.
    Invalid(String),
    /// Text that can't be read.
    Notation(String),
    /// A move that the rules forbid.
    IllegalMove {
        /// Where in a game string it stands, if it is in one.
        context: String,
        /// The rule that it breaks.
        reason: String,
    },
    /// Memory that the system refused.
    Memory(String),
    /// An error of one of the caller's own functions.
    Caller(Cause),
}

/// Any error, as [`Error::Caller`] carries it. It is equal only to its clones.
#[derive(Clone, Debug)]
pub struct Cause(pub Arc<dyn std::error::Error + Send + Sync>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Cause {}

/// A value, or an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn illegal(reason: impl Into<String>) -> Self {
        Self::IllegalMove { context: String::new(), reason: reason.into() }
    }

    /// The same error, with `context` before its message.
    pub(crate) fn within(self, context: String) -> Self {
        match self {
            Self::IllegalMove { reason, .. } => Self::IllegalMove { context, reason },
            other => other.reworded(|cause| format!("{context}{cause}")),
        }
    }

    /// The same error, with its text changed.
    pub(crate) fn reworded(self, reword: impl Fn(&str) -> String) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(reword(&cause)),
            Self::Notation(cause) => Self::Notation(reword(&cause)),
            Self::Memory(cause) => Self::Memory(reword(&cause)),
            Self::IllegalMove { context, reason } => {
                Self::IllegalMove { context: reword(&context), reason: reword(&reason) }
            }
            Self::Caller(_) => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // `memory::refused` gives no cause, so its message is at most some context.
            Self::Memory(context) if context.is_empty() || context.ends_with(' ') => {
                write!(f, "{context}out of memory")
            }
            Self::Caller(Cause(cause)) => cause.fmt(f),
            Self::Invalid(cause) | Self::Notation(cause) | Self::Memory(cause) => {
                f.write_str(cause)
            }
            Self::IllegalMove { context, reason } => write!(f, "{context}{reason}"),
        }
    }
}

impl std::error::Error for Error {}

/// Input as an error message shows it: in quotes, short, and with invisible characters escaped.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let mut shown = String::from("'");
    for (count, character) in text.chars().enumerate() {
        if count == MAX_CHARACTERS {
            shown.push_str("...");
            break;
        } else if character.is_ascii_graphic() {
            shown.push(character);
        } else {
            shown.extend(character.escape_debug());
        }
    }
    shown + "'"
}
