//! `hive_core.Move`. Creating an object costs more than finding a move, so the objects are
//! interned: each is created once, and then reused.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::arguments;
use super::kept_objects::{Slot, list_of};
use crate::bitboard::{Narrow, Window};
use crate::error::Result;
use crate::game::Game;
use crate::hex::Hex;
use crate::notation::MoveText;
use crate::piece::Piece;
use crate::position::{Move, OrderedMoves, WindowMove};

/// A piece and its destination, or `Move.PASS`. It is immutable, hashable and picklable.
///
/// A throw is a move of the thrown piece. `Board.uhp` and `Board.parse_uhp` convert to and from text.
#[pyclass(name = "Move", module = "hive_core", frozen)]
#[cfg_attr(not(feature = "abi3"), pyo3(immutable_type))]
pub struct PyMove {
    value: Move,
    to: OnceLock<Py<PyAny>>,
}

/// Moves within half this distance of the origin, along both axes, are interned.
const INTERNED_SPAN: usize = 64;
/// A little more than its cells, so that the pieces' slots for one cell don't share a cache set.
const PIECE_SLOTS: usize = INTERNED_SPAN * INTERNED_SPAN + 24;
/// It starts as zeros, so only the pages in use take memory.
static INTERNED: [Slot<PyMove>; Piece::INDICES * PIECE_SLOTS] =
    [const { Slot::new() }; Piece::INDICES * PIECE_SLOTS];
static PASS: Slot<PyMove> = Slot::new();

/// A cell's index in a piece's table of interned moves, if the whole square of this width from that
/// cell is interned.
#[inline(always)]
fn place(corner: Hex, width: usize) -> Option<usize> {
    let [column, row] =
        [corner.q, corner.r].map(|axis| axis.wrapping_add(INTERNED_SPAN as i32 / 2) as usize);
    (column.max(row) <= INTERNED_SPAN - width).then(|| row * INTERNED_SPAN + column)
}

#[inline(always)]
fn slot(value: Move) -> Option<&'static Slot<PyMove>> {
    let Move::To(piece, to) = value else { return Some(&PASS) };
    place(to, 1).map(|place| &INTERNED[piece.index() * PIECE_SLOTS + place])
}

/// The moves as a list of objects.
pub fn as_list<'py>(py: Python<'py>, listed: &OrderedMoves) -> PyResult<Bound<'py, PyList>> {
    let is_narrow = listed.width == Narrow::WIDTH && listed.moves != [WindowMove::PASS.0];
    let Some(corner) = place(listed.corner, listed.width).filter(|_| is_narrow) else {
        return list_of(py, &listed.moves, |bits| listed.user_move(bits).into_pyobject(py));
    };
    // All moves of this window are interned, and their slots need no coordinates.
    list_of(
        py,
        &listed.moves,
        #[inline(always)]
        move |bits| {
            let (piece, cell) = WindowMove(bits).piece_and_cell::<Narrow>();
            let place = corner
                + cell.index()
                + cell.index() / Narrow::WIDTH * (INTERNED_SPAN - Narrow::WIDTH);
            match INTERNED[piece.index() * PIECE_SLOTS + place].get(py) {
                Some(interned) => Ok(interned),
                None => new_object(py, listed.user_move(bits)),
            }
        },
    )
}

#[cold]
fn new_object(py: Python<'_>, value: Move) -> PyResult<Bound<'_, PyMove>> {
    let object = Bound::new(py, PyMove { value, to: OnceLock::new() })?;
    slot(value).inspect(|slot| slot.fill(&object));
    Ok(object)
}

impl<'py> IntoPyObject<'py> for Move {
    type Target = PyMove;
    type Output = Bound<'py, PyMove>;
    type Error = PyErr;

    #[inline(always)]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match slot(self).and_then(|slot| slot.get(py)) {
            Some(interned) => Ok(interned),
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
