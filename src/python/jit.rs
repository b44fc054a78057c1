//! `hive_core.jit.Board`, as plain Python sees it. Compiled code goes through `c_functions`.
//!
//! A call from Python costs far more than a faster back end would save, so these use the portable
//! one.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyIndexError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use super::arguments::{self, Integer};
use super::board::{Board, READ_ONLY};
use super::c_functions::{self, Handle};
use super::errors::HiveError;
use super::moves::GivenMove;
use super::network;
use crate::bitboard::{BackendKind, Portable};
use crate::encoding::COLUMNS;
use crate::error::Error;
use crate::hex::Hex;
use crate::piece::Piece;
use crate::position::Move;
use crate::search_board::{self, CELLS, MAX_LINE, Refusal, SearchBoard};

/// All refusals, in the order of their numbers.
const REFUSALS: [Refusal; 13] = {
    use Refusal::*;
    [
        IllegalMove,
        GameOver,
        QueenInHand,
        NothingToPop,
        TooDeep,
        NoMemory,
        ReadOnly,
        NoSuchColor,
        NoSuchPiece,
        NoSuchCell,
        NoSuchCode,
        NoSuchDirection,
        OtherThread,
    ]
};

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        let illegal = |reason: &str| Error::illegal(reason).into();
        match refusal {
            Refusal::IllegalMove => illegal("the code isn't that of a legal move in this position"),
            Refusal::GameOver => illegal("the game is over"),
            Refusal::QueenInHand => {
                illegal("the turn can't be given away: the mover's Queen isn't placed yet")
            }
            Refusal::NothingToPop => {
                PyIndexError::new_err("no move has been pushed on this jit.Board")
            }
            Refusal::TooDeep => {
                HiveError::new_err(format!("a jit.Board holds a line of at most {MAX_LINE} moves"))
            }
            Refusal::NoMemory => PyMemoryError::new_err("there is no memory left"),
            Refusal::ReadOnly => HiveError::new_err(READ_ONLY),
            Refusal::NoSuchColor => {
                HiveError::new_err("a color must be 0 for White or 1 for Black")
            }
            Refusal::NoSuchPiece => HiveError::new_err("a piece must be from 0 to 27"),
            Refusal::NoSuchCell => HiveError::new_err(format!(
                "a cell must be from 0 to {}, or -1 for none",
                CELLS - 1
            )),
            Refusal::NoSuchCode => illegal("the code isn't that of any move"),
            Refusal::NoSuchDirection => HiveError::new_err("a direction must be from 0 to 5"),
            Refusal::OtherThread => HiveError::new_err(
                "another thread is using this jit.Board: give each thread its own `board.copy()`",
            ),
        }
    }
}

/// A copy of a `Board` that works inside `@numba.njit` functions, and also in plain Python.
///
/// Everything in it is a number. White is 0, a piece is its index in `Piece`, and moves and cells
/// have integer codes. -1 stands for no move, piece, cell or winner. `seed` fixes `random_move`,
/// and `network` is the path of a network file for `evaluate` and `priors`.
///
/// A compiled call keeps other threads off a board until it returns, so give each a `copy()`.
///
/// >>> from hive_core import Board, jit
/// >>> board = jit.Board(Board("Base"))
/// >>> board.push(board.code("wS1"))
/// >>> board.turn, len(board.legal_moves())
/// (1, 30)
#[pyclass(name = "Board", module = "hive_core.jit", frozen)]
#[cfg_attr(not(feature = "abi3"), pyo3(immutable_type))]
pub struct JitBoard(pub(super) Arc<Handle>);

impl From<SearchBoard> for JitBoard {
    fn from(board: SearchBoard) -> Self {
        Self(Arc::new(Handle::new(board)))
    }
}

impl JitBoard {
    fn read<T>(&self, work: impl FnOnce(&SearchBoard) -> T) -> PyResult<T> {
        Ok(self.0.read(work)?)
    }

    /// Listing or checking moves counts as writing, since the board keeps the list.
    fn write<T>(&self, work: impl FnOnce(&mut SearchBoard) -> T) -> PyResult<T> {
        Ok(self.0.write(work)?)
    }
}

#[pymethods]
impl JitBoard {
    #[new]
    #[pyo3(signature = (board, *, seed = None, network = None))]
    fn new(
        board: &Bound<'_, PyAny>,
        seed: Option<&Bound<'_, PyAny>>,
        network: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let wrong = |_| arguments::wrong_type("board", "a hive_core.Board", board);
        let game = board.cast::<Board>().map_err(wrong)?.get().snapshot()?;
        let seed = arguments::seed(board.py(), seed)?;
        Ok(SearchBoard::new(game, network::load(network)?, seed).into())
    }

    /// A board of its own, with the same moves pushed. Many threads may copy one board at once.
    ///
    /// Each copy has its own random moves. They follow from `seed`, or else from this board's seed
    /// and the number of copies made before.
    #[pyo3(signature = (seed = None))]
    fn copy(&self, py: Python<'_>, seed: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let seed = seed.map(|seed| arguments::seed(py, Some(seed))).transpose()?;
        Ok(self.read(|board| board.copy(seed))??.into())
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py, None)
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(memo.py(), None)
    }

    /// The codes of the legal moves, as a new array.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        let codes = self.write(|board| {
            let mut codes = vec![0; board.legal_moves::<Portable>().len()];
            board.write_codes(&mut codes);
            codes
        })?;
        Ok(codes.into_pyarray(py))
    }

    /// The codes of one piece's legal moves, as a new array: its placements, walks, and throws of it.
    fn moves_of<'py>(
        &self,
        py: Python<'py>,
        piece: Integer,
    ) -> PyResult<Bound<'py, PyArray1<i32>>> {
        Ok(self.read(|board| board.moves_of(piece.get()))??.into_pyarray(py))
    }

    /// For each of `legal_moves()`, the network's logit of its being the best, as a new array.
    fn priors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(self.write(SearchBoard::priors::<Portable>)?.into_pyarray(py))
    }

    /// The length of `legal_moves()`, without building the array.
    fn legal_move_count(&self) -> PyResult<i64> {
        self.read(|board| board.legal_move_count::<Portable>())
    }

    /// Whether `push` would take the code, which may be any integer.
    fn is_legal(&self, code: Integer) -> PyResult<bool> {
        self.write(|board| board.is_legal::<Portable>(code.get()))
    }

    /// The code of a legal move, each as likely as any other.
    fn random_move(&self) -> PyResult<i64> {
        Ok(self.write(SearchBoard::random_move::<Portable>)??)
    }

    /// Play a move, or raise and leave the board as it was.
    fn push(&self, code: Integer) -> PyResult<()> {
        Ok(self.write(|board| board.push::<Portable>(code.get()))??)
    }

    /// Give the turn away, as `Board.push_null` does.
    fn push_null(&self) -> PyResult<()> {
        Ok(self.write(SearchBoard::push_null)??)
    }

    /// Take back the last move, and return its code; -1 for a null move.
    ///
    /// Raises `IndexError` at the position that this board was copied from.
    fn pop(&self) -> PyResult<i64> {
        Ok(self.write(SearchBoard::pop)??)
    }

    /// The side to move: 0 for White, 1 for Black.
    #[getter]
    fn turn(&self) -> PyResult<i64> {
        self.read(|board| board.position().turn() as i64)
    }

    /// The number of plies played, as in `Board.ply`.
    #[getter]
    fn ply(&self) -> PyResult<u32> {
        self.read(|board| board.position().ply())
    }

    /// The same number as `Board.key`. In compiled code it is a `uint64`.
    ///
    /// A key ignores where the hive lies, and a code doesn't. To keep a move under a key, use
    /// `pack_move`.
    #[getter]
    fn key(&self) -> PyResult<u64> {
        self.read(|board| board.key())
    }

    /// The same number as `Board.canonical_key()`. In compiled code it is a `uint64`.
    fn canonical_key(&self) -> PyResult<u64> {
        self.read(|board| board.position().canonical_key())
    }

    /// The piece that `Board.stunned` names, or -1.
    #[getter]
    fn stunned(&self) -> PyResult<i64> {
        self.read(|board| board.stunned())
    }

    /// How often this position has occurred, this time included, as the repetition rule counts.
    #[getter]
    fn repetitions(&self) -> PyResult<i64> {
        self.read(|board| board.repetitions())
    }

    /// Whether the game has ended, by repetition too.
    #[getter]
    fn is_over(&self) -> PyResult<bool> {
        self.read(|board| board.is_over())
    }

    /// 0 for White, 1 for Black, and -1 in a draw or while the game goes on.
    #[getter]
    fn winner(&self) -> PyResult<i64> {
        self.read(|board| board.winner())
    }

    /// A legal move as the number of `Board.pack_move`, which holds wherever the key is the same.
    fn pack_move(&self, code: Integer) -> PyResult<i64> {
        Ok(self.write(|board| board.pack_move::<Portable>(code.get()))??)
    }

    /// The code of the legal move that a packed move means here, or -1. It takes any integer.
    fn unpack_move(&self, packed: Integer) -> PyResult<i64> {
        self.write(|board| board.unpack_move::<Portable>(packed.get()))
    }

    /// How many cells beside the side's Queen are occupied; 0 while she is in hand.
    fn queen_neighbors(&self, color: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.queen_neighbors(color.get()))??)
    }

    /// The pieces that can't be lifted without splitting the hive, as a mask with a bit for each.
    fn pinned(&self) -> PyResult<i64> {
        self.read(|board| board.pinned::<Portable>())
    }

    /// The pieces of both sides that aren't placed yet, as a mask.
    fn in_hand(&self) -> PyResult<i64> {
        self.read(|board| board.in_hand())
    }

    /// `Board.mobility()`, as a new array of 28.
    fn mobility<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        let mut counts = [0; Piece::COUNT];
        self.read(|board| board.write_mobility::<Portable>(&mut counts))?;
        Ok(PyArray1::from_slice(py, &counts))
    }

    /// The position's observation, as `encoding.observe` gives it.
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let table = self.read(|board| board.observe::<Portable>())?;
        PyArray1::from_slice(py, table.as_flattened()).reshape([Piece::COUNT, COLUMNS])
    }

    /// The engine's score for the side to move, as `hive_core.evaluate` gives it.
    ///
    /// On the board that an `Engine` gives to an evaluation, it is that engine's network that scores.
    fn evaluate(&self) -> PyResult<i64> {
        self.read(|board| board.evaluate())
    }

    /// The piece's cell, or -1 if it isn't on the board.
    fn location(&self, piece: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.location(piece.get()))??)
    }

    /// How many pieces lie under the piece, or -1 if it isn't on the board.
    fn level(&self, piece: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.level(piece.get()))??)
    }

    /// The top piece on a cell, or -1.
    fn top_at(&self, cell: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.top_at(cell.get()))??)
    }

    /// The top pieces of the six cells round a cell, as a mask.
    fn beside(&self, cell: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.beside::<Portable>(cell.get()))??)
    }

    /// The cell beside a cell, in a direction from 0 to 5, clockwise from east. It is -1 for -1.
    fn neighbor(&self, cell: Integer, direction: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.neighbor(cell.get(), direction.get()))??)
    }

    /// The distance between two cells, in steps, ignoring all pieces. It is 99 if either cell is
    /// -1.
    fn distance(&self, first: Integer, second: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.distance(first.get(), second.get()))??)
    }

    /// The piece that a move places, moves or throws; -1 for the pass.
    fn piece_of(&self, code: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.piece_of(code.get()))??)
    }

    /// The cell where a move ends; -1 for the pass.
    fn destination(&self, code: Integer) -> PyResult<i64> {
        Ok(self.read(|board| board.destination(code.get()))??)
    }

    /// In plain Python only: the `Move` of a legal code.
    #[pyo3(name = "move")]
    fn move_of(&self, code: Integer) -> PyResult<Move> {
        let code = code.get();
        Ok(self.write(|board| {
            if board.is_legal::<Portable>(code) {
                board.decode(code)
            } else {
                Err(Refusal::IllegalMove)
            }
        })??)
    }

    /// In plain Python only: the code of a legal `Move`, or of UHP text.
    fn code(&self, r#move: &Bound<'_, PyAny>) -> PyResult<i64> {
        let given = GivenMove::read(r#move)?;
        let encode = |board: &SearchBoard| match given {
            // Only text and refusals need the game, which takes long to replay.
            GivenMove::Value(value) if !board.is_over() && board.position().is_legal(value) => {
                Ok::<_, Error>(board.encode(value))
            }
            _ => Ok(board.encode(given.checked(&board.game()?)?)),
        };
        Ok(self.read(encode)??)
    }

    /// In plain Python only: a cell's coordinates, or None for -1.
    fn hex(&self, cell: Integer) -> PyResult<Option<Hex>> {
        Ok(self.read(|board| board.hex(cell.get()))??)
    }

    /// In plain Python only: a new `Board`, with the moves that have been pushed here.
    fn board(&self) -> PyResult<Board> {
        Ok(self.read(|board| board.game())??.into())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("jit.Board({})", Bound::new(py, self.board()?)?.repr()?))
    }

    #[getter]
    fn _address(&self) -> usize {
        Arc::as_ptr(&self.0).expose_provenance()
    }

    /// The address of each C function, by its name.
    #[staticmethod]
    fn _functions() -> Vec<(&'static str, usize)> {
        BackendKind::active().run(c_functions::Addresses)
    }

    /// For each status with which a C function refuses: the class and the message to raise.
    #[staticmethod]
    fn _refusals(py: Python<'_>) -> Vec<(i64, Bound<'_, PyType>, String)> {
        let describe = |refusal: Refusal| {
            let error = PyErr::from(refusal);
            (
                c_functions::FIRST_REFUSAL - refusal as i64,
                error.get_type(py),
                error.value(py).to_string(),
            )
        };
        REFUSALS.map(describe).into()
    }

    #[staticmethod]
    fn _constants(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let constants = PyDict::new(py);
        constants.set_item("ABI", c_functions::ABI)?;
        constants.set_item("MAX_LINE", MAX_LINE)?;
        constants.set_item("NUM_CELLS", CELLS)?;
        constants.set_item("NUM_CODES", search_board::CODES)?;
        constants.set_item("PASS", search_board::PASS)?;
        Ok(constants)
    }
}
