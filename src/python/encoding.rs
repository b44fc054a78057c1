//! The native half of `hive_core.encoding`.

use pyo3::prelude::*;

use super::arguments::Integer;
use super::board::Board;
use super::moves::GivenMove;
use crate::encoding::{self, Action, Describe, Observation};
use crate::rules::Move;

/// The action of a legal move.
#[pyfunction]
pub fn encode_move(board: &Bound<'_, Board>, r#move: &Bound<'_, PyAny>) -> PyResult<Action> {
    let given = GivenMove::read(r#move)?;
    let game = board.get().game();
    Ok(encoding::encode(game.position(), given.checked(&game)?))
}

/// The legal move of an action. Any other action raises `IllegalMoveError`.
#[pyfunction]
pub fn decode_move(board: &Bound<'_, Board>, action: Integer) -> PyResult<Move> {
    let action = action.within("action", i64::MIN..=i64::MAX)?;
    Ok(encoding::checked(&board.get().game(), action)?)
}

/// The bytes of the observation, and the legal actions in the order of `legal_moves()`.
#[pyfunction]
pub fn describe(board: &Bound<'_, Board>) -> (Vec<u8>, Vec<Action>) {
    let game = board.get().game();
    let (mut observation, mut actions) = (Observation::default(), Vec::new());
    game.position().run(Describe { observation: &mut observation, actions: &mut actions });
    if game.outcome().is_some() {
        actions.clear();
    }
    (bytemuck::bytes_of(&observation).to_vec(), actions)
}
