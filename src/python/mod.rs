//! The module `hive_core._native`. It only converts: there are no rules here.

mod arguments;
mod arrays;
mod board;
mod book;
#[allow(unsafe_code)]
mod c_functions;
mod claims;
mod encoding;
mod engine;
mod env;
mod errors;
mod evaluation;
mod jit;
#[allow(unsafe_code)]
mod kept_objects;
mod mcts;
mod moves;
mod network;
mod pickle;
mod renumbering;
mod search;
mod training;
mod uhp;
mod values;

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;

use crate::bitboard::BackendKind;

/// The code path in use: `"avx512"`, `"avx2"`, `"neon"` or `"portable"`.
///
/// The variable `HIVE_CORE_BACKEND` picks one; it is read once, on import.
#[pyfunction]
fn backend() -> &'static str {
    BackendKind::active().name()
}

/// The cores that this process may use, which in a container is often fewer than it sees.
#[pyfunction]
fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

/// Python aligns an object only as `malloc` does, so a class must box whatever holds vectors.
fn add_class<T: pyo3::PyClass>(module: &Bound<'_, PyModule>) -> PyResult<()> {
    const { assert!(align_of::<T>() <= 2 * size_of::<usize>(), "box the class's aligned fields") };
    module.add_class::<T>()
}

// Nothing here relies on the GIL. Statics are written once, through `OnceLock`. A `Board` and an
// `Engine` have a mutex, a `jit.Board` is claimed by one thread at a time, and PyO3 checks each
// borrow of the other classes.
#[pymodule(gil_used = false)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    BackendKind::from_environment().map_err(|error| PyImportError::new_err(error.to_string()))?;
    BackendKind::active();
    values::load(module.py())?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(backend, module)?)?;
    add_class::<moves::PyMove>(module)?;
    add_class::<board::Board>(module)?;
    module.add("JitBoard", module.py().get_type::<jit::JitBoard>())?;
    add_class::<renumbering::PyRenumbering>(module)?;
    add_class::<engine::PyEngine>(module)?;
    add_class::<engine::PyLimits>(module)?;
    add_class::<network::PyNetwork>(module)?;
    add_class::<book::PyBook>(module)?;
    module.add_function(wrap_pyfunction!(book::position_rows, module)?)?;
    module.add_function(wrap_pyfunction!(book::write_book, module)?)?;
    add_class::<uhp::PyServer>(module)?;
    module.add("MAX_LINE_BYTES", crate::uhp::MAX_LINE_BYTES)?;
    module.add("SCORE_SCALE", crate::eval::SCORE_SCALE)?;
    module.add_function(wrap_pyfunction!(usable_cores, module)?)?;
    module.add_function(wrap_pyfunction!(network::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(search::winning_lines, module)?)?;
    module.add_function(wrap_pyfunction!(search::solve, module)?)?;
    module.add_function(wrap_pyfunction!(search::playouts, module)?)?;
    training::register(module)?;
    module.add("WIN_SCORE", crate::search::score::WIN)?;
    encoding::register(module)?;
    add_class::<env::Episodes>(module)?;
    add_class::<env::Opponents>(module)?;
    add_class::<mcts::Forest>(module)?;
    Ok(())
}
