//! `Engine`, `search`, `solve` and `playouts`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::arguments::{self, Integer};
use super::board::Board;
use super::errors::{HiveError, interruptible};
use super::values::result_class;
use crate::eval::Network;
use crate::search::{self, Limits, Line, MAX_DEPTH, MAX_PLIES, Playouts, Request, Tally, score};

const DEFAULT_TABLE_MB: Integer = Integer::new(32);
const ONE: Integer = Integer::new(1);
const HUGE: usize = i64::MAX as usize;

fn limits(time: Option<f64>, depth: Option<Integer>, nodes: Option<Integer>) -> PyResult<Limits> {
    if time.is_none() && depth.is_none() && nodes.is_none() {
        return Err(HiveError::new_err("a search needs a limit: give time, depth or nodes"));
    }
    if let Some(time) = time.filter(|time| !(0.0..f64::INFINITY).contains(time)) {
        let message = format!("time must be a finite number of seconds, 0 or more, not {time}");
        return Err(HiveError::new_err(message));
    }
    let depth = depth.map(|depth| depth.count("depth", 1..=HUGE)).transpose()?;
    let nodes = nodes.map(|nodes| nodes.count("nodes", 1..=HUGE)).transpose()?;
    // A time too long for the clock is as good as none.
    let duration = time.and_then(|time| Duration::try_from_secs_f64(time).ok());
    Ok(Limits {
        deadline: duration.and_then(|duration| Instant::now().checked_add(duration)),
        depth: depth.map(|depth| depth.min(MAX_DEPTH)),
        nodes: nodes.map(|nodes| nodes as u64),
    })
}

fn search_result(py: Python<'_>, line: &Line, nodes: u64, started: Instant) -> PyResult<Py<PyAny>> {
    let Line { moves, score, depth } = line.clone();
    let seconds = started.elapsed().as_secs_f64();
    let fields = (moves[0], score, score::win_in(score), depth, nodes, moves, seconds);
    Ok(result_class(py, "SearchResult")?.call1(fields)?.unbind())
}

/// An alpha-beta searcher that keeps its table, of `table_mb` MiB, from search to search.
///
/// With one thread and no time limit, a new or cleared engine always gives the same result.
#[pyclass(module = "hive_core", frozen)]
#[cfg_attr(not(feature = "abi3"), pyo3(immutable_type))]
pub struct Engine {
    engine: Mutex<search::Engine>,
    stop: AtomicBool,
}

impl Engine {
    fn idle_engine(&self) -> PyResult<MutexGuard<'_, search::Engine>> {
        match self.engine.try_lock() {
            Ok(engine) => Ok(engine),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(HiveError::new_err(
                "this engine is already searching: use one Engine for each search at a time",
            )),
        }
    }

    fn run(
        &self,
        board: &Bound<'_, Board>,
        limits: Limits,
        lines: usize,
        on_info: Option<&Py<PyAny>>,
    ) -> PyResult<Vec<Py<PyAny>>> {
        let (py, started, game) = (board.py(), Instant::now(), &board.get().snapshot()?);
        let engine = &mut *self.idle_engine()?;
        self.stop.store(false, Relaxed);
        let mut failure = None;
        let found = interruptible(py, |interrupt| {
            let network = Network::embedded();
            let request = Request { game, network, limits, lines, interrupt, stop: &self.stop };
            engine.search(&request, |line, nodes| {
                let Some(on_info) = on_info.filter(|_| !interrupt.is_raised()) else { return };
                let call = |py: Python<'_>| {
                    on_info.call1(py, (search_result(py, line, nodes, started)?,)).map(drop)
                };
                if let Some(Err(error)) = Python::try_attach(call) {
                    failure = Some(error);
                    interrupt.raise();
                }
            })
        })?;
        let (lines, nodes) = failure.map_or(Ok(found), Err)??;
        lines.iter().map(|line| search_result(py, line, nodes, started)).collect()
    }
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(
        signature = (*, table_mb = DEFAULT_TABLE_MB, threads = ONE),
        text_signature = "(*, table_mb=32, threads=1)"
    )]
    fn new(table_mb: Integer, threads: Integer) -> PyResult<Self> {
        let engine =
            search::Engine::new(table_mb.count("table_mb", 1..=HUGE)?, threads.threads()?)?;
        Ok(Self { engine: Mutex::new(engine), stop: AtomicBool::new(false) })
    }

    /// Find the best move. The search ends at the first limit that it reaches; `time` is in seconds.
    ///
    /// `on_info` gets a `SearchResult` after each depth. An exception in it ends the search.
    #[pyo3(signature = (board, *, time = None, depth = None, nodes = None, on_info = None))]
    fn search(
        &self,
        board: &Bound<'_, Board>,
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
        on_info: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Py<PyAny>> {
        if let Some(value) = on_info.as_ref().filter(|value| !value.is_callable()) {
            return Err(arguments::wrong_type("on_info", "a function", value));
        }
        let on_info = on_info.map(Bound::unbind);
        Ok(self.run(board, limits(time, depth, nodes)?, 1, on_info.as_ref())?.swap_remove(0))
    }

    /// Like `search`, for the best `lines` moves: a `SearchResult` for each, the best first.
    #[pyo3(
        signature = (board, *, lines = Integer::new(3), time = None, depth = None, nodes = None),
        text_signature = "($self, board, *, lines=3, time=None, depth=None, nodes=None)"
    )]
    fn analyse(
        &self,
        board: &Bound<'_, Board>,
        lines: Integer,
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
    ) -> PyResult<Vec<Py<PyAny>>> {
        self.run(board, limits(time, depth, nodes)?, lines.count("lines", 1..=HUGE)?, None)
    }

    /// Make the running search return its best move so far. Any thread may call this.
    fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Forget all earlier searches.
    fn clear(&self) -> PyResult<()> {
        self.idle_engine()?.clear();
        Ok(())
    }
}

/// Find the best move, with a new `Engine`. It ends at the first limit; `time` is in seconds.
#[pyfunction(name = "search")]
#[pyo3(
    signature = (board, *, time = None, depth = None, nodes = None, threads = ONE),
    text_signature = "(board, *, time=None, depth=None, nodes=None, threads=1)"
)]
pub fn search_once(
    board: &Bound<'_, Board>,
    time: Option<f64>,
    depth: Option<Integer>,
    nodes: Option<Integer>,
    threads: Integer,
) -> PyResult<Py<PyAny>> {
    Engine::new(DEFAULT_TABLE_MB, threads)?.search(board, time, depth, nodes, None)
}

/// Every move that forces a win within `plies` plies, this one included. The answer is exact.
#[pyfunction]
pub fn solve(board: &Bound<'_, Board>, plies: Integer) -> PyResult<Vec<crate::position::Move>> {
    let (plies, game) = (plies.count("plies", 0..=MAX_PLIES)?, board.get().snapshot()?);
    if game.outcome().is_some() {
        return Err(HiveError::new_err("the game is over, so there is nothing to solve"));
    }
    interruptible(board.py(), |interrupt| search::solve(&game, plies, &|| interrupt.is_raised()))
}

/// Play `n` games on from the board, each move uniform over the legal ones, and count the results.
///
/// A game that hasn't ended after `max_plies` more plies is unfinished. One seed gives one result,
/// at any number of threads.
#[pyfunction]
#[pyo3(
    signature = (board, n, *, max_plies = Integer::new(200), seed = None, threads = ONE),
    text_signature = "(board, n, *, max_plies=200, seed=None, threads=1)"
)]
pub fn playouts<'py>(
    board: &Bound<'py, Board>,
    n: Integer,
    max_plies: Integer,
    seed: Option<&Bound<'py, PyAny>>,
    threads: Integer,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, game) = (board.py(), board.get().snapshot()?);
    let playouts = Playouts {
        games: n.count("n", 0..=HUGE)?,
        max_plies: max_plies.count("max_plies", 0..=arguments::MAX_GAME_PLIES)? as u64,
        seed: arguments::seed(py, seed)?,
        threads: threads.threads()?,
    };
    let Tally { white_wins, black_wins, draws, unfinished, plies } =
        interruptible(py, |interrupt| playouts.run(&game, interrupt))?;
    result_class(py, "PlayoutResult")?.call1((white_wins, black_wins, draws, unfinished, plies))
}
