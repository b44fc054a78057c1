//! The native half of `hive_core.MCTS`. The Python half calls `evaluate` between the steps here.

use std::sync::Arc;
use std::time::Duration;

use numpy::{
    PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyReadwriteArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};

use super::arguments::{self, Integer};
use super::arrays::{self, Sparse, check_shape};
use super::errors::{HiveError, interruptible};
use super::network;
use crate::clock::Instant;
use crate::encoding::ACTIONS;
use crate::eval::Network;
use crate::mcts::{self, Ending, Extent, MAX_SIMULATIONS, Plan, Reuse, Settings, Trail, Verdict};
use crate::memory;
use crate::notation::write_game;
use crate::piece::Color;

const MAX_SECONDS: f64 = 1e9;
const MAX_CACHE_MB: usize = 1 << 20;
const MAX_GAMES: usize = 1 << 18;
/// Room to unpack a network, which allocates in a way that can't fail.
const NETWORK_BYTES: usize = 12 << 20;

/// The keyword arguments of `MCTS`. With a board's index, a list has a value for each board.
struct Options<'a, 'py>(&'a Bound<'py, PyAny>, Option<usize>);

impl<'py> Options<'_, 'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, wanted: &str) -> PyResult<T> {
        let mut value = self.0.get_item(name)?;
        if let (Some(index), Ok(list)) = (self.1, value.cast::<PyList>()) {
            value = list.get_item(index)?;
        }
        value.extract().map_err(|_| arguments::wrong_type(name, wanted, &value))
    }

    fn has(&self, name: &str) -> bool {
        self.0.get_item(name).is_ok_and(|value| !value.is_none())
    }

    fn count(&self, name: &str, most: usize) -> PyResult<usize> {
        self.get::<Integer>(name, "an int")?.count(name, 1..=most)
    }

    fn real(&self, name: &str, least: f64, most: f64) -> PyResult<f64> {
        let value = self.get(name, "a float")?;
        if (least..=most).contains(&value) {
            return Ok(value);
        }
        Err(HiveError::new_err(format!("{name} must be from {least} to {most}, not {value}")))
    }

    fn checked(&self) -> PyResult<Settings> {
        let simulations = self.count("simulations", MAX_SIMULATIONS as usize)?;
        let considered = match self.has("considered") {
            true => self.count("considered", ACTIONS)?,
            false => Settings::considered_for(simulations),
        };
        let time = self.has("time").then(|| self.real("time", 0.0, MAX_SECONDS)).transpose()?;
        Ok(Settings {
            simulations: simulations as u32,
            is_open_ended: self.has("open_ended"),
            deadline: time
                .and_then(|time| Instant::now().checked_add(Duration::from_secs_f64(time))),
            leaves: self.count("leaves", 1024)?,
            c_puct: self.real("c_puct", 0.0, 1000.0)?,
            fpu_reduction: self.real("fpu_reduction", -2.0, 2.0)?,
            noise: self.real("noise", 0.0, 1.0)?,
            noise_alpha: self.real("noise_alpha", 0.001, 1000.0)?,
            temperature: self.real("temperature", 0.0, 1000.0)?,
            gumbel: self.get::<bool>("gumbel", "a bool")?.then_some(considered),
            reuses_trees: self.get("reuse_trees", "a bool")?,
        })
    }
}

#[pyclass(module = "hive_core._native")]
pub struct Forest {
    forest: mcts::Forest,
    network: Arc<Network>,
    /// The contents of its file, unless it is the built-in one.
    file: Option<Vec<u8>>,
}

#[pymethods]
impl Forest {
    /// `network` is as for `Engine`, or a `bytearray` with the contents of such a file.
    #[new]
    #[pyo3(signature = (options, seed, threads, cache_mb, network = None))]
    fn new(
        options: &Bound<'_, PyAny>,
        seed: Option<&Bound<'_, PyAny>>,
        threads: Integer,
        cache_mb: Integer,
        network: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let settings = Options(options, None).checked()?;
        let seed = arguments::seed(options.py(), seed)?;
        let cache_bytes = cache_mb.count("cache_mb", 0..=MAX_CACHE_MB)?.saturating_mul(1 << 20);
        let forest = mcts::Forest::new(settings, seed, threads.threads()?, cache_bytes);
        memory::claim(NETWORK_BYTES)?;
        let parse = |file: &[u8]| Ok((Arc::new(Network::from_bytes(file)?), Some(file.to_vec())));
        let (network, file) = match network.map(|given| (given, given.cast::<PyByteArray>())) {
            Some((_, Ok(contents))) => parse(&contents.to_vec())?,
            Some((path, Err(_))) => network::read(path, parse)?,
            None => (Network::embedded().clone(), None),
        };
        Ok(Self { forest, network, file })
    }

    fn network_checksum(&self) -> u32 {
        self.network.checksum
    }

    fn network_file(&self) -> Option<&[u8]> {
        self.file.as_deref()
    }

    /// `may_have_learnt` is whether the network can have changed since the last search.
    fn begin(
        &mut self,
        boards: &Bound<'_, PyList>,
        options: &Bound<'_, PyAny>,
        seeds: Option<&Bound<'_, PyList>>,
        may_have_learnt: bool,
    ) -> PyResult<()> {
        let (py, count) = (boards.py(), boards.len());
        if count > MAX_GAMES {
            let message = format!("a search takes at most {MAX_GAMES} boards, not {count}");
            return Err(HiveError::new_err(message));
        }
        let varies = options
            .call_method0("values")?
            .try_iter()?
            .flatten()
            .any(|value| value.is_instance_of::<PyList>());
        let shared = (!varies).then(|| Options(options, None).checked()).transpose()?;
        let mut settings = Vec::new();
        memory::reserve(&mut settings, count)?;
        for index in 0..count {
            settings.push(shared.map_or_else(|| Options(options, Some(index)).checked(), Ok)?);
        }
        let read = |seeds: &Bound<'_, PyList>| {
            seeds.iter().map(|seed| arguments::seed(py, Some(&seed))).collect::<PyResult<Vec<_>>>()
        };
        let seeds = seeds.map(read).transpose()?;
        let reuse = match seeds {
            Some(_) => Reuse::Never,
            None if may_have_learnt => Reuse::IfUnchanged,
            None => Reuse::Always,
        };
        let games = arrays::games(boards)?;
        Ok(py.detach(|| self.forest.begin(games, &settings, seeds, reuse))?)
    }

    /// Starts a game of self-play from each board, with a number and a seed for each.
    fn add_games(
        &mut self,
        boards: &Bound<'_, PyList>,
        numbers_and_seeds: Vec<(u64, u64)>,
        plan: (Integer, Integer, f64, f64),
    ) -> PyResult<()> {
        let plies = |count: Integer| usize::try_from(count.get()).unwrap_or(usize::MAX);
        let (max_plies, temperature_plies, resign, play_out) =
            (plies(plan.0), plies(plan.1), plan.2, plan.3);
        let plan = Plan { max_plies, temperature_plies, resign, play_out };
        let trails =
            numbers_and_seeds.into_iter().map(|(number, seed)| Trail::new(number, seed, plan));
        Ok(self.forest.add_games(arrays::games(boards)?.into_iter().zip(trails))?)
    }

    /// For each game of self-play that has ended since the last call, the fields of a `_Game`.
    fn finished_games<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let games = PyList::empty(py);
        for (trail, game) in self.forest.finished_games() {
            let result = match trail.ending {
                Some(Ending::Won(Color::White)) => 1,
                Some(Ending::Won(Color::Black)) => -1,
                _ => 0,
            };
            games.append((
                trail.number,
                write_game(game),
                result,
                matches!(trail.ending, Some(Ending::Truncated)),
                arrays::copied(py, trail.observations.as_flattened().as_flattened())?,
                arrays::copied::<i16>(py, bytemuck::cast_slice(&trail.actions))?,
                arrays::copied(py, &trail.values)?,
                arrays::copied(py, &trail.legal_counts)?,
                arrays::copied::<i16>(py, bytemuck::cast_slice(&trail.legal_actions))?,
                arrays::copied(py, &trail.policies)?,
            ))?;
        }
        Ok(games)
    }

    fn clear(&mut self) {
        self.forest.clear();
    }

    /// Lays out a batch, and gives its rows. It passes over empty batches, so 0 is the end of the
    /// search, or of a game of self-play.
    fn next_batch(&mut self, py: Python<'_>) -> PyResult<usize> {
        while !self.forest.is_paused() {
            self.forest.lay_out()?;
            if self.forest.batch().rows > 0 {
                return Ok(self.forest.batch().rows);
            }
            py.check_signals()?;
            py.detach(|| self.forest.advance(|_, _, _| 0.0))?;
        }
        Ok(0)
    }

    fn write_dense(
        &self,
        py: Python<'_>,
        mut observations: PyReadwriteArray3<'_, i8>,
        mut masks: PyReadwriteArray2<'_, u8>,
    ) -> PyResult<()> {
        let observations = arrays::observations(&mut observations, self.forest.batch().rows)?;
        let masks = arrays::masks(&mut masks, self.forest.batch().rows)?;
        Ok(py.detach(|| self.forest.write_dense(observations, masks))?)
    }

    fn write_sparse<'py>(
        &self,
        py: Python<'py>,
        mut observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Sparse<'py>> {
        let Extent { rows, actions } = self.forest.batch();
        let observations = arrays::observations(&mut observations, rows)?;
        arrays::sparse(py, rows, actions, |ends, actions| {
            self.forest.write_sparse(observations, ends, actions)
        })
    }

    fn answer(
        &mut self,
        py: Python<'_>,
        priors: PyReadonlyArray2<'_, f32>,
        values: PyReadonlyArray1<'_, f32>,
    ) -> PyResult<()> {
        let rows = self.forest.batch().rows;
        check_shape("the priors from evaluate", priors.shape(), &[rows, ACTIONS])?;
        check_shape("the values from evaluate", values.shape(), &[rows])?;
        let (priors, values) = (priors.as_array(), values.as_array());
        Ok(py.detach(|| {
            self.forest.advance(|place, actions, legal| {
                let all = priors.row(place.rows);
                for (prior, &action) in legal.iter_mut().zip(actions) {
                    *prior = all[usize::from(action)];
                }
                values[place.rows]
            })
        })?)
    }

    fn answer_sparse(
        &mut self,
        py: Python<'_>,
        priors: PyReadonlyArray1<'_, f32>,
        values: PyReadonlyArray1<'_, f32>,
    ) -> PyResult<()> {
        check_shape("the priors from evaluate", priors.shape(), &[self.forest.batch().actions])?;
        check_shape("the values from evaluate", values.shape(), &[self.forest.batch().rows])?;
        let (priors, values) = (priors.as_slice()?, values.as_array());
        Ok(py.detach(|| {
            self.forest.advance(|place, actions, legal| {
                legal.copy_from_slice(&priors[place.actions..][..actions.len()]);
                values[place.rows]
            })
        })?)
    }

    fn run_alone(&mut self, py: Python<'_>, floor: f32) -> PyResult<()> {
        Ok(interruptible(py, |interrupt| self.forest.run_alone(&self.network, floor, interrupt))??)
    }

    /// For each game, the fields of an `MCTSResult`.
    fn results<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let results = PyList::empty(py);
        for found in self.forest.verdicts() {
            let (Verdict { choice, actions, visits, policy, value, q, priors, win_in }, line) =
                found?;
            let actions = arrays::copied::<i16>(py, bytemuck::cast_slice(&actions))?;
            let visits = arrays::copied::<i32>(py, bytemuck::cast_slice(&visits))?;
            let policy = arrays::copied(py, &policy)?;
            let (q, priors) = (arrays::copied(py, &q)?, arrays::copied(py, &priors)?);
            let (chosen, pv) = (line[0], PyList::new(py, line)?);
            results
                .append((chosen, choice, actions, visits, policy, value, win_in, q, priors, pv))?;
        }
        Ok(results)
    }
}
