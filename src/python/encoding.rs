//! The native half of `hive_core.encoding`.

use pyo3::prelude::*;

use super::arguments::Integer;
use super::board::Board;
use super::moves::GivenMove;
use crate::encoding::{self, Action, Describe, Observation, Observe};
use crate::position::Move;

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

/// The bytes of the observation.
#[pyfunction]
pub fn observe(board: &Bound<'_, Board>) -> Vec<u8> {
    bytemuck::bytes_of(&board.get().game().position().run(Observe)).to_vec()
}

/// The legal actions, in the order of `legal_moves()`.
#[pyfunction]
pub fn legal_actions(board: &Bound<'_, Board>) -> Vec<Action> {
    let (game, mut actions) = (board.get().game(), Vec::new());
    if game.outcome().is_none() {
        let observation = &mut Observation::default();
        game.position().run(Describe { observation, actions: &mut actions });
    }
    actions
}
