//! The core's errors as exceptions, and Ctrl-C as an interrupt.

use std::sync::OnceLock;

use pyo3::exceptions::PyMemoryError;
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::error::Error;
use crate::parallel::Interrupt;

import_exception!(hive_core._errors, HiveError);
import_exception!(hive_core._errors, NotationError);
import_exception!(hive_core._errors, IllegalMoveError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Invalid(_) => HiveError::new_err(message),
            Error::Notation(_) => NotationError::new_err(message),
            Error::IllegalMove { reason, .. } => IllegalMoveError::new_err((message, reason)),
            // `memory::refused` gives no cause, so its message is at most some context.
            Error::Memory(_) if message.is_empty() || message.ends_with(' ') => {
                PyMemoryError::new_err(message + "out of memory")
            }
            Error::Memory(_) => PyMemoryError::new_err(message),
        }
    }
}

/// Runs a long job without the GIL. An exception from a signal handler ends it, and is raised.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Interrupt) -> T + Send,
) -> PyResult<T> {
    polling(py, |_| Ok(()), job)
}

/// Like `interruptible`, and calls `poll` each time that it checks for signals.
pub fn polling<T: Send>(
    py: Python<'_>,
    poll: impl Fn(Python<'_>) -> PyResult<()> + Sync,
    job: impl FnOnce(&Interrupt) -> T + Send,
) -> PyResult<T> {
    let raised = OnceLock::new();
    let check = || {
        // Attaching fails while the interpreter shuts down, and then nobody waits for the result.
        let outcome = Python::try_attach(|py| py.check_signals().and_then(|()| poll(py)));
        outcome.is_none_or(|checked| checked.is_err_and(|error| raised.set(error).is_ok()))
    };
    let result = py.detach(|| job(&Interrupt::new(&check)));
    raised.into_inner().map_or(Ok(result), Err)
}
