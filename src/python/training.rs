//! The native half of `hive_core.training`.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::arguments::Integer;
use super::board::Board;
use super::errors::{HiveError, interruptible};
use super::network;
use crate::eval::layout::{CELL_GROUPS, MOVE_GROUPS, POSITION_GROUPS, Shape};
use crate::eval::{self, Network, Weights};
use crate::search::Workspace;
use crate::training::{self, Choices, Labeller, Rows, SelfPlay, write_games};

const TABLE_MEBIBYTES: usize = 2;
const MOST: usize = 1 << 20;

type Array<'py, T = i32> = Bound<'py, PyArray1<T>>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    super::add_class::<Samples>(module)?;
    module.add_function(wrap_pyfunction!(network_layout, module)?)?;
    module.add_function(wrap_pyfunction!(read_network, module)?)?;
    module.add_function(wrap_pyfunction!(write_network, module)?)?;
    module.add_function(wrap_pyfunction!(feature_rows, module)?)?;
    module.add_function(wrap_pyfunction!(transposed, module)?)?;
    module.add_function(wrap_pyfunction!(move_priors, module)?)?;
    module.add_function(wrap_pyfunction!(play_games, module)?)?;
    module.add_function(wrap_pyfunction!(label_games, module)?)
}

/// The groups of features, the scales and the limits.
#[pyfunction]
fn network_layout(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let layout = PyDict::new(py);
    for (name, groups) in [
        ("position_groups", POSITION_GROUPS),
        ("cell_groups", CELL_GROUPS),
        ("move_groups", MOVE_GROUPS),
    ] {
        let groups = groups.iter().map(|&Shape { name, sizes }| (name, sizes));
        layout.set_item(name, groups.collect::<Vec<_>>())?;
    }
    layout.set_item("score_scale", eval::SCORE_SCALE)?;
    layout.set_item("prior_scale", eval::PRIOR_SCALE)?;
    layout.set_item("activation_scale", eval::ACTIVATION_SCALE)?;
    layout.set_item("weight_scale", eval::WEIGHT_SCALE)?;
    layout.set_item("max_activation", eval::MAX_ACTIVATION)?;
    layout.set_item("lanes", eval::LANES)?;
    layout.set_item("choice_grid", (Choices::MOVERS, Choices::CELLS))?;
    layout.set_item("max_width", eval::MAX_WIDTH)?;
    layout.set_item("max_hidden", eval::MAX_HIDDEN)?;
    Ok(layout)
}

/// The width, the hidden units and all the numbers of a network file, or of the built-in one.
#[pyfunction]
fn read_network<'py>(
    py: Python<'py>,
    path: Option<&Bound<'py, PyAny>>,
) -> PyResult<(usize, usize, Array<'py, i16>)> {
    let weights = match path {
        Some(path) => network::read(path, Weights::from_bytes)?,
        None => Weights::from_bytes(Network::BUILT_IN_FILE)?,
    };
    Ok((weights.width, weights.hidden, weights.numbers().into_pyarray(py)))
}

/// The file of a network that the engine can use.
#[pyfunction]
fn write_network<'py>(
    width: usize,
    hidden: usize,
    numbers: PyReadonlyArray1<'py, i16>,
) -> PyResult<Bound<'py, PyBytes>> {
    let weights = Weights::from_numbers(width, hidden, numbers.as_slice()?)
        .and_then(|weights| Network::new(&weights).map(|_| weights))
        .map_err(|error| error.within("can't export the network: ".into()))?;
    Ok(PyBytes::new(numbers.py(), &weights.to_bytes()))
}

/// The rows of some boards end to end, and where each board's begin.
#[pyfunction]
fn feature_rows<'py>(boards: &Bound<'py, PyAny>) -> PyResult<(Array<'py>, Array<'py>)> {
    let (py, mut rows) = (boards.py(), Rows::default());
    network::each_board(boards, "a list of boards", |board| {
        let added = rows.add(board.get().game().position());
        Ok(added?)
    })?;
    Ok((rows.rows.into_pyarray(py), rows.starts.into_pyarray(py)))
}

/// For each row of a table, the lists that hold it, and where each row's begin.
#[pyfunction]
fn transposed<'py>(
    rows: PyReadonlyArray1<'py, i32>,
    starts: PyReadonlyArray1<'py, i32>,
    table_rows: u32,
) -> PyResult<(Array<'py>, Array<'py>)> {
    let lists = Rows::transposed(rows.as_slice()?, starts.as_slice()?, table_rows as usize)
        .ok_or_else(|| HiveError::new_err("an index or an offset is out of range"))?;
    Ok((lists.rows.into_pyarray(rows.py()), lists.starts.into_pyarray(rows.py())))
}

/// The prior of each legal move of a game that isn't over, for checking a model against the core.
#[pyfunction]
fn move_priors(board: &Board, network: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<i32>> {
    let network = network::load(network)?;
    Ok(board.snapshot()?.position().run(&network.policy))
}

/// A file of games of a network against itself. The network is the contents of its file.
#[pyfunction]
fn play_games(
    py: Python<'_>,
    network: &[u8],
    games: Integer,
    nodes: u64,
    seed: u64,
    threads: Integer,
) -> PyResult<String> {
    let (weights, games) = (Weights::from_bytes(network)?, games.count("games", 0..=MOST)?);
    let (network, is_blind) =
        (&Arc::new(Network::new(&weights)?), weights.output.iter().all(|&weight| weight == 0));
    let mut engine = Workspace::new(TABLE_MEBIBYTES, threads.threads()?)?;
    let games = interruptible(py, |interrupt| {
        let self_play =
            SelfPlay { labeller: Labeller { network, nodes, interrupt }, is_blind, seed };
        engine.share_out(games, interrupt, |engine, number| self_play.play(engine, number as u64))
    })??;
    Ok(write_games(&games))
}

/// A file of the boards' games, with the network's label on each position.
#[pyfunction]
fn label_games(
    py: Python<'_>,
    network: &[u8],
    boards: Vec<Py<Board>>,
    nodes: u64,
    threads: Integer,
) -> PyResult<String> {
    let network = &Arc::new(Network::from_bytes(network)?);
    let mut engine = Workspace::new(TABLE_MEBIBYTES, threads.threads()?)?;
    let games = interruptible(py, |interrupt| {
        engine.share_out(boards.len(), interrupt, |engine, number| {
            let game = boards[number].get().game().try_clone()?;
            Labeller { network, nodes, interrupt }.annotate(engine, &game)
        })
    })??;
    Ok(write_games(&games))
}

/// Labelled positions, which give their features in batches.
#[pyclass(module = "hive_core._native")]
#[derive(Default)]
struct Samples(training::Samples);

#[pymethods]
impl Samples {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn read(&mut self, py: Python<'_>, text: &str) -> PyResult<()> {
        Ok(py.detach(|| self.0.read(text))?)
    }

    fn shuffle(&mut self, seed: u64) {
        self.0.shuffle(seed);
    }

    /// The rows, their starts and the targets.
    fn values<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        count: usize,
    ) -> PyResult<(Array<'py>, Array<'py>, Array<'py, f32>)> {
        let (Rows { rows, starts }, targets) = py.detach(|| self.0.values(start, count))?;
        Ok((rows.into_pyarray(py), starts.into_pyarray(py), targets.into_pyarray(py)))
    }

    /// The fields of `Choices`.
    fn choices<'py>(&self, py: Python<'py>, start: usize, count: usize) -> [Array<'py>; 8] {
        let Choices { owners, movers, cells, moves, best } =
            py.detach(|| self.0.choices(start, count));
        let [a, b, c] = [owners, movers, cells];
        [a.rows, a.starts, b.rows, b.starts, c.rows, c.starts, moves.into_flattened(), best]
            .map(|list| list.into_pyarray(py))
    }
}
