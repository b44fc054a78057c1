//! The core's values as the Python classes of `hive_core._values`.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::hex::Hex;
use crate::piece::{Color, Piece};
use crate::position::Outcome;

struct Classes {
    module: Py<PyModule>,
    colors: Vec<Py<PyAny>>,
    pieces: Vec<Py<PyAny>>,
    hex: Py<PyAny>,
    outcome: Py<PyAny>,
    /// `tuple.__new__`, which makes a named tuple without running Python code.
    new_tuple: Py<PyAny>,
}

static CLASSES: PyOnceLock<Classes> = PyOnceLock::new();

pub fn load(py: Python<'_>) -> PyResult<()> {
    let module = py.import("hive_core._values")?;
    let members = |name| -> PyResult<Vec<_>> {
        module.getattr(name)?.try_iter()?.map(|member| Ok(member?.unbind())).collect()
    };
    let classes = Classes {
        module: module.clone().unbind(),
        colors: members("Color")?,
        pieces: members("Piece")?,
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
        let classes = classes(py);
        classes.new_tuple.bind(py).call1((&classes.hex, (self.q, self.r)))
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
