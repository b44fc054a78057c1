//! Opening books, and the rows of positions that a database makes them from.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::fast::FixedState;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::Integer;
use super::arrays::owning;
use super::errors::{HiveError, interruptible};
use super::network::{each_board, read_as};
use crate::book::{self, Book, Entry, MAX_PACKED_MOVE};
use crate::error::Result;
use crate::game::Game;
use crate::memory;
use crate::notation::read_game_type;
use crate::position::Orientations;

/// A book that has been read, for engines to share.
#[pyclass(name = "Book", module = "hive_core._native", frozen)]
pub struct PyBook(pub Arc<Book>);

#[pymethods]
impl PyBook {
    #[new]
    fn new(path: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(read_as("book", book::MAX_FILE_BYTES, path, Book::from_bytes)?)))
    }

    #[getter]
    fn checksum(&self) -> u32 {
        self.0.checksum
    }
}

#[derive(Default)]
struct Rows {
    /// The board's index, the ply, the key and the move.
    columns: [Vec<i64>; 4],
    /// The keys of the game that is being added.
    seen: HashSet<u64, FixedState>,
}

impl Rows {
    fn add(&mut self, index: usize, game: &Game) -> Result<()> {
        game.check_no_null_move()?;
        let most = game.history().len() + 1;
        self.columns.iter_mut().try_for_each(|column| memory::reserve(column, most))?;
        self.seen.clear();
        let mut position = game.start();
        let mut orientations = Orientations::of(&position);
        for played in game.history().map(Some).chain([None]) {
            let key = orientations.key();
            if self.seen.insert(key) {
                let packed = played.map_or(0, |played| orientations.pack(&position, played));
                let row = [index as i64, position.ply().into(), key as i64, packed.into()];
                self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
            }
            if let Some(played) = played {
                orientations.play(&mut position, played);
            }
        }
        Ok(())
    }
}

type Column<'py> = Bound<'py, PyArray1<i64>>;

/// Four int64 arrays, with a row for the first time that each game reaches each position.
///
/// They are the board's index, the ply, the canonical key as a signed number, and the canonical
/// packed move that was played there, or 0 where the game ends. The start has a row.
///
/// A key leaves out the game type, and so the hands: keep the type beside it, and match both. It
/// also leaves out the ply and the tournament rule, which decide whether a Queen must or may be
/// placed. So pass a stored move through `unpack_move`, and skip it if that gives None.
#[pyfunction]
pub fn position_rows<'py>(
    boards: &Bound<'py, PyAny>,
) -> PyResult<(Column<'py>, Column<'py>, Column<'py>, Column<'py>)> {
    let (py, mut held) = (boards.py(), Vec::new());
    each_board(boards, "a list of boards", |board| {
        memory::reserve(&mut held, 1)?;
        held.push(board.clone().unbind());
        Ok(())
    })?;
    let rows = interruptible(py, |interrupt| {
        let mut rows = Rows::default();
        for (index, board) in held.iter().enumerate() {
            if index % 256 == 0 && interrupt.is_raised() {
                break;
            }
            let added = rows.add(index, &board.get().game());
            added.map_err(|error| error.within(format!("boards[{index}]: ")))?;
        }
        Result::Ok(rows)
    })??;
    let [index, ply, key, packed] = rows.columns.map(|column| owning(py, column.len(), column));
    Ok((index?, ply?, key?, packed?))
}

/// The file of an opening book, from four lists or arrays of one length, in any order of rows.
///
/// Keys and moves are as `position_rows` gives them, without the move 0. A key leaves out the game
/// type, so each row names its own, such as "Base+MLP". The ply and the tournament rule need no
/// care, since an engine skips a move that is illegal on its board. Rows for one move are added up,
/// and those of weight 0 are left out.
#[pyfunction]
pub fn write_book<'py>(
    py: Python<'py>,
    game_types: Vec<String>,
    keys: Vec<i64>,
    moves: Vec<Integer>,
    weights: Vec<Integer>,
) -> PyResult<Bound<'py, PyBytes>> {
    if [keys.len(), moves.len(), weights.len()] != [game_types.len(); 3] {
        return Err(HiveError::new_err("game_types, keys, moves and weights must have one length"));
    }
    let mut entries = Vec::new();
    memory::reserve(&mut entries, keys.len())?;
    for (((game_type, key), packed), weight) in game_types.iter().zip(keys).zip(moves).zip(weights)
    {
        let packed = packed.count("a move", 1..=MAX_PACKED_MOVE as usize)? as u32;
        let weight = weight.count("a weight", 0..=u32::MAX as usize)? as u32;
        entries.push(Entry::new(read_game_type(game_type)?, key as u64, packed, weight));
    }
    Ok(PyBytes::new(py, &py.detach(|| book::write(entries))?))
}
