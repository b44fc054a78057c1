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
use crate::error::Error;
use crate::game::{Game, Options};
use crate::hex::Hex;
use crate::notation::{self, MoveText, read_game, write_game};
use crate::parallel::with_stack_for;
use crate::perft::{MAX_DEPTH, Perft};
use crate::piece::{Color, Piece};
use crate::position::{AnyPosition, GameType, Layout, Move, Orientations, Outcome};
use crate::rules::SetUp;

/// A game of Hive, from a game type, a whole UHP game string, a position string or a HOP.
///
/// `tournament` bans the Queen on each side's first turn. `repetition` draws the game at the third
/// occurrence of a position.
///
/// >>> board = Board("Base")
/// >>> board.push("wS1")
/// >>> board.push(board.legal_moves()[0])
/// >>> board.game_string()
/// 'Base;InProgress;White[2];wS1;bQ \\wS1'
// The class is mutable, because the package adds the method that draws it in a notebook.
#[pyclass(module = "hive_core", frozen, weakref)]
pub struct Board {
    /// Boxed, because Python doesn't align an object for vectors.
    game: Mutex<Box<Game>>,
    /// Whether the board is lent to a user's evaluation, which may only read it.
    is_read_only: bool,
}

impl From<Game> for Board {
    fn from(game: Game) -> Self {
        Self { game: Mutex::new(Box::new(game)), is_read_only: false }
    }
}

pub const READ_ONLY: &str = "an evaluation may only read its board: it can't push or pop moves";

impl Board {
    pub fn read_only(game: Game) -> Self {
        Self { is_read_only: true, ..game.into() }
    }

    fn game_to_change(&self) -> PyResult<MutexGuard<'_, Box<Game>>> {
        if self.is_read_only {
            return Err(Error::Invalid(READ_ONLY.into()).into());
        }
        Ok(self.game())
    }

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

/// What `from_stacks` and `from_diagram` share.
fn set_up(
    layout: Layout,
    turn: &Bound<'_, PyAny>,
    game: GameText<'_>,
    last_moved: Option<&Bound<'_, PyAny>>,
    ply: Option<Integer>,
    options: Options,
) -> PyResult<Board> {
    let read_type = |text: Bound<'_, PyString>| notation::read_game_type(&text.to_string_lossy());
    let set_up = SetUp {
        layout,
        game_type: game.0.map_or(Ok(GameType::FULL), read_type)?,
        turn: notation::read_color(&arguments::text("turn", turn)?)?,
        last_moved: last_moved.map(arguments::piece).transpose()?,
        ply: ply.map(Integer::get),
    };
    Ok(Game::set_up(&set_up, options)?.into())
}

/// Runs a count of this depth without the GIL.
fn counting<T: Send>(
    py: Python<'_>,
    depth: usize,
    threads: usize,
    count: impl Fn(Perft) -> T + Send + Sync,
) -> PyResult<T> {
    interruptible(py, |interrupt| {
        let work = || count(Perft { threads, lists_last_ply: false, interrupt });
        with_stack_for(depth, interrupt, work)
    })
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

    /// A board that starts from these stacks, given as `stacks()` gives them.
    ///
    /// `last_moved` is the piece that was moved or thrown, not placed, on the last ply. `ply` is by
    /// default the least that fits the pieces and the turn. An impossible position raises `HiveError`.
    ///
    /// >>> board = Board.from_stacks({(0, 0): ["wQ"], (1, 0): ["bQ", "wB1"]}, turn="black")
    /// >>> board.ply, board.legal_moves()
    /// (3, [Move.PASS])
    #[staticmethod]
    #[pyo3(
        signature = (stacks, *, turn, game = GameText(None), last_moved = None, ply = None, tournament = false, repetition = true),
        text_signature = "(stacks, *, turn, game='Base+MLP', last_moved=None, ply=None, tournament=False, repetition=True)"
    )]
    fn from_stacks(
        stacks: &Bound<'_, PyAny>,
        turn: &Bound<'_, PyAny>,
        game: GameText<'_>,
        last_moved: Option<&Bound<'_, PyAny>>,
        ply: Option<Integer>,
        tournament: bool,
        repetition: bool,
    ) -> PyResult<Self> {
        let layout = arguments::layout(stacks)?;
        set_up(layout, turn, game, last_moved, ply, Options { tournament, repetition })
    }

    /// Like `from_stacks`, from a diagram: what `str(board)` prints, or a similar one that you
    /// type.
    ///
    /// The first piece of the top row goes on (0, 0). The dots are optional.
    ///
    /// >>> board = Board.from_diagram("""
    /// ...     wQ  bQ
    /// ...       wA1
    /// ... """, turn="white")
    /// >>> board.location("wA1")
    /// Hex(q=0, r=1)
    #[staticmethod]
    #[pyo3(
        signature = (text, *, turn, game = GameText(None), last_moved = None, ply = None, tournament = false, repetition = true),
        text_signature = "(text, *, turn, game='Base+MLP', last_moved=None, ply=None, tournament=False, repetition=True)"
    )]
    fn from_diagram(
        text: &Bound<'_, PyAny>,
        turn: &Bound<'_, PyAny>,
        game: GameText<'_>,
        last_moved: Option<&Bound<'_, PyAny>>,
        ply: Option<Integer>,
        tournament: bool,
        repetition: bool,
    ) -> PyResult<Self> {
        let layout = notation::read_diagram(&arguments::text("text", text)?)?;
        set_up(layout, turn, game, last_moved, ply, Options { tournament, repetition })
    }

    /// Each legal move once, ordered by piece, then by row, then by column.
    ///
    /// A side that is stuck has `[Move.PASS]`. A finished game has none.
    ///
    /// >>> Board("Base", tournament=True).legal_moves()[:2]
    /// [Move('wS1', (0, 0)), Move('wB1', (0, 0))]
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let game = self.game();
        let listed = game.outcome().is_none().then(|| game.position().ordered_moves());
        drop(game);
        listed.map_or_else(|| Ok(PyList::empty(py)), |listed| moves::as_list(py, &listed))
    }

    /// The length of `legal_moves()`, without building the list.
    fn legal_move_count(&self) -> u32 {
        let game = self.game();
        if game.outcome().is_some() { 0 } else { game.position().legal_move_count() }
    }

    /// The legal moves of one piece: its placements, its walks, and throws of it.
    ///
    /// >>> Board("Base;InProgress;White[2];wQ;bQ wQ-").moves_of("wQ")
    /// [Move('wQ', (1, -1)), Move('wQ', (0, 1))]
    fn moves_of(&self, piece: &Bound<'_, PyAny>) -> PyResult<Vec<Move>> {
        let piece = arguments::piece(piece)?;
        let game = self.game();
        Ok(if game.outcome().is_some() { Vec::new() } else { game.position().moves_of(piece) })
    }

    /// How many legal moves each piece on the board has on its own side's turn, in the order of `Piece`.
    ///
    /// The waiting side is counted as after `push_null()`. A throw counts only for a piece of the
    /// thrower's side. It is 0 for a piece in hand, and once the game is over.
    ///
    /// >>> counts = Board("Base;InProgress;White[2];wQ;bQ wQ-").mobility()
    /// >>> sum(counts[:14]), sum(counts[14:])
    /// (2, 2)
    fn mobility<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let game = self.game();
        let counts = game.outcome().is_none().then(|| game.position().mobility());
        drop(game);
        let counts = counts.unwrap_or_default();
        PyList::new(py, Piece::ALL.map(|piece| counts[piece.index()]))
    }

    /// Whether `push` would take the move. Unreadable text raises `NotationError`.
    fn is_legal(&self, r#move: &Bound<'_, PyAny>) -> PyResult<bool> {
        let given = GivenMove::read(r#move)?;
        let game = self.game();
        Ok(given.resolve(&game).is_ok_and(|candidate| game.is_legal(candidate)))
    }

    /// Play a `Move` or UHP text. An illegal move raises, and leaves the board as it was.
    ///
    /// >>> board = Board("Base;;;wS1;bG1 wS1-")
    /// >>> board.push("wQ bG1-")
    /// Traceback (most recent call last):
    /// hive_core.IllegalMoveError: wQ can't be placed there: it would touch a black piece
    fn push(&self, r#move: &Bound<'_, PyAny>) -> PyResult<()> {
        let given = GivenMove::read(r#move)?;
        let mut game = self.game_to_change()?;
        let candidate = given.resolve(&game)?;
        Ok(game.push(candidate)?)
    }

    /// Give the turn away, for a search's null move. `pop()` takes it back.
    ///
    /// It is refused while the mover's Queen is in hand. The history shows it as `Move.PASS`, and
    /// while it is there the game can't be written out or pickled. It never counts toward a
    /// repetition: the count starts afresh with the move after it.
    fn push_null(&self) -> PyResult<()> {
        let pushed = self.game_to_change()?.push_null();
        Ok(pushed?)
    }

    /// Play on from a draw by repetition, as players do who don't claim it.
    ///
    /// The next move that repeats a position a third time, or more, is a draw again. It raises
    /// `HiveError` unless the game is drawn by repetition.
    fn decline_draw(&self) -> PyResult<()> {
        let mut game = self.game_to_change()?;
        if game.outcome() != Some(Outcome::Repetition) {
            return Err(Error::Invalid("there is no draw by repetition to decline".into()).into());
        }
        game.waive_repetition();
        Ok(())
    }

    /// Take back the last move and return it. Raises `IndexError` at the start.
    fn pop(&self) -> PyResult<Move> {
        self.game_to_change()?.pop().ok_or_else(no_move_played)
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

    /// Moves that follow one another from this position, such as a `pv`, as UHP text.
    ///
    /// Like a game string, the line may play on past a draw by repetition.
    ///
    /// >>> Board().uhp_line([Move("wS1", (0, 0)), Move("bG1", (1, 0))])
    /// ['wS1', 'bG1 wS1-']
    fn uhp_line(&self, moves: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        if moves.is_instance_of::<PyString>() {
            return Err(arguments::wrong_type("moves", "a sequence of moves", moves));
        }
        let (mut game, mut texts) = (self.snapshot()?, Vec::new());
        for given in moves.try_iter()? {
            game.waive_repetition();
            let legal = GivenMove::read(&given?)?.checked(&game);
            let legal = legal
                .map_err(|error| error.within(format!("move {} of the line: ", texts.len() + 1)))?;
            texts.push(MoveText::of(game.position(), legal).to_string());
            game.push(legal)?;
        }
        Ok(texts)
    }

    /// A legal move as a number from 1 to 2**29 - 1, to keep in a table under `key`.
    ///
    /// With `canonical`, it is to keep under `canonical_key()`: it means the same in every rotation
    /// and mirror image, and moves that are twins in a symmetric position get one number.
    ///
    /// >>> first = Board("Base;InProgress;White[2];wQ;bQ wQ-")
    /// >>> drifted = Board.from_stacks({(5, 5): ["wQ"], (6, 5): ["bQ"]}, turn="white", game="Base")
    /// >>> table = {first.key: first.pack_move(Move("wQ", (0, 1)))}
    /// >>> drifted.unpack_move(table[drifted.key])
    /// Move('wQ', (5, 6))
    #[pyo3(signature = (r#move, *, canonical = false))]
    fn pack_move(&self, r#move: &Bound<'_, PyAny>, canonical: bool) -> PyResult<u32> {
        let given = GivenMove::read(r#move)?;
        let game = self.game();
        let (position, legal) = (game.position(), given.checked(&game)?);
        Ok(if canonical {
            Orientations::of(position).pack(position, legal)
        } else {
            position.pack_move(legal)
        })
    }

    /// The legal move that a number from `pack_move` means here, or None. It takes any integer.
    ///
    /// Give `canonical` as it was given to `pack_move`. Of symmetric twins, this returns the first
    /// in `legal_moves()`.
    #[pyo3(signature = (code, *, canonical = false))]
    fn unpack_move(&self, code: Integer, canonical: bool) -> Option<Move> {
        let (game, packed) = (self.game(), code.get().try_into().ok()?);
        let position = game.position();
        if canonical {
            return Orientations::of(position).find(position, &game.legal_moves(), packed);
        }
        position.unpack_move(packed).filter(|&candidate| game.is_legal(candidate))
    }

    /// The game as `Start;State;Turn;move;move;...`, where `Start` is `board.start`.
    fn game_string(&self) -> PyResult<String> {
        let game = self.game();
        let text = game.check_no_null_move().map(|()| write_game(&game));
        drop(game);
        Ok(text?)
    }

    /// Raises if the history has a null move, which code that replays it would take for a pass.
    fn _check_no_null_move(&self) -> PyResult<()> {
        let checked = self.game().check_no_null_move();
        Ok(checked?)
    }

    /// The position as one line, without its history. `Board(text)` reads it back.
    ///
    /// >>> Board("Base;InProgress;Black[2];wS1;bG1 wS1-;wQ /wS1").position_string()
    /// 'hive1:Base:1,wS1,bG1/wQ:black:ply=3:at=-1,0'
    fn position_string(&self) -> PyResult<String> {
        Ok(notation::write_position(&self.position())?)
    }

    /// The position as a HOP, hivegame.com's position string. `Board(text)` reads it back.
    ///
    /// A HOP leaves out the ply, the place on the grid and the numbers of like pieces.
    ///
    /// >>> Board("Base;InProgress;Black[2];wS1;bG1 wS1-;wQ /wS1").hop()
    /// 'base,Q+S-g,b'
    fn hop(&self) -> String {
        notation::write_hop(&self.position())
    }

    /// What `history` starts from: the game type, or the position string of a set-up.
    #[getter]
    fn start(&self) -> String {
        notation::write_start(&self.game())
    }

    /// The side to move.
    #[getter]
    fn turn(&self) -> Color {
        self.game().position().turn()
    }

    /// How many moves have been played, passes included. A set-up board starts above 0.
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

    /// The piece that can't move, throw or be thrown on this ply, because it has just moved.
    ///
    /// It is None unless that piece belongs to the side to move, or touches a Pillbug or Mosquito
    /// of that side.
    #[getter]
    fn stunned(&self) -> Option<Piece> {
        self.game().position().stunned()
    }

    /// A 64-bit number that is equal for positions with the same stacks, turn and `stunned`.
    ///
    /// It is the same on every machine and in every release. It leaves out the game type.
    ///
    /// A key ignores where the hive lies on the grid, and which of two pieces of one kind is where.
    /// So a `Move` may be illegal in another position with the same key. To keep a move under a
    /// key, use `pack_move` and `unpack_move`.
    #[getter]
    fn key(&self) -> u64 {
        self.game().position().key()
    }

    /// Like `key`, but equal exactly for positions that are the same for repetition.
    ///
    /// Those have the same stacks, turn and legal moves: a stun counts only if it takes a move away.
    #[getter]
    fn repetition_key(&self) -> u64 {
        self.game().position().repetition_key()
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
        let layout = self.game().position().layout();
        layout.into_pyobject(py)
    }

    /// The side's pieces that aren't placed yet.
    fn hand(&self, color: &Bound<'_, PyAny>) -> PyResult<Vec<Piece>> {
        let own = arguments::color(color)?.pieces();
        Ok((self.game().position().in_hand() & own).into_iter().collect())
    }

    /// The pieces of both sides that can't be lifted without splitting the hive.
    fn pinned(&self) -> HashSet<Piece> {
        self.game().position().pinned().into_iter().collect()
    }

    /// How many cells beside the side's Queen are occupied; 0 while she is in hand.
    fn queen_neighbors(&self, color: &Bound<'_, PyAny>) -> PyResult<u32> {
        let color = arguments::color(color)?;
        Ok(self.game().position().queen_neighbors(color))
    }

    /// Count the sequences of `depth` moves. A pass is a move, and repetition is ignored.
    ///
    /// >>> Board("Base", tournament=True).perft(3)
    /// 1440
    #[pyo3(signature = (depth, *, threads = Integer::new(1)), text_signature = "($self, depth, *, threads=1)")]
    fn perft(&self, py: Python<'_>, depth: Integer, threads: Integer) -> PyResult<u64> {
        let (depth, threads) = (depth.count("depth", 0..=MAX_DEPTH)?, threads.threads()?);
        let position = self.position();
        counting(py, depth, threads, |perft| perft.count(&position, depth))
    }

    /// `perft`, with the last ply's moves written to lists. It is for benchmarks.
    fn _perft_listed(&self, py: Python<'_>, depth: Integer) -> PyResult<u64> {
        let (depth, position) = (depth.count("depth", 0..=MAX_DEPTH)?, self.position());
        counting(py, depth, 1, |perft| {
            Perft { lists_last_ply: true, ..perft }.count(&position, depth)
        })
    }

    /// The count of `perft(depth)`, divided by first move.
    #[pyo3(signature = (depth, *, threads = Integer::new(1)), text_signature = "($self, depth, *, threads=1)")]
    fn divide<'py>(
        &self,
        py: Python<'py>,
        depth: Integer,
        threads: Integer,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (depth, threads) = (depth.count("depth", 1..=MAX_DEPTH)?, threads.threads()?);
        let (position, counts) = (self.position(), PyDict::new(py));
        for (first, count) in counting(py, depth, threads, |perft| perft.divide(&position, depth))?
        {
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
        let state = pickle::state_of(&self.snapshot()?)?;
        Ok((py.get_type::<Self>(), PyTuple::empty(py), state))
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(&self, state: &Bound<'_, PyAny>) -> PyResult<()> {
        let game = pickle::game_of(state)?;
        **self.game_to_change()? = game;
        Ok(())
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        let other = other.get().snapshot()?;
        Ok(**self.game() == other)
    }

    fn __str__(&self) -> String {
        notation::write_diagram(&self.position().layout())
    }

    /// The diagram of these stacks. `style(cell, text)` may change or colour a cell's text, but
    /// must keep its visible width.
    #[staticmethod]
    #[pyo3(signature = (stacks, style = None))]
    fn _draw_diagram(
        stacks: &Bound<'_, PyAny>,
        style: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<String> {
        notation::draw_diagram(&arguments::layout(stacks)?, |hex, text| match style {
            Some(style) => style.call1((hex, text))?.extract(),
            None => Ok(text),
        })
    }

    /// The stacks of a diagram, for the reference board.
    #[staticmethod]
    fn _read_diagram<'py>(text: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        notation::read_diagram(&arguments::text("text", text)?)?.into_pyobject(text.py())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let game = self.snapshot()?;
        if game.has_null_move() {
            let position = notation::write_any_position(game.position());
            return Ok(format!("<Board with a null move in its history, at {position}>"));
        }
        let Options { tournament, repetition } = game.options();
        let text = PyString::new(py, &write_game(&game)).repr()?;
        let tournament = if tournament { ", tournament=True" } else { "" };
        let repetition = if repetition { "" } else { ", repetition=False" };
        Ok(format!("Board({text}{tournament}{repetition})"))
    }
}

/// The argument `game`. `None` stands for the default, and can't be passed.
struct GameText<'py>(Option<Bound<'py, PyString>>);

impl<'py> FromPyObject<'_, 'py> for GameText<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let text = value.cast::<PyString>();
        let text = text.map_err(|_| arguments::wrong_type("game", "a str", &value))?;
        Ok(Self(Some(text.to_owned())))
    }
}
