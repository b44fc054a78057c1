//! The core's errors as exceptions, and Ctrl-C as an interrupt.

use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyMemoryError;
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::error::{Cause, Error, Result};
use crate::parallel::Interrupt;

import_exception!(hive_core._errors, HiveError);
import_exception!(hive_core._errors, NotationError);
import_exception!(hive_core._errors, IllegalMoveError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        if let Error::Caller(Cause(cause)) = &error
            && let Some(raised) = cause.downcast_ref::<PyErr>()
        {
            return Python::attach(|py| raised.clone_ref(py));
        }
        let message = error.to_string();
        match error {
            Error::Invalid(_) | Error::Caller(_) => HiveError::new_err(message),
            Error::Notation(_) => NotationError::new_err(message),
            Error::IllegalMove { reason, .. } => IllegalMoveError::new_err((message, reason)),
            Error::Memory(_) => PyMemoryError::new_err(message),
        }
    }
}

/// Runs Python code for the core, which passes its exception on to the caller.
pub fn in_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
    // Attaching fails while the interpreter shuts down, and then nobody waits for the result.
    let result =
        Python::try_attach(work).ok_or_else(|| Error::Invalid("Python is exiting".into()))?;
    result.map_err(|raised| Error::Caller(Cause(Arc::new(raised))))
}

/// Runs a long job without the GIL. An exception from a signal handler ends it, and is raised.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Interrupt) -> T + Send,
) -> PyResult<T> {
    let raised = OnceLock::new();
    let check = || in_python(|py| py.check_signals()).map_err(|error| raised.set(error)).is_err();
    let result = py.detach(|| job(&Interrupt::new(&check)));
    raised.into_inner().map_or(Ok(result), |error| Err(error.into()))
}
