//! `hive_core.Engine` and `hive_core.search`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, TryLockError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::arguments::{self, Integer};
use super::board::Board;
use super::errors::{HiveError, polling};
use super::evaluation::{COMPILER, Evaluator, UserFunction};
use super::network;
use super::values::result_class;
use crate::error::Result;
use crate::eval::Network;
use crate::game::Game;
use crate::memory;
use crate::parallel::Interrupt;
use crate::search::{
    self, Clock, Found, Level, Limits, Line, MAX_DEPTH, Parameters, Request, score,
};

const DEFAULT_TABLE_MB: usize = 32;
const ONE: Integer = Integer::new(1);
const HUGE: usize = i64::MAX as usize;

fn seconds(name: &str, value: f64) -> PyResult<Duration> {
    if !(0.0..f64::INFINITY).contains(&value) {
        let message = format!("{name} must be a finite number of seconds, 0 or more, not {value}");
        return Err(HiveError::new_err(message));
    }
    Ok(Duration::try_from_secs_f64(value).unwrap_or(Duration::MAX))
}

fn clock(pair: &Bound<'_, PyAny>) -> PyResult<Clock> {
    let Ok([left, increment]) = pair.extract::<[f64; 2]>() else {
        return Err(arguments::wrong_type("clock", "a pair (seconds_left, increment)", pair));
    };
    Ok(Clock {
        left: seconds("the time left on the clock", left)?,
        increment: seconds("the clock's increment", increment)?,
    })
}

fn limits(time: Option<f64>, depth: Option<Integer>, nodes: Option<Integer>) -> PyResult<Limits> {
    let depth = depth.map(|depth| depth.count("depth", 1..=HUGE)).transpose()?;
    let nodes = nodes.map(|nodes| nodes.count("nodes", 1..=HUGE)).transpose()?;
    Ok(Limits {
        time: time.map(|time| seconds("time", time)).transpose()?,
        depth: depth.map(|depth| depth.min(MAX_DEPTH)),
        nodes: nodes.map(|nodes| nodes as u64),
        clock: None,
    })
}

fn search_result<'py>(
    py: Python<'py>,
    found: &Found,
    rank: usize,
    time: Duration,
) -> PyResult<Bound<'py, PyAny>> {
    let Line { moves, score, depth } = found.lines[rank].clone();
    let (win_in, time) = (score::win_in(score), time.as_secs_f64());
    let fields = (moves[0], score, win_in, depth, found.nodes, moves, time, found.is_stopped);
    result_class(py, "SearchResult")?.call1(fields)
}

/// The result for the best line or, with `is_analysis`, a list of one for each line.
fn results<'py>(
    py: Python<'py>,
    found: &Found,
    time: Duration,
    is_analysis: bool,
) -> PyResult<Bound<'py, PyAny>> {
    if !is_analysis {
        return search_result(py, found, 0, time);
    }
    let results = (0..found.lines.len()).map(|rank| search_result(py, found, rank, time));
    Ok(PyList::new(py, results.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

#[derive(Clone)]
struct Settings {
    table_mb: usize,
    threads: usize,
    network: Arc<Network>,
    network_file: Option<String>,
    level: Option<f64>,
    seed: u64,
    parameters: Parameters,
}

impl Settings {
    fn with_threads(threads: Integer) -> PyResult<Self> {
        Ok(Self {
            table_mb: DEFAULT_TABLE_MB,
            threads: threads.threads()?,
            network: Network::embedded().clone(),
            network_file: None,
            level: None,
            seed: 0,
            parameters: Parameters::DEFAULT,
        })
    }
}

/// An alpha-beta searcher that keeps its table, of `table_mb` MiB, from search to search.
///
/// `evaluate` is your own evaluation: a function from a board, which it may only read, to an
/// integer score for the side to move. It is called as `evaluate(board, *arguments)`. `scale` is the
/// score at which the mover expects 73%, and lets the engine prune as it does with its own network.
///
/// `network` is the path of a network file. `level` is any
/// number from 1, a beginner's opponent, to 5, full strength; an engine with a level needs no limit,
/// and `seed` decides which moves a weak level overlooks.
///
/// With one thread and no time limit, a new or cleared engine always gives the same result.
///
/// >>> from hive_core import Board, Engine
/// >>> Engine().search(Board(), depth=3).depth
/// 3
#[pyclass(module = "hive_core", frozen)]
#[cfg_attr(not(feature = "abi3"), pyo3(immutable_type))]
pub struct Engine {
    engine: Mutex<search::Engine>,
    settings: Settings,
    function: Option<UserFunction>,
    level: Level,
    /// Each search clears it as it begins.
    stop: AtomicBool,
}

/// The argument `stop`: a `threading.Event`, or anything else with `is_set`.
struct StopEvent(Py<PyAny>);

impl FromPyObject<'_, '_> for StopEvent {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let is_set = value.getattr_opt("is_set")?.filter(|method| method.is_callable());
        let is_set =
            is_set.ok_or_else(|| arguments::wrong_type("stop", "a threading.Event", &value));
        Ok(Self(is_set?.unbind()))
    }
}

/// What the searches of one call share.
struct Call<'a> {
    owner: &'a Engine,
    interrupt: &'a Interrupt<'a>,
    failure: &'a OnceLock<PyErr>,
    evaluator: Option<Evaluator<'a>>,
}

impl Call<'_> {
    fn request<'a>(&'a self, game: &'a Game, limits: Limits) -> Request<'a> {
        let Engine { settings, level, stop, .. } = self.owner;
        Request {
            evaluation: self.evaluator.as_ref().map(|evaluator| evaluator as _),
            level: *level,
            parameters: &settings.parameters,
            stop: Some(stop),
            ..Request::new(game, &settings.network, limits, self.interrupt)
        }
    }
}

impl Engine {
    fn with(settings: Settings, function: Option<UserFunction>) -> PyResult<Self> {
        Ok(Self {
            level: settings.level.map_or(Ok(Level::FULL), Level::new)?.with_seed(settings.seed),
            engine: Mutex::new(search::Engine::new(settings.table_mb, settings.threads)?),
            settings,
            function,
            stop: AtomicBool::new(false),
        })
    }

    fn lock(&self) -> PyResult<MutexGuard<'_, search::Engine>> {
        match self.engine.try_lock() {
            Ok(engine) => Ok(engine),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(HiveError::new_err(
                "this engine is already searching: use one Engine for each search at a time",
            )),
        }
    }

    /// Stops the running search if its event is set.
    fn heed(&self, py: Python<'_>, event: Option<&StopEvent>) -> PyResult<()> {
        if let Some(StopEvent(is_set)) = event
            && is_set.call0(py)?.is_truthy(py)?
        {
            self.stop();
        }
        Ok(())
    }

    fn check(&self, limits: Limits) -> PyResult<()> {
        if limits.is_unlimited() && self.settings.level.is_none() {
            return Err(HiveError::new_err("a search needs a limit: give time, depth or nodes"));
        }
        Ok(())
    }

    fn copy_with(&self, py: Python<'_>, settings: Settings) -> PyResult<Self> {
        Self::with(settings, self.function.as_ref().map(|function| function.clone_ref(py)))
    }

    /// Runs a job without the GIL. What a user's function raises meanwhile ends it, and is raised.
    fn without_gil<T: Send>(
        &self,
        py: Python<'_>,
        stop: Option<&StopEvent>,
        job: impl FnOnce(&mut search::Engine, &Call) -> Result<T> + Send,
    ) -> PyResult<T> {
        let (engine, failure) = (&mut *self.lock()?, OnceLock::new());
        // The arguments may have changed, and then the table's scores no longer hold.
        if self.function.as_ref().is_some_and(|function| !function.arguments.bind(py).is_empty()) {
            engine.clear();
        }
        self.stop.store(false, Relaxed);
        self.heed(py, stop)?;
        let poll = |py: Python<'_>| self.heed(py, stop);
        let found = polling(py, poll, |interrupt| {
            let (failure, network) = (&failure, &self.settings.network);
            let evaluator = self.function.as_ref().map(|function| Evaluator {
                function,
                network,
                interrupt,
                failure,
            });
            job(engine, &Call { owner: self, interrupt, failure, evaluator })
        })?;
        failure.into_inner().map_or_else(|| Ok(found?), Err)
    }

    /// `lines` is given for an analysis.
    fn run<'py>(
        &self,
        board: &Bound<'py, Board>,
        limits: Limits,
        lines: Option<usize>,
        on_info: Option<Bound<'py, PyAny>>,
        stop: Option<&StopEvent>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if let Some(value) = on_info.as_ref().filter(|value| !value.is_callable()) {
            return Err(arguments::wrong_type("on_info", "a function", value));
        }
        self.check(limits)?;
        let (py, started, game) = (board.py(), Instant::now(), &board.get().snapshot()?);
        let (on_info, is_analysis) = (on_info.map(Bound::unbind), lines.is_some());
        let found = self.without_gil(py, stop, |engine, call| {
            let request = Request { lines: lines.unwrap_or(1), ..call.request(game, limits) };
            engine.search(&request, |lines, nodes| {
                let Some(on_info) = on_info.as_ref().filter(|_| !call.interrupt.is_raised()) else {
                    return;
                };
                let report = |py: Python<'_>| {
                    let so_far = Found { lines: lines.to_vec(), nodes, is_stopped: false };
                    on_info.call1(py, (results(py, &so_far, started.elapsed(), is_analysis)?,))?;
                    self.heed(py, stop)
                };
                if let Some(Err(error)) = Python::try_attach(report) {
                    _ = call.failure.set(error);
                    call.interrupt.raise();
                }
            })
        })?;
        results(py, &found, started.elapsed(), is_analysis)
    }
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(
        signature = (*, table_mb = Integer::new(DEFAULT_TABLE_MB as i64), threads = ONE, evaluate = None, arguments = None, scale = None, network = None, level = None, seed = Seed(0)),
        text_signature = "(*, table_mb=32, threads=1, evaluate=None, arguments=None, scale=None, network=None, level=None, seed=0)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        table_mb: Integer,
        threads: Integer,
        evaluate: Option<&Bound<'_, PyAny>>,
        arguments: Option<&Bound<'_, PyAny>>,
        scale: Option<f64>,
        network: Option<&Bound<'_, PyAny>>,
        level: Option<f64>,
        seed: Seed,
    ) -> PyResult<Self> {
        let network_file = network.map(|path| network::file_name(path)?.repr()).transpose()?;
        let settings = Settings {
            table_mb: table_mb.count("table_mb", 1..=HUGE)?,
            network: network::load(network)?,
            network_file: network_file.map(|name| name.to_string()),
            level,
            seed: seed.0,
            ..Settings::with_threads(threads)?
        };
        if evaluate.is_none() && (arguments.is_some() || scale.is_some()) {
            return Err(HiveError::new_err(
                "arguments and scale are for your own evaluation: give evaluate too",
            ));
        }
        let function = evaluate.map(|given| UserFunction::new(given, arguments, scale));
        Self::with(settings, function.transpose()?)
    }

    /// Find the best move. The search ends at the first limit that it reaches; `time` is in seconds.
    ///
    /// With `clock=(seconds_left, increment)` the engine chooses its own share of the time.
    /// `on_info` gets a `SearchResult` after each depth. An exception in it ends the search.
    /// `stop` is a `threading.Event`. Once it is set, even before the search begins, the search
    /// returns its best move so far.
    #[pyo3(signature = (board, *, time = None, depth = None, nodes = None, clock = None, on_info = None, stop = None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn search<'py>(
        &self,
        board: &Bound<'py, Board>,
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
        clock: Option<&Bound<'py, PyAny>>,
        on_info: Option<Bound<'py, PyAny>>,
        stop: Option<StopEvent>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let clock = clock.map(self::clock).transpose()?;
        self.run(
            board,
            Limits { clock, ..limits(time, depth, nodes)? },
            None,
            on_info,
            stop.as_ref(),
        )
    }

    /// Like `search`, for the best `lines` moves: a `SearchResult` for each, the best first.
    ///
    /// `on_info` gets such a list after each depth.
    #[pyo3(
        signature = (board, *, lines = Integer::new(3), time = None, depth = None, nodes = None, on_info = None, stop = None),
        text_signature = "($self, board, *, lines=3, time=None, depth=None, nodes=None, on_info=None, stop=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn analyse<'py>(
        &self,
        board: &Bound<'py, Board>,
        lines: Integer,
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
        on_info: Option<Bound<'py, PyAny>>,
        stop: Option<StopEvent>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let lines = lines.count("lines", 1..=HUGE)?;
        self.run(board, limits(time, depth, nodes)?, Some(lines), on_info, stop.as_ref())
    }

    /// Search each board within the limit, and give a list of `SearchResult`.
    ///
    /// The boards are shared out among the engine's threads, and each is searched as by a new engine
    /// with one thread. So the results depend neither on the order nor on the number of threads.
    /// After a stop, each board that is left is searched to depth 1, and its result says `stopped`.
    #[pyo3(signature = (boards, *, time = None, depth = None, nodes = None, stop = None))]
    fn search_many<'py>(
        &self,
        boards: &Bound<'py, PyAny>,
        time: Option<f64>,
        depth: Option<Integer>,
        nodes: Option<Integer>,
        stop: Option<StopEvent>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, limits, mut tasks) = (boards.py(), limits(time, depth, nodes)?, Vec::new());
        self.check(limits)?;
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
        let found = self.without_gil(py, stop.as_ref(), |engine, call| {
            engine.share_out(tasks.len(), call.interrupt, |engine, task| {
                let (started, game) = (Instant::now(), tasks[task].get().game().try_clone()?);
                Ok((engine.search(&call.request(&game, limits), |_, _| {})?, started.elapsed()))
            })
        })?;
        let results = PyList::empty(py);
        for (found, time) in found {
            results.append(search_result(py, &found, 0, time)?)?;
        }
        Ok(results)
    }

    /// Make the running search return its best move so far. Any thread may call this.
    ///
    /// It never stops a later search. For one that may not have begun, pass `stop=` an event.
    fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Forget all earlier searches.
    fn clear(&self) -> PyResult<()> {
        self.lock()?.clear();
        Ok(())
    }

    /// A new engine with the same settings, and an empty table.
    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy_with(py, self.settings.clone())
    }

    /// What decides how it plays, but for its seed: its settings as text, its network's checksum,
    /// and the user's evaluation with its arguments.
    fn _identity<'py>(&self, py: Python<'py>) -> (String, u32, Vec<Bound<'py, PyAny>>) {
        let Settings { table_mb, threads, level, network, .. } = &self.settings;
        let scale = self.function.as_ref().and_then(|function| function.scale);
        let [level, scale] =
            [*level, scale].map(|number| number.map_or("None".into(), |number| number.to_string()));
        let settings =
            format!("table_mb={table_mb}, threads={threads}, level={level}, scale={scale}");
        let held = self.function.iter().flat_map(|function| {
            [function.given.bind(py).clone()].into_iter().chain(function.arguments.bind(py))
        });
        (settings, network.checksum, held.collect())
    }

    /// A copy with other margins, for tuning.
    fn _with_parameters(&self, py: Python<'_>, values: Vec<(String, i32)>) -> PyResult<Self> {
        let mut settings = self.settings.clone();
        for (name, value) in values {
            settings.parameters.set(&name, value)?;
        }
        self.copy_with(py, settings)
    }

    /// The name, default, least and most of each margin.
    #[staticmethod]
    fn _parameters(py: Python<'_>) -> PyResult<Bound<'_, PyTuple>> {
        PyTuple::new(py, Parameters::ALL)
    }

    #[staticmethod]
    fn _set_compiler(compiler: Bound<'_, PyAny>) {
        COMPILER.get_or_init(compiler.py(), || compiler.clone().unbind());
    }

    /// A bot often holds its engine, and gives it one of its own methods.
    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        let Some(UserFunction { given, callable, arguments, compiled, .. }) = &self.function else {
            return Ok(());
        };
        visit.call(given)?;
        visit.call(callable)?;
        visit.call(arguments)?;
        visit.call(compiled.as_ref().map(|(_, owner)| owner))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let function =
            self.function.as_ref().map(|function| function.given.bind(py).repr()).transpose()?;
        let Settings { table_mb, threads, network_file, level, seed, .. } = &self.settings;
        let shown = [
            (*table_mb != DEFAULT_TABLE_MB).then(|| format!("table_mb={table_mb}")),
            (*threads != 1).then(|| format!("threads={threads}")),
            function.map(|function| format!("evaluate={function}")),
            self.function
                .as_ref()
                .filter(|function| !function.arguments.bind(py).is_empty())
                .map(|_| "arguments=...".into()),
            self.function
                .as_ref()
                .and_then(|function| function.scale)
                .map(|scale| format!("scale={scale}")),
            network_file.as_ref().map(|name| format!("network={name}")),
            level.map(|level| format!("level={level}")),
            (*seed != 0).then(|| format!("seed={seed}")),
        ];
        Ok(format!("Engine({})", shown.into_iter().flatten().collect::<Vec<_>>().join(", ")))
    }
}

/// A seed whose default isn't None.
struct Seed(u64);

impl FromPyObject<'_, '_> for Seed {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        arguments::seed(value.py(), Some(&*value).filter(|value| !value.is_none())).map(Self)
    }
}

/// Find the best move, with a new `Engine`. It ends at the first limit; `time` is in seconds.
///
/// >>> from hive_core import Board, search
/// >>> board = Board()
/// >>> board.push(search(board, time=0.01).move)
#[pyfunction(name = "search")]
#[pyo3(
    signature = (board, *, time = None, depth = None, nodes = None, threads = ONE),
    text_signature = "(board, *, time=None, depth=None, nodes=None, threads=1)"
)]
pub fn search_once<'py>(
    board: &Bound<'py, Board>,
    time: Option<f64>,
    depth: Option<Integer>,
    nodes: Option<Integer>,
    threads: Integer,
) -> PyResult<Bound<'py, PyAny>> {
    Engine::with(Settings::with_threads(threads)?, None)?
        .search(board, time, depth, nodes, None, None, None)
}
