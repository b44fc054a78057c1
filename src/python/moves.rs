//! `hive_core.Move`. Making an object costs more than finding a move, so each is made only once.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arguments;
use crate::error::Result;
use crate::game::Game;
use crate::notation::MoveText;
use crate::piece::Piece;
use crate::rules::Move;

/// A piece and its destination, or `Move.PASS`. It is immutable, hashable and picklable.
///
/// A throw is a move of the thrown piece. `Board.uhp` and `Board.parse_uhp` convert to and from text.
#[pyclass(name = "Move", module = "hive_core", frozen, immutable_type)]
pub struct PyMove {
    value: Move,
    to: OnceLock<Py<PyAny>>,
}

/// Moves within half this distance of the origin, along both axes, are interned.
const INTERNED_SPAN: usize = 64;
type Slot = OnceLock<Py<PyMove>>;
static INTERNED: [OnceLock<Box<[Slot]>>; Piece::INDICES] =
    [const { OnceLock::new() }; Piece::INDICES];
static PASS: Slot = OnceLock::new();

#[inline(always)]
fn slot(value: Move) -> Option<&'static Slot> {
    let Move::To(piece, to) = value else { return Some(&PASS) };
    let [column, row] =
        [to.q, to.r].map(|axis| axis.wrapping_add(INTERNED_SPAN as i32 / 2) as usize);
    if column >= INTERNED_SPAN || row >= INTERNED_SPAN {
        return None;
    }
    let empty = || (0..INTERNED_SPAN * INTERNED_SPAN).map(|_| Slot::new()).collect();
    INTERNED[piece.index()].get_or_init(empty).get(row * INTERNED_SPAN + column)
}

#[cold]
fn new_object(py: Python<'_>, value: Move) -> PyResult<Bound<'_, PyMove>> {
    let object = Bound::new(py, PyMove { value, to: OnceLock::new() })?;
    Ok(match slot(value) {
        Some(slot) => slot.get_or_init(|| object.unbind()).bind(py).clone(),
        None => object,
    })
}

impl<'py> IntoPyObject<'py> for Move {
    type Target = PyMove;
    type Output = Bound<'py, PyMove>;
    type Error = PyErr;

    #[inline(always)]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match slot(self).and_then(Slot::get) {
            Some(interned) => Ok(interned.bind(py).clone()),
            None => new_object(py, self),
        }
    }
}

#[pymethods]
impl PyMove {
    #[new]
    fn new(piece: &Bound<'_, PyAny>, to: &Bound<'_, PyAny>) -> PyResult<Py<Self>> {
        let value = Move::To(arguments::piece(piece)?, arguments::cell(to)?);
        Ok(value.into_pyobject(piece.py())?.unbind())
    }

    /// The move of a side that has no other.
    #[classattr]
    #[pyo3(name = "PASS")]
    fn pass() -> Move {
        Move::Pass
    }

    /// The piece that is placed, moved or thrown; None for the pass.
    #[getter]
    fn piece(&self) -> Option<Piece> {
        if let Move::To(piece, _) = self.value { Some(piece) } else { None }
    }

    /// Its destination; None for the pass.
    #[getter]
    fn to(&self, py: Python<'_>) -> PyResult<Option<&Py<PyAny>>> {
        let Move::To(_, to) = self.value else { return Ok(None) };
        if self.to.get().is_none() {
            _ = self.to.set(to.into_py_any(py)?);
        }
        Ok(self.to.get())
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> bool {
        self.value == other.get().value
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.value)
    }

    fn __repr__(&self) -> String {
        match self.value {
            Move::Pass => "Move.PASS".into(),
            Move::To(piece, to) => format!("Move('{piece}', ({}, {}))", to.q, to.r),
        }
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let class = py.get_type::<Self>();
        match self.value {
            Move::Pass => {
                (py.import("builtins")?.getattr("getattr")?, (class, "PASS")).into_py_any(py)
            }
            Move::To(piece, to) => (class, (piece.to_string(), (to.q, to.r))).into_py_any(py),
        }
    }
}

/// An argument that is a `Move` or UHP text.
#[derive(Clone, Copy)]
pub enum GivenMove {
    Value(Move),
    Text(MoveText),
}

impl GivenMove {
    #[inline]
    pub fn read(argument: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(object) = argument.cast_exact::<PyMove>() {
            Ok(Self::Value(object.get().value))
        } else if let Ok(text) = argument.cast::<PyString>() {
            Ok(Self::Text(MoveText::read(&text.to_string_lossy())?))
        } else {
            Err(arguments::wrong_type("a move", "a Move or a str", argument))
        }
    }

    /// The legal move that is meant.
    #[inline]
    pub fn checked(self, game: &Game) -> Result<Move> {
        game.checked(self.resolve(game)?)
    }

    #[inline]
    pub fn resolve(self, game: &Game) -> Result<Move> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Text(text) => text.resolve(game),
        }
    }
}
