//! `solve` and `playouts`.

use pyo3::prelude::*;

use super::arguments::{self, Integer};
use super::board::Board;
use super::errors::{HiveError, interruptible};
use super::values::result_class;
use crate::game::Game;
use crate::parallel::on_large_stack;
use crate::position::Move;
use crate::search::{self, MAX_PLIES, Playouts, Tally};

const ONE: Integer = Integer::new(1);
const HUGE: usize = i64::MAX as usize;
/// A ply of a very long hive takes some 45 KB of stack, so this many fit any caller's thread.
const MOST_PLIES_IN_PLACE: usize = 10;

/// Every move that forces a win within `plies` plies, this one included. The answer is exact.
///
/// >>> from hive_core import Board, solve
/// >>> board = Board(r"Base;;;wG1;bG1 \wG1;wA1 /wG1;bQ -bG1;wA2 -wA1;bQ -wG1;wQ -wA2;bG2 -bG1")
/// >>> [board.uhp(move) for move in solve(board, 1)]
/// ['wQ -bQ']
#[pyfunction]
pub fn solve(board: &Bound<'_, Board>, plies: Integer) -> PyResult<Vec<Move>> {
    run_solver(board, plies, search::solve)
}

/// For each move of `solve`, the quickest win that begins with it, against the longest defence.
#[pyfunction]
pub fn winning_lines(board: &Bound<'_, Board>, plies: Integer) -> PyResult<Vec<Vec<Move>>> {
    run_solver(board, plies, search::winning_lines)
}

fn run_solver<T: Send>(
    board: &Bound<'_, Board>,
    plies: Integer,
    solver: impl Fn(&Game, usize, &dyn Fn() -> bool) -> T + Send + Sync,
) -> PyResult<T> {
    let (plies, game) = (plies.count("plies", 0..=MAX_PLIES)?, board.get().snapshot()?);
    if game.outcome().is_some() {
        return Err(HiveError::new_err("the game is over, so there is nothing to solve"));
    }
    interruptible(board.py(), |interrupt| {
        let work = || solver(&game, plies, &|| interrupt.is_raised());
        if plies <= MOST_PLIES_IN_PLACE { work() } else { on_large_stack(interrupt, work) }
    })
}

/// Play `n` games on from the board, each move uniform over the legal ones, and count the results.
///
/// A game that hasn't ended after `max_plies` more plies is unfinished. One seed gives one result,
/// at any number of threads.
///
/// >>> from hive_core import Board, playouts
/// >>> result = playouts(Board(), 100, max_plies=6, seed=1)
/// >>> result.unfinished, result.plies
/// (100, 600)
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
