//! Python arguments as the core's values, with errors that name the cause.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyMapping, PyString, PyTuple};

use crate::engine::MAX_THREADS;
use crate::error::Error;
use crate::hex::Hex;
use crate::notation::{read_color, read_piece};
use crate::piece::{Color, Piece};
use crate::position::Layout;

const MAX_COORDINATE: i64 = 1 << 30;
/// A playout or an environment remembers each position of a game, so its length has a limit.
pub const MAX_GAME_PLIES: usize = 10_000_000;

pub fn wrong_type(name: &str, wanted: &str, value: &Bound<'_, PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(actual) => PyTypeError::new_err(format!("{name} must be {wanted}, not {actual}")),
        Err(error) => error,
    }
}

/// A string argument. A lone surrogate becomes a replacement character, which no notation accepts.
pub fn text<'a>(name: &str, value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    let string = value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?;
    Ok(string.to_string_lossy())
}

pub fn piece(value: &Bound<'_, PyAny>) -> PyResult<Piece> {
    Ok(read_piece(&text("piece", value)?)?)
}

pub fn color(value: &Bound<'_, PyAny>) -> PyResult<Color> {
    Ok(read_color(&text("color", value)?)?)
}

fn coordinates(value: &Bound<'_, PyAny>) -> PyResult<[Integer; 2]> {
    if let Ok(tuple) = value.cast::<PyTuple>()
        && tuple.len() == 2
    {
        return Ok([
            tuple.get_borrowed_item(0)?.extract()?,
            tuple.get_borrowed_item(1)?.extract()?,
        ]);
    }
    if !value.is_instance_of::<PyList>() || value.len()? != 2 {
        return Err(PyTypeError::new_err("a cell must be a pair of integers (q, r)"));
    }
    Ok([value.get_item(0)?.extract()?, value.get_item(1)?.extract()?])
}

pub fn cell(value: &Bound<'_, PyAny>) -> PyResult<Hex> {
    let [q, r] = coordinates(value)?
        .map(|axis| axis.within("a coordinate", -MAX_COORDINATE..=MAX_COORDINATE));
    Ok(Hex::new(q? as i32, r? as i32))
}

/// A mapping from cells to stacks. A stack is a tuple or list from the bottom up, or one piece.
pub fn layout(stacks: &Bound<'_, PyAny>) -> PyResult<Layout> {
    let mut layout = Layout::default();
    let mut add = |cell: Bound<'_, PyAny>, stack: Bound<'_, PyAny>| -> PyResult<()> {
        let [q, r] = coordinates(&cell)?;
        let mut put =
            |name: &Bound<'_, PyAny>| Ok(layout.add(piece(name)?, Hex::clamped(q.0, r.0))?);
        if let Ok(tuple) = stack.cast::<PyTuple>() {
            tuple.iter_borrowed().try_for_each(|name| put(&name))
        } else if let Ok(list) = stack.cast::<PyList>() {
            list.iter().try_for_each(|name| put(&name))
        } else if stack.is_instance_of::<PyString>() {
            put(&stack)
        } else {
            Err(wrong_type("a stack", "a tuple or list of pieces", &stack))
        }
    };
    if let Ok(dict) = stacks.cast_exact::<PyDict>() {
        // Reading a coordinate can run Python code, which must not change what is being iterated.
        dict.copy()?.iter().try_for_each(|(cell, stack)| add(cell, stack))?;
    } else {
        let mapping = stacks.cast::<PyMapping>();
        let mapping = mapping.map_err(|_| wrong_type("stacks", "a mapping of cells", stacks))?;
        for item in mapping.items()? {
            add(item.get_item(0)?, item.get_item(1)?)?;
        }
    }
    Ok(layout)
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

    pub fn get(self) -> i64 {
        self.0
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
        self.count("threads", 1..=MAX_THREADS)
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
