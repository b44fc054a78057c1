//! The module `hive_core._native`. It only converts: there are no rules here.

mod arguments;
mod arrays;
mod board;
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
mod search;
mod training;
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
    module.add_class::<moves::PyMove>()?;
    module.add_class::<board::Board>()?;
    module.add("JitBoard", module.py().get_type::<jit::JitBoard>())?;
    module.add_class::<engine::Engine>()?;
    module.add_function(wrap_pyfunction!(engine::search_once, module)?)?;
    module.add_function(wrap_pyfunction!(network::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(search::winning_lines, module)?)?;
    module.add_function(wrap_pyfunction!(search::solve, module)?)?;
    module.add_function(wrap_pyfunction!(search::playouts, module)?)?;
    training::register(module)?;
    module.add("WIN_SCORE", crate::search::score::WIN)?;
    encoding::register(module)?;
    module.add_class::<env::Episodes>()?;
    module.add_class::<env::Opponents>()?;
    module.add_class::<mcts::Forest>()?;
    Ok(())
}
