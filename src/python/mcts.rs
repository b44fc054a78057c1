//! The native half of `hive_core.MCTS`. The Python half calls `evaluate` between the steps here.

use numpy::{
    IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyReadwriteArray3,
    PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::arguments::{self, Integer};
use super::arrays::{self, Sparse, check_shape};
use super::board::Board;
use super::errors::{HiveError, interruptible};
use crate::encoding::{self, ACTIONS};
use crate::mcts::{self, Settings, Verdict};
use crate::parallel::for_each;

const MAX_SIMULATIONS: usize = 10_000_000;
const MAX_GAMES: usize = 1 << 18;
const MASKS_PER_TASK: usize = 256;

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
pub struct Forest(mcts::Forest);

#[pymethods]
impl Forest {
    #[new]
    fn new(
        py: Python<'_>,
        options: &Bound<'_, PyAny>,
        seed: Option<&Bound<'_, PyAny>>,
        threads: Integer,
    ) -> PyResult<Self> {
        Ok(Self(mcts::Forest::new(
            Options(options).checked()?,
            arguments::seed(py, seed)?,
            threads.threads()?,
        )))
    }

    fn begin(
        &mut self,
        py: Python<'_>,
        boards: Vec<Bound<'_, Board>>,
        options: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        self.0.settings = Options(options).checked()?;
        if boards.len() > MAX_GAMES {
            let message =
                format!("a search takes at most {MAX_GAMES} boards, not {}", boards.len());
            return Err(HiveError::new_err(message));
        }
        let games = boards.iter().map(|board| board.get().snapshot()).collect::<PyResult<_>>()?;
        Ok(py.detach(|| self.0.begin(games))?)
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    /// How many leaves wait. It passes over empty batches, so 0 is the end.
    fn batch_size(&mut self, py: Python<'_>) -> PyResult<usize> {
        loop {
            let rows = self.0.leaves().count();
            if rows > 0 || self.0.is_done() {
                return Ok(rows);
            }
            py.check_signals()?;
            py.detach(|| self.0.advance(|_, _, _| 0.0))?;
        }
    }

    fn write_batch(
        &self,
        py: Python<'_>,
        mut observations: PyReadwriteArray3<'_, i8>,
        mut masks: Option<PyReadwriteArray2<'_, u8>>,
    ) -> PyResult<()> {
        let leaves: Vec<_> = self.0.leaves().collect();
        let observations = arrays::observations(&mut observations, leaves.len())?;
        let masks = masks.as_mut().map(|masks| arrays::masks(masks, leaves.len())).transpose()?;
        py.detach(|| {
            for (observation, leaf) in observations.iter_mut().zip(&leaves) {
                *observation = leaf.observation;
            }
            let tasks = masks
                .unwrap_or_default()
                .chunks_mut(MASKS_PER_TASK)
                .zip(leaves.chunks(MASKS_PER_TASK));
            for_each(tasks, self.0.threads, |(masks, leaves)| {
                for (mask, leaf) in masks.iter_mut().zip(leaves) {
                    encoding::write_mask(&leaf.actions, mask);
                }
            });
        });
        Ok(())
    }

    fn legal_actions<'py>(&self, py: Python<'py>) -> Sparse<'py> {
        arrays::sparse(py, self.0.leaves().map(|leaf| &leaf.actions[..]))
    }

    fn answer(
        &mut self,
        py: Python<'_>,
        priors: PyReadonlyArray2<'_, f32>,
        values: PyReadonlyArray1<'_, f32>,
    ) -> PyResult<()> {
        let rows = self.0.leaves().count();
        check_shape("the priors from evaluate", priors.shape(), &[rows, ACTIONS])?;
        check_shape("the values from evaluate", values.shape(), &[rows])?;
        let (priors, values) = (priors.as_array(), values.as_array());
        Ok(py.detach(|| {
            self.0.advance(|row, leaf, legal| {
                let all = priors.row(row);
                legal.extend(leaf.actions.iter().map(|&action| all[usize::from(action)]));
                values[row]
            })
        })?)
    }

    fn answer_sparse(
        &mut self,
        py: Python<'_>,
        priors: PyReadonlyArray1<'_, f32>,
        values: PyReadonlyArray1<'_, f32>,
    ) -> PyResult<()> {
        let mut offsets = vec![0];
        self.0
            .leaves()
            .for_each(|leaf| offsets.push(offsets[offsets.len() - 1] + leaf.actions.len()));
        check_shape("the priors from evaluate", priors.shape(), &offsets[offsets.len() - 1..])?;
        check_shape("the values from evaluate", values.shape(), &[offsets.len() - 1])?;
        let (priors, values) = (priors.as_slice()?, values.as_array());
        Ok(py.detach(|| {
            self.0.advance(|row, _, legal| {
                legal.extend_from_slice(&priors[offsets[row]..offsets[row + 1]]);
                values[row]
            })
        })?)
    }

    fn finish_alone(&mut self, py: Python<'_>) -> PyResult<()> {
        Ok(interruptible(py, |interrupt| self.0.finish_alone(interrupt))??)
    }

    /// For each game, the fields of an `MCTSResult`.
    fn results(&mut self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        let verdicts = py
            .detach(|| self.0.verdicts())
            .ok_or_else(|| HiveError::new_err("the search hasn't ended"))?;
        let fields = |(chosen, Verdict { choice, actions, visits, policy, value, win_in })| {
            let actions = bytemuck::cast_vec::<_, i16>(actions).into_pyarray(py);
            let visits = bytemuck::cast_vec::<_, i32>(visits).into_pyarray(py);
            (chosen, choice, actions, visits, policy.into_pyarray(py), value, win_in)
                .into_py_any(py)
        };
        verdicts.into_iter().map(fields).collect()
    }
}
