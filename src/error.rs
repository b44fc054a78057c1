//! The errors that bad input causes. Each variant is one exception class in Python.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A value outside its range.
    Invalid(String),
    /// Text that can't be read.
    Notation(String),
    /// A move that the rules forbid. `context` says where in a game string it stands.
    IllegalMove { context: String, reason: String },
    /// Memory that the system refused.
    Memory(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn illegal(reason: impl Into<String>) -> Self {
        Self::IllegalMove { context: String::new(), reason: reason.into() }
    }

    /// The same error, with `context` before its message.
    pub fn within(self, context: String) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(context + &cause),
            Self::Notation(cause) => Self::Notation(context + &cause),
            Self::Memory(cause) => Self::Memory(context + &cause),
            Self::IllegalMove { reason, .. } => Self::IllegalMove { context, reason },
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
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
