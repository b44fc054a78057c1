//! The UHP server, for `hive_core.uhp.serve`.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, atomic::Ordering::Relaxed};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyString};

use super::board::Board;
use super::engine::PyEngine;
use super::errors::{HiveError, in_python};
use super::moves::GivenMove;
use crate::engine::Query;
use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::position::Move;
use crate::search::Limits;
use crate::uhp::{Cancel, EngineOption, EnginePlayer, Player, Server, Value};

impl FromPyObject<'_, '_> for Value {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(match () {
            () if value.is_instance_of::<PyBool>() => Self::Bool(value.extract()?),
            () if value.is_instance_of::<PyFloat>() => Self::Double(value.extract()?),
            () if value.is_instance_of::<PyString>() => Self::Text(value.extract()?),
            () => Self::Int(value.extract()?),
        })
    }
}

/// Calls `choose(board, limit, option values, new_game, is_cancelled)` for each move.
struct FunctionPlayer {
    name: String,
    choose: Py<PyAny>,
    options: Vec<EngineOption>,
    is_new_game: bool,
}

impl Player for FunctionPlayer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn choose(&mut self, game: &Game, query: Query) -> Result<Move> {
        let Limits { time, depth, nodes, clock } = query.limits;
        let clock = clock.map(|clock| (clock.left.as_secs_f64(), clock.increment.as_secs_f64()));
        let limit = (time.map(|time| time.as_secs_f64()), depth, nodes, clock);
        let (board, is_new_game) =
            (Board::from(game.try_clone()?), std::mem::take(&mut self.is_new_game));
        in_python(|py| {
            let values = self.options.iter().map(|option| match option.value() {
                Value::Bool(value) => value.into_py_any(py),
                Value::Int(value) => value.into_py_any(py),
                Value::Double(value) => value.into_py_any(py),
                Value::Text(value) => value.into_py_any(py),
            });
            let values = values.collect::<PyResult<Vec<_>>>()?;
            let is_cancelled = query.stop.is_some_and(|stop| stop.load(Relaxed));
            match self.choose.call1(py, (board, limit, values, is_new_game, is_cancelled)) {
                Ok(chosen) => Ok(GivenMove::read(chosen.bind(py))?.resolve(game)),
                Err(error) if error.is_instance_of::<HiveError>(py) => {
                    Ok(Err(Error::Invalid(error.value(py).to_string())))
                }
                Err(error) => Err(error),
            }
        })?
    }

    fn options(&self) -> Vec<EngineOption> {
        self.options.clone()
    }

    fn set_option(&mut self, option: EngineOption) -> Result<()> {
        if let Some(own) = self.options.iter_mut().find(|own| own.name() == option.name()) {
            *own = option;
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.is_new_game = true;
    }
}

#[pyclass(name = "Server", module = "hive_core._native", frozen)]
pub struct PyServer {
    server: Mutex<Box<Server>>,
    cancel: Arc<Cancel>,
}

impl PyServer {
    fn lock(&self) -> PyResult<MutexGuard<'_, Box<Server>>> {
        self.server.try_lock().map_err(|_| HiveError::new_err("the server is busy"))
    }
}

#[pymethods]
impl PyServer {
    /// `player` is a `Searcher`, or the `choose` of a function with these options.
    #[new]
    fn new(
        player: &Bound<'_, PyAny>,
        name: Option<String>,
        options: Vec<(String, Value, Vec<Value>)>,
        tournament: bool,
        repetition: bool,
    ) -> PyResult<Self> {
        let rules = Options { tournament, repetition };
        let server = if let Ok(engine) = player.cast::<PyEngine>() {
            let engine = engine.get().lock()?;
            let mut player = EnginePlayer::from(engine.with_settings(engine.settings().clone())?);
            player.name = name.unwrap_or(player.name);
            Server::new(player, rules)?.with_poll(|| in_python(|py| py.check_signals()))
        } else {
            let declare = |(name, default, allowed): (String, _, Vec<_>)| {
                EngineOption::new(&name, default, &allowed)
            };
            let options = options.into_iter().map(declare).collect::<Result<_>>()?;
            let (name, choose) = (name.unwrap_or_default(), player.clone().unbind());
            Server::new(FunctionPlayer { name, choose, options, is_new_game: true }, rules)?
        };
        Ok(Self { cancel: server.cancel(), server: Mutex::new(Box::new(server)) })
    }

    /// Returns whether to go on. What `say` raises is raised. What the player raises is returned.
    fn answer(
        &self,
        py: Python<'_>,
        line: &[u8],
        say: Py<PyAny>,
    ) -> PyResult<(bool, Option<PyErr>)> {
        let (server, failure) = (&mut *self.lock()?, OnceLock::new());
        let say = |text: &str| {
            if let Err(error) = in_python(|py| say.call1(py, (text,))) {
                _ = failure.set(error);
                self.cancel.signal();
            }
        };
        let raised = py.detach(|| server.answer(line, &say)).err();
        let raised = raised.filter(|error| matches!(error, Error::Caller(_))).map(PyErr::from);
        failure.into_inner().map_or(Ok((!server.has_exited(), raised)), |error| Err(error.into()))
    }

    fn ponder_while(&self, py: Python<'_>, wait: Py<PyAny>) -> PyResult<Py<PyAny>> {
        let server = &mut *self.lock()?;
        Ok(py.detach(|| server.ponder_while(|| in_python(|py| wait.call0(py))))?)
    }

    fn preset(&self, name: &str, value: &str) -> PyResult<()> {
        Ok(self.lock()?.preset(name, value)?)
    }

    fn cancel(&self) {
        self.cancel.signal();
    }

    fn is_busy(&self) -> bool {
        self.cancel.is_busy()
    }
}
