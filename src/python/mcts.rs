//! The native half of `hive_core.MCTS`. The Python half calls `evaluate` between the steps here.

use std::sync::Arc;

use numpy::{
    PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyReadwriteArray3, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};

use super::arguments::{self, Integer};
use super::arrays::{self, Sparse, check_shape};
use super::errors::{HiveError, interruptible};
use super::network;
use crate::encoding::ACTIONS;
use crate::eval::Network;
use crate::mcts::{self, Extent, Settings, Verdict};
use crate::memory;

const MAX_SIMULATIONS: usize = 10_000_000;
const MAX_GAMES: usize = 1 << 18;
/// Room to unpack a network, which allocates in a way that can't fail.
const NETWORK_BYTES: usize = 12 << 20;

/// The keyword arguments of `MCTS`.
struct Options<'a, 'py>(&'a Bound<'py, PyAny>);

impl<'py> Options<'_, 'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, wanted: &str) -> PyResult<T> {
        let value = self.0.get_item(name)?;
        value.extract().map_err(|_| arguments::wrong_type(name, wanted, &value))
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
        let considered = self.count("considered", ACTIONS)?;
        Ok(Settings {
            simulations: self.count("simulations", MAX_SIMULATIONS)? as u32,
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
}

#[pymethods]
impl Forest {
    /// `network` is as for `Engine`, or a `bytearray` with the contents of such a file.
    #[new]
    #[pyo3(signature = (options, seed, threads, network = None))]
    fn new(
        options: &Bound<'_, PyAny>,
        seed: Option<&Bound<'_, PyAny>>,
        threads: Integer,
        network: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let (settings, seed) = (Options(options).checked()?, arguments::seed(options.py(), seed)?);
        let forest = mcts::Forest::new(settings, seed, threads.threads()?);
        memory::claim(NETWORK_BYTES)?;
        let network = match network.and_then(|network| network.cast::<PyByteArray>().ok()) {
            Some(contents) => Arc::new(Network::from_bytes(&contents.to_vec())?),
            None => network::load(network)?,
        };
        Ok(Self { forest, network })
    }

    fn network_checksum(&self) -> u32 {
        self.network.checksum
    }

    fn begin(&mut self, boards: &Bound<'_, PyList>, options: &Bound<'_, PyAny>) -> PyResult<()> {
        let settings = Options(options).checked()?;
        if boards.len() > MAX_GAMES {
            let message =
                format!("a search takes at most {MAX_GAMES} boards, not {}", boards.len());
            return Err(HiveError::new_err(message));
        }
        let games = arrays::games(boards)?;
        Ok(boards.py().detach(|| self.forest.begin(games, settings))?)
    }

    fn clear(&mut self) {
        self.forest.clear();
    }

    /// How many leaves wait. It passes over empty batches, so 0 is the end.
    fn batch_size(&mut self, py: Python<'_>) -> PyResult<usize> {
        while self.forest.batch().rows == 0 && !self.forest.is_done() {
            py.check_signals()?;
            py.detach(|| self.forest.advance(|_, _, _| 0.0))?;
        }
        Ok(self.forest.batch().rows)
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
                legal.extend(actions.iter().map(|&action| all[usize::from(action)]));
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
                legal.extend_from_slice(&priors[place.actions..][..actions.len()]);
                values[place.rows]
            })
        })?)
    }

    fn finish_alone(&mut self, py: Python<'_>) -> PyResult<()> {
        Ok(interruptible(py, |interrupt| self.forest.finish_alone(&self.network, interrupt))??)
    }

    /// For each game, the fields of an `MCTSResult`.
    fn results<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let results = PyList::empty(py);
        for found in self.forest.verdicts() {
            let (chosen, Verdict { choice, actions, visits, policy, value, win_in }) = found?;
            let actions = arrays::copied::<i16>(py, bytemuck::cast_slice(&actions))?;
            let visits = arrays::copied::<i32>(py, bytemuck::cast_slice(&visits))?;
            let policy = arrays::copied(py, &policy)?;
            results.append((chosen, choice, actions, visits, policy, value, win_in))?;
        }
        Ok(results)
    }
}
