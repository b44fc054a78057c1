//! Python arguments as the core's values, with errors that name the cause.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::error::{Error, quoted};
use crate::hex::Hex;
use crate::notation::read_piece;
use crate::piece::{Color, Piece};

const MAX_COORDINATE: i64 = 1 << 30;
const MAX_THREADS: i64 = 1024;
/// A playout or an environment remembers each position of a game, so its length has a limit.
pub const MAX_GAME_PLIES: usize = 10_000_000;

pub fn wrong_type(name: &str, wanted: &str, value: &Bound<'_, PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(actual) => PyTypeError::new_err(format!("{name} must be {wanted}, not {actual}")),
        Err(error) => error,
    }
}

/// A lone surrogate becomes a replacement character, which no notation holds.
pub fn text<'a>(name: &str, value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    let string = value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?;
    Ok(string.to_string_lossy())
}

pub fn piece(value: &Bound<'_, PyAny>) -> PyResult<Piece> {
    Ok(read_piece(&text("piece", value)?)?)
}

pub fn color(value: &Bound<'_, PyAny>) -> PyResult<Color> {
    match &*text("color", value)? {
        "white" => Ok(Color::White),
        "black" => Ok(Color::Black),
        other => {
            let other = quoted(other);
            Err(Error::Notation(format!("can't read {other} as a color: use 'white' or 'black'")))?
        }
    }
}

pub fn cell(value: &Bound<'_, PyAny>) -> PyResult<Hex> {
    let is_sequence = value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>();
    if !is_sequence || value.len()? != 2 {
        return Err(PyTypeError::new_err("a cell must be a pair of integers (q, r)"));
    }
    let coordinate = |index| -> PyResult<i32> {
        let integer: Integer = value.get_item(index)?.extract()?;
        Ok(integer.within("a coordinate", -MAX_COORDINATE..=MAX_COORDINATE)? as i32)
    };
    Ok(Hex::new(coordinate(0)?, coordinate(1)?))
}

/// A seed from 0 to 2**64 - 1, or for None one from the system.
pub fn seed(py: Python<'_>, value: Option<&Bound<'_, PyAny>>) -> PyResult<u64> {
    let Some(value) = value else {
        return Ok(u64::from_le_bytes(py.import("os")?.call_method1("urandom", (8,))?.extract()?));
    };
    value.extract::<u64>().map_err(|error| {
        if error.is_instance_of::<PyOverflowError>(py) {
            Error::Invalid("seed must be from 0 to 2**64 - 1".into()).into()
        } else {
            wrong_type("seed", "an int or None", value)
        }
    })
}

/// Any Python integer. One that doesn't fit 64 bits is taken as the nearest that does.
#[derive(Clone, Copy)]
pub struct Integer(i64);

impl Integer {
    pub const fn new(value: i64) -> Self {
        Self(value)
    }

    pub fn within(self, name: &str, range: RangeInclusive<i64>) -> PyResult<i64> {
        if range.contains(&self.0) {
            return Ok(self.0);
        }
        let wanted = match range.into_inner() {
            (least, i64::MAX) => format!("{least} or more"),
            (least, most) => format!("from {least} to {most}"),
        };
        let is_exact = self.0 != i64::MIN && self.0 != i64::MAX;
        let given = if is_exact { format!(", not {}", self.0) } else { String::new() };
        Err(Error::Invalid(format!("{name} must be {wanted}{given}")).into())
    }

    pub fn count(self, name: &str, range: RangeInclusive<usize>) -> PyResult<usize> {
        Ok(self.within(name, *range.start() as i64..=*range.end() as i64)? as usize)
    }

    pub fn threads(self) -> PyResult<usize> {
        Ok(self.within("threads", 1..=MAX_THREADS)? as usize)
    }
}

impl FromPyObject<'_, '_> for Integer {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
                Ok(Self(if value.lt(0)? { i64::MIN } else { i64::MAX }))
            }
            extracted => extracted.map(Self),
        }
    }
}
