//! The core's values as the Python classes of `hive_core._values`.

use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};

use super::kept_objects::immortal;
use crate::hex::Hex;
use crate::piece::{Color, Piece};
use crate::position::{Layout, Outcome};

struct Classes {
    module: Py<PyModule>,
    colors: Vec<Py<PyAny>>,
    pieces: Vec<Py<PyAny>>,
    /// Each piece as a stack of one.
    lone_stacks: Vec<Py<PyTuple>>,
    hex: Py<PyAny>,
    outcome: Py<PyAny>,
    /// `tuple.__new__`, which makes a named tuple without running Python code.
    new_tuple: Py<PyAny>,
}

static CLASSES: PyOnceLock<Classes> = PyOnceLock::new();

/// Runs during the first import of `hive_core`, so no other thread has seen these values yet.
pub fn load(py: Python<'_>) -> PyResult<()> {
    if CLASSES.get(py).is_some() {
        return Ok(());
    }
    let module = py.import("hive_core._values")?;
    let members = |name| -> PyResult<Vec<_>> {
        module.getattr(name)?.try_iter()?.map(|member| Ok(immortal(member?).unbind())).collect()
    };
    let pieces = members("Piece")?;
    let lone_stacks = pieces.iter().map(|piece| Ok(immortal(PyTuple::new(py, [piece])?).unbind()));
    let classes = Classes {
        module: module.clone().unbind(),
        colors: members("Color")?,
        lone_stacks: lone_stacks.collect::<PyResult<_>>()?,
        pieces,
        hex: module.getattr("Hex")?.unbind(),
        outcome: module.getattr("Outcome")?.unbind(),
        new_tuple: py.get_type::<PyTuple>().getattr("__new__")?.unbind(),
    };
    CLASSES.get_or_init(py, || classes);
    Ok(())
}

/// One of the classes that searches return.
pub fn result_class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    classes(py).module.bind(py).getattr(name)
}

fn classes(py: Python<'_>) -> &Classes {
    CLASSES.get(py).expect("the module has been initialised")
}

impl<'py> IntoPyObject<'py> for Color {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(classes(py).colors[self as usize].bind(py).clone())
    }
}

impl<'py> IntoPyObject<'py> for Piece {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(classes(py).pieces[self.ordinal()].bind(py).clone())
    }
}

impl<'py> IntoPyObject<'py> for Hex {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        // Making a cell costs more than finding a move, so those near the origin are made once.
        const SPAN: usize = 64;
        static INTERNED: OnceLock<Vec<OnceLock<Py<PyAny>>>> = OnceLock::new();
        let slots = INTERNED.get_or_init(|| (0..SPAN * SPAN).map(|_| OnceLock::new()).collect());
        let [column, row] =
            [self.q, self.r].map(|axis| axis.wrapping_add(SPAN as i32 / 2) as usize);
        let slot = (column.max(row) < SPAN).then(|| &slots[row * SPAN + column]);
        if let Some(interned) = slot.and_then(OnceLock::get) {
            return Ok(interned.bind(py).clone());
        }
        let classes = classes(py);
        let cell = classes.new_tuple.bind(py).call1((&classes.hex, (self.q, self.r)))?;
        Ok(match slot {
            Some(slot) => slot.get_or_init(|| immortal(cell).unbind()).bind(py).clone(),
            None => cell,
        })
    }
}

/// The stack on each occupied cell, from the bottom up.
impl<'py> IntoPyObject<'py> for &Layout {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let (stacks, lone_stacks) = (PyDict::new(py), &classes(py).lone_stacks);
        for piece in self.placed().into_iter().filter(|&piece| self.level(piece) == 0) {
            let hex = self.cell(piece);
            if self.tops().contains(piece) {
                stacks.set_item(hex, &lone_stacks[piece.ordinal()])?;
            } else {
                stacks.set_item(hex, PyTuple::new(py, self.stack_at(hex))?)?;
            }
        }
        Ok(stacks)
    }
}

impl<'py> IntoPyObject<'py> for Outcome {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let reason = match self {
            Self::Won(_) => "surrounded",
            Self::BothSurrounded => "both_surrounded",
            Self::Repetition => "repetition",
        };
        let classes = classes(py);
        classes.new_tuple.bind(py).call1((&classes.outcome, (self.winner(), reason)))
    }
}
