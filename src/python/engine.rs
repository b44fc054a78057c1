//! The native half of `hive_core.Engine`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::arguments::{self, Integer};
use super::board::Board;
use super::book::PyBook;
use super::errors::{HiveError, in_python};
use super::evaluation::UserFunction;
use super::moves::GivenMove;
use super::network::{self, PyNetwork};
use super::values::result_class;
use crate::engine::{Engine, Query, SearchResult, Settings};
use crate::error::Result;
use crate::memory;
use crate::search::{Clock, Limits, Parameters};

const HUGE: usize = i64::MAX as usize;

fn seconds(name: &str, value: f64) -> PyResult<Duration> {
    if !(0.0..f64::INFINITY).contains(&value) {
        let message = format!("{name} must be a finite number of seconds, 0 or more, not {value}");
        return Err(HiveError::new_err(message));
    }
    Ok(Duration::try_from_secs_f64(value).unwrap_or(Duration::MAX))
}

/// The limits of a search, checked.
#[pyclass(name = "Limits", module = "hive_core._native", frozen)]
pub struct PyLimits(Limits);

#[pymethods]
impl PyLimits {
    #[new]
    #[pyo3(signature = (time, depth, nodes, clock = None))]
    fn new(
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
        clock: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let read_clock = |pair: &Bound<'_, PyAny>| {
            let wrong =
                |_| arguments::wrong_type("clock", "a pair (seconds_left, increment)", pair);
            let [left, increment] = pair.extract::<[f64; 2]>().map_err(wrong)?;
            PyResult::Ok(Clock {
                left: seconds("the time left on the clock", left)?,
                increment: seconds("the clock's increment", increment)?,
            })
        };
        Ok(Self(Limits {
            time: time.map(|time| seconds("time", time)).transpose()?,
            depth: depth.map(|depth| depth.count("depth", 1..=HUGE)).transpose()?,
            nodes: nodes.map(|nodes| nodes.count("nodes", 1..=HUGE)).transpose()?.map(|n| n as u64),
            clock: clock.map(read_clock).transpose()?,
        }))
    }
}

fn result_list<'py>(py: Python<'py>, results: &[SearchResult]) -> PyResult<Bound<'py, PyList>> {
    let (class, list) = (result_class(py, "SearchResult")?, PyList::empty(py));
    for result in results {
        let SearchResult { pv, score, depth, nodes, time, stopped } = result.clone();
        let fields = (pv[0], score, result.win_in(), depth, nodes, pv, time.as_secs_f64(), stopped);
        list.append(class.call1(fields)?)?;
    }
    Ok(list)
}

#[pyclass(name = "Searcher", module = "hive_core._native", frozen)]
pub struct PyEngine {
    engine: Mutex<Engine>,
    function: Option<Arc<UserFunction>>,
    /// Each search clears it as it begins.
    stop: AtomicBool,
}

impl PyEngine {
    pub fn lock(&self) -> PyResult<MutexGuard<'_, Engine>> {
        match self.engine.try_lock() {
            Ok(engine) => Ok(engine),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(HiveError::new_err(
                "this engine is already searching: use one Engine for each search at a time",
            )),
        }
    }

    /// Runs a job without the GIL. It ends on Ctrl-C, and stops once `is_stopped()` is true.
    fn run<'py>(
        &self,
        limits: &Bound<'py, PyLimits>,
        is_stopped: Option<Py<PyAny>>,
        job: impl FnOnce(&mut Engine, Query) -> Result<Vec<SearchResult>> + Send,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, limits, engine) = (limits.py(), limits.get().0, &mut *self.lock()?);
        let heed = |py: Python<'_>| {
            if let Some(is_stopped) = &is_stopped
                && is_stopped.call0(py)?.is_truthy(py)?
            {
                self.stop();
            }
            py.check_signals()
        };
        self.stop.store(false, Relaxed);
        heed(py)?;
        let poll = || in_python(heed);
        let query = || Query { stop: Some(&self.stop), poll: Some(&poll), ..limits.into() };
        result_list(py, &py.detach(|| job(engine, query()))?)
    }
}

#[pymethods]
impl PyEngine {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the arguments of `Engine`")]
    fn new(
        table_mb: Integer,
        threads: Integer,
        network: Option<&PyNetwork>,
        book: Option<&PyBook>,
        level: Option<f64>,
        seed: &Bound<'_, PyAny>,
        evaluation: Option<UserFunction>,
        margins: Vec<(String, i32)>,
    ) -> PyResult<Self> {
        let settings = Settings {
            table_mb: table_mb.count("table_mb", 1..=HUGE)?,
            threads: threads.threads()?,
            network: network.map(|network| network.0.clone()),
            book: book.map(|book| book.0.clone()),
            level,
            seed: arguments::seed(seed.py(), Some(seed))?,
        };
        let (function, mut parameters) = (evaluation.map(Arc::new), Parameters::DEFAULT);
        margins.iter().try_for_each(|(name, value)| parameters.set(name, *value))?;
        let engine = Engine::custom(settings, parameters, function.clone().map(|own| own as _))?;
        Ok(Self { engine: Mutex::new(engine), function, stop: AtomicBool::new(false) })
    }

    /// With `chooses`, it gives one move to play, which may be the book's.
    #[expect(clippy::too_many_arguments, reason = "they are the arguments of a search")]
    fn analyse<'py>(
        &self,
        board: &Bound<'py, Board>,
        limits: &Bound<'py, PyLimits>,
        lines: Integer,
        chooses: bool,
        moves: Option<Vec<Bound<'py, PyAny>>>,
        on_info: Option<Py<PyAny>>,
        is_stopped: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (game, lines) = (board.get().snapshot()?, lines.count("lines", 1..=HUGE)?);
        let resolve = |given| Ok(GivenMove::read(given)?.resolve(&game)?);
        let moves = moves
            .as_ref()
            .map(|moves| moves.iter().map(resolve).collect::<PyResult<Vec<_>>>())
            .transpose()?;
        self.run(limits, is_stopped, |engine, query| {
            let report = |results: &[SearchResult]| {
                let Some(on_info) = &on_info else { return Ok(()) };
                in_python(|py| on_info.call1(py, (result_list(py, results)?,)))?;
                query.poll.map_or(Ok(()), |poll| poll())
            };
            let on_info = on_info.as_ref().map(|_| &report as _);
            let query = Query { lines, moves: moves.as_deref(), on_info, ..query };
            if chooses {
                Ok(vec![engine.choose(&game, query)?])
            } else {
                engine.analyse(&game, query)
            }
        })
    }

    fn search_many<'py>(
        &self,
        boards: &Bound<'py, PyAny>,
        limits: &Bound<'py, PyLimits>,
        is_stopped: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyList>> {
        let mut tasks = Vec::new();
        network::each_board(boards, "a list of boards", |board| {
            if board.get().game().outcome().is_some() {
                let index = tasks.len();
                let message =
                    format!("the game of boards[{index}] is over, so there is nothing to search");
                return Err(HiveError::new_err(message));
            }
            memory::reserve(&mut tasks, 1)?;
            tasks.push(board.clone().unbind());
            Ok(())
        })?;
        let game = |index: usize| tasks[index].get().game().try_clone();
        self.run(limits, is_stopped, |engine, query| engine.search_many(tasks.len(), game, query))
    }

    fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    fn clear(&self) -> PyResult<()> {
        self.lock()?.clear();
        Ok(())
    }

    /// The name, default, least and most of each margin.
    #[staticmethod]
    fn margins(py: Python<'_>) -> PyResult<Bound<'_, PyTuple>> {
        PyTuple::new(py, Parameters::ALL)
    }

    /// A bot often holds its engine, and gives it one of its own methods.
    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        self.function
            .iter()
            .flat_map(|function| function.objects())
            .try_for_each(|one| visit.call(one))
    }
}
