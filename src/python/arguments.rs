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

/// Any Python integer. One that doesn't fit 64 bits is out of every range.
#[derive(Clone, Copy)]
pub struct Integer(Option<i64>);

impl Integer {
    pub const fn new(value: i64) -> Self {
        Self(Some(value))
    }

    pub fn within(self, name: &str, range: RangeInclusive<i64>) -> PyResult<i64> {
        let value = self.0.filter(|value| range.contains(value));
        Ok(value.ok_or_else(|| {
            let given = self.0.map_or(String::new(), |value| format!(", not {value}"));
            let (least, most) = (range.start(), range.end());
            Error::Invalid(format!("{name} must be from {least} to {most}{given}"))
        })?)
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
        match value.extract() {
            Ok(fits) => Ok(Self(Some(fits))),
            Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => Ok(Self(None)),
            Err(error) => Err(error),
        }
    }
}
