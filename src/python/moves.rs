//! `hive_core.Move`. Creating an object costs more than finding a move, so the objects are
//! interned: each is created once, and then reused.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::arguments;
use super::c_functions::immortal;
use crate::bitboard::{Narrow, Window};
use crate::error::Result;
use crate::game::Game;
use crate::hex::Hex;
use crate::notation::MoveText;
use crate::piece::Piece;
use crate::position::{Move, MoveTable, WindowFrame};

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
type Slot = OnceLock<Py<PyMove>>;
type Slots = [Slot; INTERNED_SPAN * INTERNED_SPAN];
static INTERNED: [OnceLock<Box<Slots>>; Piece::INDICES] =
    [const { OnceLock::new() }; Piece::INDICES];
static PASS: Slot = OnceLock::new();

/// A cell's index in a piece's table of interned moves, if the whole square of this width from that
/// cell is interned.
#[inline(always)]
fn place(corner: Hex, width: usize) -> Option<usize> {
    let [column, row] =
        [corner.q, corner.r].map(|axis| axis.wrapping_add(INTERNED_SPAN as i32 / 2) as usize);
    (column.max(row) <= INTERNED_SPAN - width).then(|| row * INTERNED_SPAN + column)
}

#[inline(always)]
fn slot(value: Move) -> Option<&'static Slot> {
    let Move::To(piece, to) = value else { return Some(&PASS) };
    let empty = || {
        let slots: Box<[_]> = (0..INTERNED_SPAN * INTERNED_SPAN).map(|_| Slot::new()).collect();
        slots.try_into().expect("the length is right")
    };
    place(to, 1).map(|place| &INTERNED[piece.index()].get_or_init(empty)[place])
}

/// A table's moves as objects, in the public order.
pub fn as_list<'py>(
    py: Python<'py>,
    table: &MoveTable,
    frame: WindowFrame,
) -> PyResult<Bound<'py, PyList>> {
    match interned(table, frame) {
        Some(objects) => PyList::new(py, objects),
        None => PyList::new(py, frame.moves(table)),
    }
}

/// The fast path, which needs no coordinates: a narrow window whose moves are all interned.
#[inline(always)]
fn interned(table: &MoveTable, frame: WindowFrame) -> Option<Vec<&'static Py<PyMove>>> {
    const LAST: usize = (Narrow::WIDTH - 1) * (INTERNED_SPAN + 1);
    let corner = place(frame.corner, frame.width).filter(|_| frame.width == Narrow::WIDTH)?;
    let (mut objects, stand_in) = (Vec::with_capacity(table.move_count()), PASS.get()?);
    let mut is_whole = !table.pieces().is_empty();
    for piece in table.pieces() {
        let slots = &INTERNED[piece.index()].get()?[corner..=corner + LAST];
        objects.extend(table.destinations::<Narrow>(piece).map(|to| {
            let Hex { q, r } = to.offset();
            slots[r as usize * INTERNED_SPAN + q as usize].get().unwrap_or_else(|| {
                is_whole = false;
                stand_in
            })
        }));
    }
    is_whole.then_some(objects)
}

#[cold]
fn new_object(py: Python<'_>, value: Move) -> PyResult<Bound<'_, PyMove>> {
    let object = Bound::new(py, PyMove { value, to: OnceLock::new() })?;
    Ok(match slot(value) {
        Some(slot) => slot.get_or_init(|| immortal(object).unbind()).bind(py).clone(),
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
