//! The `network` argument, and `hive_core.evaluate`.

use std::sync::Arc;

use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments;
use super::board::Board;
use crate::error::Result;
use crate::eval::{MAX_FILE_BYTES, Network};
use crate::memory;
use crate::search::score;

/// A network that has been read, for engines to share.
#[pyclass(name = "Network", module = "hive_core._native", frozen)]
pub struct PyNetwork(pub Arc<Network>);

#[pymethods]
impl PyNetwork {
    #[new]
    fn new(path: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        load(path).map(Self)
    }

    #[getter]
    fn checksum(&self) -> u32 {
        self.0.checksum
    }
}

/// The network in the file at a path, or the built-in one for None.
pub fn load(path: Option<&Bound<'_, PyAny>>) -> PyResult<Arc<Network>> {
    match path {
        Some(path) => read(path, Network::from_bytes).map(Arc::new),
        None => Ok(Network::embedded().clone()),
    }
}

pub fn read<T>(path: &Bound<'_, PyAny>, parse: fn(&[u8]) -> Result<T>) -> PyResult<T> {
    read_as("network", MAX_FILE_BYTES, path, parse)
}

/// Parses the first `most_bytes` of a file. `kind` is the argument's name, for errors.
pub fn read_as<T>(
    kind: &str,
    most_bytes: usize,
    path: &Bound<'_, PyAny>,
    parse: fn(&[u8]) -> Result<T>,
) -> PyResult<T> {
    let py = path.py();
    let name = py.import("os")?.call_method1("fsdecode", (path,));
    let name = name.map_err(|_| arguments::wrong_type(kind, "a path", path))?;
    // Python opens it, so that a failure is the usual OSError, with the file's name.
    let file = py.import("io")?.call_method1("open", (&name, "rb"))?;
    let bytes = file.call_method1("read", (most_bytes,));
    file.call_method0("close")?;
    let context = format!("can't use {} as a {kind}: ", name.repr()?);
    Ok(parse(bytes?.cast::<PyBytes>()?.as_bytes()).map_err(|error| error.within(context))?)
}

/// The boards of a list, or of any other iterable.
pub fn each_board<'py>(
    boards: &Bound<'py, PyAny>,
    wanted: &str,
    mut visit: impl FnMut(&Bound<'py, Board>) -> PyResult<()>,
) -> PyResult<()> {
    let items = boards.try_iter().map_err(|_| arguments::wrong_type("boards", wanted, boards))?;
    for (index, item) in items.enumerate() {
        let item = item?;
        let wrong = |_| arguments::wrong_type(&format!("boards[{index}]"), "a Board", &item);
        visit(item.cast::<Board>().map_err(wrong)?)?;
        if index % 4096 == 0 {
            boards.py().check_signals()?;
        }
    }
    Ok(())
}

/// The engine's score for the side to move, with no search; an array of them for a list of boards.
///
/// It is on the scale of `SearchResult.score`, from -10,000 to 10,000. A finished game gives its
/// result: 30,000, 0 or -30,000. `network` is the path of a network file, which each call reads.
///
/// >>> from hive_core import Board, evaluate
/// >>> evaluate([Board(), Board("Base")]).shape
/// (2,)
#[pyfunction]
#[pyo3(signature = (board, *, network = None))]
pub fn evaluate(
    board: &Bound<'_, PyAny>,
    network: Option<&Bound<'_, PyAny>>,
) -> PyResult<Py<PyAny>> {
    // The built-in network is borrowed, so that threads don't contend for its count of references.
    let given = network.map(|path| read(path, Network::from_bytes)).transpose()?;
    let (py, network) = (board.py(), given.as_ref().unwrap_or_else(|| Network::embedded()));
    let score = |board: &Bound<'_, Board>| {
        let game = board.get().game();
        score::at_a_glance(network, game.position(), game.outcome())
    };
    if let Ok(board) = board.cast::<Board>() {
        return score(board).into_py_any(py);
    }
    let mut scores = Vec::new();
    each_board(board, "a Board or a list of them", |board| {
        memory::reserve(&mut scores, 1)?;
        scores.push(score(board));
        Ok(())
    })?;
    scores.into_pyarray(py).into_py_any(py)
}
