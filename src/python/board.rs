//! `hive_core.Board`.
//!
//! Each method reads its arguments, locks the game, computes, unlocks, and only then builds Python
//! objects. No Python code runs under the lock, so threads can share a board.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple, PyType};

use super::arguments::{self, Integer};
use super::errors::interruptible;
use super::moves::{self, GivenMove};
use super::pickle;
use crate::game::{Game, Options};
use crate::hex::Hex;
use crate::notation::{MoveText, read_game, write_game};
use crate::parallel::Interrupt;
use crate::perft::{MAX_DEPTH, Perft};
use crate::piece::{Color, Piece};
use crate::position::{AnyPosition, GameType, Move, MoveTable, Outcome};

/// A game of Hive, from a game type or a whole UHP game string.
///
/// `tournament` bans the Queen on each side's first turn. `repetition` draws the game at the third
/// occurrence of a position.
#[pyclass(module = "hive_core", frozen, weakref)]
#[cfg_attr(not(feature = "abi3"), pyo3(immutable_type))]
pub struct Board {
    /// Boxed, because Python doesn't align an object for vectors.
    game: Mutex<Box<Game>>,
}

impl From<Game> for Board {
    fn from(game: Game) -> Self {
        Self { game: Mutex::new(Box::new(game)) }
    }
}

impl Board {
    pub fn game(&self) -> MutexGuard<'_, Box<Game>> {
        self.game.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn snapshot(&self) -> PyResult<Game> {
        let copy = self.game().try_clone();
        Ok(copy?)
    }

    fn position(&self) -> AnyPosition {
        self.game().position().clone()
    }
}

fn counter<'a>(threads: usize, lists_last_ply: bool, interrupt: &'a Interrupt) -> Perft<'a> {
    Perft { threads, lists_last_ply, interrupt }
}

fn no_move_played() -> PyErr {
    PyIndexError::new_err("no move has been played")
}

#[pymethods]
impl Board {
    #[new]
    #[pyo3(
        signature = (game = GameText(None), *, tournament = false, repetition = true),
        text_signature = "(game='Base+MLP', *, tournament=False, repetition=True)"
    )]
    fn new(game: GameText<'_>, tournament: bool, repetition: bool) -> PyResult<Self> {
        let options = Options { tournament, repetition };
        Ok(match game.0 {
            Some(text) => read_game(&text.to_string_lossy(), options)?.into(),
            None => Game::new(GameType::FULL, options).into(),
        })
    }

    /// Each legal move once, by piece, then row, then column.
    ///
    /// A side that is stuck has `[Move.PASS]`. A finished game has none.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let (game, mut table) = (self.game(), MoveTable::new());
        let frame = game.outcome().is_none().then(|| game.position().tabulate_moves(&mut table));
        drop(game);
        frame.map_or_else(|| Ok(PyList::empty(py)), |frame| moves::as_list(py, &table, frame))
    }

    /// The length of `legal_moves()`, without building the list.
    fn legal_move_count(&self) -> u32 {
        let game = self.game();
        if game.outcome().is_some() { 0 } else { game.position().legal_move_count() }
    }

    /// Whether `push` would take the move. Unreadable text raises `NotationError`.
    fn is_legal(&self, r#move: &Bound<'_, PyAny>) -> PyResult<bool> {
        let given = GivenMove::read(r#move)?;
        let game = self.game();
        Ok(given.resolve(&game).is_ok_and(|candidate| game.is_legal(candidate)))
    }

    /// Play a `Move` or UHP text, or raise and leave the board as it was.
    fn push(&self, r#move: &Bound<'_, PyAny>) -> PyResult<()> {
        let given = GivenMove::read(r#move)?;
        let mut game = self.game();
        let candidate = given.resolve(&game)?;
        Ok(game.push(candidate)?)
    }

    /// Take back the last move and return it. Raises `IndexError` at the start.
    fn pop(&self) -> PyResult<Move> {
        self.game().pop().ok_or_else(no_move_played)
    }

    /// The last move. Raises `IndexError` at the start.
    fn peek(&self) -> PyResult<Move> {
        self.game().history().next_back().ok_or_else(no_move_played)
    }

    /// A legal move as UHP text, in the spelling that every engine reads.
    fn uhp(&self, r#move: &Bound<'_, PyAny>) -> PyResult<String> {
        let given = GivenMove::read(r#move)?;
        let game = self.game();
        Ok(MoveText::of(game.position(), given.checked(&game)?).to_string())
    }

    /// The legal move that UHP text means in this position.
    fn parse_uhp(&self, text: &Bound<'_, PyAny>) -> PyResult<Move> {
        let given = GivenMove::Text(MoveText::read(&arguments::text("text", text)?)?);
        Ok(given.checked(&self.game())?)
    }

    /// The game as `Type;State;Turn;move;move;...`.
    fn game_string(&self) -> String {
        write_game(&self.game())
    }

    /// The side to move.
    #[getter]
    fn turn(&self) -> Color {
        self.game().position().turn()
    }

    /// How many moves have been played, passes included.
    #[getter]
    fn ply(&self) -> u32 {
        self.game().position().ply()
    }

    /// `Base` to `Base+MLP`.
    #[getter]
    fn game_type(&self) -> String {
        self.game().position().game_type().to_string()
    }

    /// Whether the Queen is banned on each side's first turn.
    #[getter]
    fn tournament(&self) -> bool {
        self.game().options().tournament
    }

    /// Whether the third occurrence of a position draws the game.
    #[getter]
    fn repetition(&self) -> bool {
        self.game().options().repetition
    }

    /// How the game ended, or None while it goes on.
    #[getter]
    fn outcome(&self) -> Option<Outcome> {
        self.game().outcome()
    }

    /// The moves played so far, as a new list.
    #[getter]
    fn history(&self) -> Vec<Move> {
        self.game().history().collect()
    }

    /// The piece that last moved, if it is the mover's, or is beside a possible thrower.
    #[getter]
    fn stunned(&self) -> Option<Piece> {
        self.game().position().stunned()
    }

    /// A 64-bit number that is equal for positions that the repetition rule calls the same.
    ///
    /// It is the same on every machine and in every release. It leaves out the game type.
    #[getter]
    fn key(&self) -> u64 {
        self.game().position().key()
    }

    /// Like `key`, and also equal for the 12 rotations and mirror images of a position.
    fn canonical_key(&self) -> u64 {
        self.game().position().canonical_key()
    }

    /// The piece's cell, or None if it isn't on the board.
    fn location(&self, piece: &Bound<'_, PyAny>) -> PyResult<Option<Hex>> {
        let piece = arguments::piece(piece)?;
        Ok(self.game().position().location(piece))
    }

    /// The pieces on a cell, from the bottom up.
    fn stack_at<'py>(&self, cell: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyTuple>> {
        let hex = arguments::cell(cell)?;
        let stack = self.game().position().stack_at(hex);
        PyTuple::new(cell.py(), stack)
    }

    /// The pieces on each occupied cell, from the bottom up.
    fn stacks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (position, stacks) = (self.position(), PyDict::new(py));
        let grounded = position.placed().into_iter().filter(|&piece| position.level(piece) == 0);
        for hex in grounded.filter_map(|piece| position.location(piece)) {
            stacks.set_item(hex, PyTuple::new(py, position.stack_at(hex))?)?;
        }
        Ok(stacks)
    }

    /// The side's pieces that aren't placed yet.
    fn hand(&self, color: &Bound<'_, PyAny>) -> PyResult<Vec<Piece>> {
        let own = arguments::color(color)?.pieces();
        Ok((self.game().position().in_hand() & own).into_iter().collect())
    }

    /// The pieces of both sides that the one-hive rule holds.
    fn pinned(&self) -> HashSet<Piece> {
        self.game().position().pinned().into_iter().collect()
    }

    /// How many cells beside the side's Queen are occupied; 0 while she is in hand.
    fn queen_neighbors(&self, color: &Bound<'_, PyAny>) -> PyResult<u32> {
        let color = arguments::color(color)?;
        Ok(self.game().position().queen_neighbors(color))
    }

    /// Count the sequences of `depth` moves. A pass is a move, and repetition is ignored.
    #[pyo3(signature = (depth, *, threads = Integer::new(1)), text_signature = "($self, depth, *, threads=1)")]
    fn perft(&self, py: Python<'_>, depth: Integer, threads: Integer) -> PyResult<u64> {
        let (depth, threads) = (depth.count("depth", 0..=MAX_DEPTH)?, threads.threads()?);
        let position = self.position();
        interruptible(py, |interrupt| counter(threads, false, interrupt).count(&position, depth))
    }

    /// `perft`, with the last ply's moves written to lists. It is for benchmarks.
    fn _perft_listed(&self, py: Python<'_>, depth: Integer) -> PyResult<u64> {
        let (depth, position) = (depth.count("depth", 0..=MAX_DEPTH)?, self.position());
        interruptible(py, |interrupt| counter(1, true, interrupt).count(&position, depth))
    }

    /// The part of `perft(depth)` under each first move.
    #[pyo3(signature = (depth, *, threads = Integer::new(1)), text_signature = "($self, depth, *, threads=1)")]
    fn divide<'py>(
        &self,
        py: Python<'py>,
        depth: Integer,
        threads: Integer,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (depth, threads) = (depth.count("depth", 1..=MAX_DEPTH)?, threads.threads()?);
        let (position, counts) = (self.position(), PyDict::new(py));
        let divide =
            |interrupt: &Interrupt| counter(threads, false, interrupt).divide(&position, depth);
        for (first, count) in interruptible(py, divide)? {
            counts.set_item(first, count)?;
        }
        Ok(counts)
    }

    /// An independent board with the same history and rule options.
    fn copy(&self) -> PyResult<Self> {
        Ok(self.snapshot()?.into())
    }

    fn __copy__(&self) -> PyResult<Self> {
        self.copy()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, Bound<'py, PyTuple>, pickle::State)> {
        let state = pickle::state_of(&self.snapshot()?);
        Ok((py.get_type::<Self>(), PyTuple::empty(py), state))
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(&self, state: &Bound<'_, PyAny>) -> PyResult<()> {
        let game = pickle::game_of(state)?;
        **self.game() = game;
        Ok(())
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        let other = other.get().snapshot()?;
        Ok(**self.game() == other)
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("hive_core._diagram")?.call_method1("diagram", (self.stacks(py)?,))
    }

    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("hive_core.svg")?.call_method1("board", (this,))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let game = self.snapshot()?;
        let Options { tournament, repetition } = game.options();
        let text = PyString::new(py, &write_game(&game)).repr()?;
        let tournament = if tournament { ", tournament=True" } else { "" };
        let repetition = if repetition { "" } else { ", repetition=False" };
        Ok(format!("Board({text}{tournament}{repetition})"))
    }
}

/// The constructor's first argument. `None` stands for the default, and can't be passed.
struct GameText<'py>(Option<Bound<'py, PyString>>);

impl<'py> FromPyObject<'_, 'py> for GameText<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let text = value.cast::<PyString>();
        let text = text.map_err(|_| arguments::wrong_type("game", "a str", &value))?;
        Ok(Self(Some(text.to_owned())))
    }
}
