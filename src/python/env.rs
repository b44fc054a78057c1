//! The native half of `hive_core.VectorEnv`. The Python half allocates the arrays, and lets one
//! thread in at a time.

use numpy::{
    IntoPyArray, PyArray1, PyReadonlyArray1, PyReadwriteArray2, PyReadwriteArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use super::arguments::{self, Integer};
use super::arrays::{self, Sparse};
use super::board::Board;
use crate::env::VectorEnv;

const MAX_GAMES: usize = 1 << 22;

#[pyclass(module = "hive_core._native")]
pub struct Episodes(Box<VectorEnv>);

#[pymethods]
impl Episodes {
    #[new]
    fn new(
        start: &Bound<'_, Board>,
        n: Integer,
        max_plies: Integer,
        seed: Option<&Bound<'_, PyAny>>,
        threads: Integer,
    ) -> PyResult<Self> {
        let (games, max_plies) = (
            n.count("n", 1..=MAX_GAMES)?,
            max_plies.count("max_plies", 1..=arguments::MAX_GAME_PLIES)?,
        );
        let seed = arguments::seed(start.py(), seed)?;
        Ok(Self(Box::new(VectorEnv::new(
            start.get().snapshot()?,
            games,
            max_plies,
            seed,
            threads.threads()?,
        )?)))
    }

    fn reset(
        &mut self,
        mut observations: PyReadwriteArray3<'_, i8>,
        seed: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        if seed.is_some() {
            self.0.reseed(arguments::seed(observations.py(), seed)?);
        }
        self.0.reset(arrays::observations(&mut observations, self.0.games())?);
        Ok(())
    }

    /// Returns five rows end to end: reward, terminated, truncated, mover and turn.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
        mut observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Bound<'py, PyArray1<i8>>> {
        let games = self.0.games();
        arrays::check_shape("actions", actions.shape(), &[games])?;
        // A copy, so that another thread can't change an action once it has been checked.
        let actions = actions.as_array().to_vec();
        let observations = arrays::observations(&mut observations, games)?;
        let reports = py.detach(|| self.0.step(&actions, observations))?;
        let mut rows = Vec::with_capacity(5 * games);
        rows.extend(reports.iter().map(|report| report.reward));
        rows.extend(reports.iter().map(|report| i8::from(report.terminated)));
        rows.extend(reports.iter().map(|report| i8::from(report.truncated)));
        rows.extend(reports.iter().map(|report| report.mover as i8));
        rows.extend(reports.iter().map(|report| report.turn as i8));
        Ok(rows.into_pyarray(py))
    }

    fn write_masks(&self, py: Python<'_>, mut masks: PyReadwriteArray2<'_, u8>) -> PyResult<()> {
        let masks = arrays::masks(&mut masks, self.0.games())?;
        py.detach(|| self.0.write_masks(masks));
        Ok(())
    }

    fn legal_actions<'py>(&self, py: Python<'py>) -> Sparse<'py> {
        arrays::sparse(py, self.0.legal_actions())
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.0.sample_actions().into_pyarray(py)
    }

    fn board(&self, index: Integer) -> PyResult<Board> {
        Ok(self.0.game(index.count("index", 0..=self.0.games() - 1)?).into())
    }
}
