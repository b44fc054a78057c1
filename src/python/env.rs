//! The native halves of `hive_core.VectorEnv` and `hive_core.gymnasium`. The Python halves allocate
//! the large arrays.

use numpy::{
    PyArray1, PyArray2, PyReadonlyArray1, PyReadwriteArray2, PyReadwriteArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arguments::{self, Integer};
use super::arrays::{self, Sparse};
use super::board::Board;
use super::errors::interruptible;
use super::moves::GivenMove;
use crate::encoding::Action;
use crate::env::{self, EnginePlayer, Order, Report, Saved, SavedSeat, SavedStream, VectorEnv};
use crate::error::Error;
use crate::memory;
use crate::position::Move;
use crate::search::Level;

const MAX_GAMES: usize = 1 << 22;

/// Five rows, with a column for each game: reward, terminated, truncated, mover and turn.
type Reports<'py> = Bound<'py, PyArray2<i8>>;

fn as_rows(
    py: Python<'_>,
    reports: impl ExactSizeIterator<Item = Report>,
) -> PyResult<Reports<'_>> {
    let games = reports.len();
    arrays::filled(py, (5, games), |rows| {
        for (game, Report { reward, terminated, truncated, mover, turn }) in reports.enumerate() {
            let column = [reward, terminated.into(), truncated.into(), mover as i8, turn as i8];
            column
                .into_iter()
                .enumerate()
                .for_each(|(row, value)| rows[row * games + game] = value);
        }
        Ok(())
    })
}

/// A copy, so that another thread can't change a number once it has been checked.
fn one_for_each<T: numpy::Element + Copy>(
    name: &str,
    numbers: &PyReadonlyArray1<'_, T>,
    games: usize,
) -> PyResult<Vec<T>> {
    arrays::check_shape(name, numbers.shape(), &[games])?;
    Ok(memory::collect(numbers.as_slice()?.iter().copied())?)
}

/// The fields of `Saved`, in order. Pickles hold this.
type SavedEpisodes<Starts, Count> = (Starts, Vec<(Vec<Action>, bool)>, Count, Count, SavedStream);

#[pyclass(module = "hive_core._native")]
pub struct Episodes(VectorEnv);

#[pymethods]
impl Episodes {
    #[new]
    fn new(
        starts: &Bound<'_, PyList>,
        n: Integer,
        max_plies: Integer,
        seed: Option<&Bound<'_, PyAny>>,
        threads: Integer,
    ) -> PyResult<Self> {
        let games = n.count("n", 1..=MAX_GAMES)?;
        let max_plies = max_plies.count("max_plies", 1..=arguments::MAX_GAME_PLIES)?;
        let (seed, threads) = (arguments::seed(starts.py(), seed)?, threads.threads()?);
        Ok(Self(VectorEnv::new(arrays::games(starts)?, games, max_plies, seed, threads)?))
    }

    fn save(&self) -> PyResult<SavedEpisodes<Vec<Board>, usize>> {
        let Saved { starts, episodes, max_plies, threads, random } = self.0.save()?;
        let starts = memory::collect(starts.into_iter().map(Board::from))?;
        Ok((starts, episodes, max_plies, threads, random))
    }

    #[staticmethod]
    fn restored(saved: SavedEpisodes<Bound<'_, PyList>, Integer>) -> PyResult<Self> {
        let (starts, episodes, max_plies, threads, random) = saved;
        let (starts, threads) = (arrays::games(&starts)?, threads.threads()?);
        let max_plies = max_plies.count("max_plies", 1..=arguments::MAX_GAME_PLIES)?;
        if episodes.is_empty() {
            return Err(Error::Invalid("it has no games".into()).into());
        }
        Ok(Self(VectorEnv::restored(Saved { starts, episodes, max_plies, threads, random })?))
    }

    fn reseed(&mut self, seed: &Bound<'_, PyAny>) -> PyResult<()> {
        self.0.reseed(arguments::seed(seed.py(), Some(seed))?);
        Ok(())
    }

    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        mut observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Reports<'py>> {
        let observations = arrays::observations(&mut observations, self.0.games())?;
        as_rows(py, py.detach(|| self.0.reset(observations))?.into_iter())
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
        mut observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Reports<'py>> {
        let actions = one_for_each("actions", &actions, self.0.games())?;
        let observations = arrays::observations(&mut observations, self.0.games())?;
        as_rows(py, py.detach(|| self.0.step(&actions, observations))?.into_iter())
    }

    fn write_masks(&self, py: Python<'_>, mut masks: PyReadwriteArray2<'_, u8>) -> PyResult<()> {
        let masks = arrays::masks(&mut masks, self.0.games())?;
        py.detach(|| self.0.write_masks(masks));
        Ok(())
    }

    fn legal_actions<'py>(&self, py: Python<'py>) -> PyResult<Sparse<'py>> {
        arrays::sparse(py, self.0.games(), self.0.legal_action_count(), |ends, actions| {
            self.0.write_legal_actions(ends, actions)
        })
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        arrays::filled(py, self.0.games(), |chosen| {
            self.0.sample_actions(chosen);
            Ok(())
        })
    }

    fn board(&self, index: Integer) -> PyResult<Board> {
        Ok(self.0.game(index.count("index", 0..=self.0.games() - 1)?)?.into())
    }
}

/// Who replies to the agent.
enum Player {
    Random,
    Engine(EnginePlayer),
    /// From lists of the games' numbers, boards and seeds to a list with a move for each.
    Function(Py<PyAny>),
}

#[pyclass(module = "hive_core._native")]
pub struct Opponents {
    opponents: env::Opponents,
    player: Player,
}

/// The reports, and the games that an illegal action has lost.
type Results<'py> = (Reports<'py>, Bound<'py, PyArray1<bool>>);

impl Opponents {
    fn games(&self, env: &VectorEnv) -> PyResult<usize> {
        arrays::check_shape("the games", &[env.games()], &[self.opponents.games()])?;
        Ok(env.games())
    }

    fn replies(
        &self,
        py: Python<'_>,
        env: &VectorEnv,
        orders: &[Order],
    ) -> PyResult<Option<Vec<Move>>> {
        let function = match &self.player {
            Player::Random => return Ok(None),
            Player::Engine(engine) => {
                let replies = interruptible(py, |interrupt| {
                    engine.replies(&self.opponents, env, orders, interrupt)
                });
                return Ok(Some(replies??));
            }
            Player::Function(function) => function,
        };
        let mut replies = memory::collect(orders.iter().map(|_| Move::Pass))?;
        let (mut asked, boards, seeds) = (Vec::new(), PyList::empty(py), PyList::empty(py));
        memory::reserve(&mut asked, orders.len())?;
        for (index, &order) in orders.iter().enumerate() {
            if let Some(game) = self.opponents.question(env, index, order)? {
                boards.append(Board::from(game.try_clone()?))?;
                seeds.append(self.opponents.reply_seed(index))?;
                asked.push((index, game));
            }
        }
        if asked.is_empty() {
            return Ok(Some(replies));
        }
        let numbers = PyList::new(py, asked.iter().map(|&(index, _)| index))?;
        let moves = function.bind(py).call1((numbers, boards, seeds))?;
        for (place, (index, game)) in asked.iter().enumerate() {
            let context = || format!("game {index}, the opponent's move: ");
            let reply = GivenMove::read(&moves.get_item(place)?)?.checked(game);
            replies[*index] = reply.map_err(|error| error.within(context()))?;
        }
        Ok(Some(replies))
    }

    fn carry_out<'py>(
        &mut self,
        env: &mut VectorEnv,
        orders: &[Order],
        mut observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Results<'py>> {
        let py = observations.py();
        let replies = self.replies(py, env, orders)?;
        let observations = arrays::observations(&mut observations, env.games())?;
        py.detach(|| self.opponents.carry_out(env, orders, replies.as_deref(), observations));
        let forfeited = memory::collect(orders.iter().map(|&order| order == Order::Forfeit))?;
        Ok((as_rows(py, self.opponents.reports())?, arrays::copied(py, &forfeited)?))
    }
}

#[pymethods]
impl Opponents {
    /// `player` is None for random moves, a level, or a function. `side` is None for a random one.
    #[new]
    fn new(
        episodes: PyRef<'_, Episodes>,
        player: Option<Bound<'_, PyAny>>,
        side: Option<&Bound<'_, PyAny>>,
        forfeits: bool,
    ) -> PyResult<Self> {
        let (side, seed) =
            (side.map(arguments::color).transpose()?, arguments::seed(episodes.py(), None)?);
        let player = match player {
            None => Player::Random,
            Some(function) if function.is_callable() => Player::Function(function.unbind()),
            Some(level) => Player::Engine(EnginePlayer::new(Level::new(level.extract()?)?)),
        };
        Ok(Self {
            opponents: env::Opponents::new(episodes.0.games(), side, forfeits, seed)?,
            player,
        })
    }

    fn save(&self) -> PyResult<Vec<SavedSeat>> {
        Ok(self.opponents.save()?)
    }

    fn restore(&mut self, episodes: PyRef<'_, Episodes>, seats: Vec<SavedSeat>) -> PyResult<()> {
        arrays::check_shape("the seats", &[seats.len()], &[self.games(&episodes.0)?])?;
        self.opponents.restore(&episodes.0, &seats);
        Ok(())
    }

    fn reseed(&mut self, index: Integer, seed: u64) -> PyResult<()> {
        self.opponents.reseed(index.count("index", 0..=self.opponents.games() - 1)?, seed);
        Ok(())
    }

    fn reset<'py>(
        &mut self,
        mut episodes: PyRefMut<'py, Episodes>,
        chosen: PyReadonlyArray1<'py, u8>,
        observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Results<'py>> {
        let chosen = one_for_each("reset_mask", &chosen, self.games(&episodes.0)?)?;
        let orders = self.opponents.plan_reset(&mut episodes.0, &chosen)?;
        self.carry_out(&mut episodes.0, &orders, observations)
    }

    fn step<'py>(
        &mut self,
        mut episodes: PyRefMut<'py, Episodes>,
        actions: PyReadonlyArray1<'py, i64>,
        observations: PyReadwriteArray3<'py, i8>,
    ) -> PyResult<Results<'py>> {
        let actions = one_for_each("actions", &actions, self.games(&episodes.0)?)?;
        let orders = self.opponents.plan_step(&mut episodes.0, &actions)?;
        self.carry_out(&mut episodes.0, &orders, observations)
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> Result<(), pyo3::PyTraverseError> {
        if let Player::Function(function) = &self.player { visit.call(function) } else { Ok(()) }
    }
}
