//! A board's pickled state. Users store it: this is version 1. The game string of a set-up
//! board begins with a position string, which has a version of its own.

use pyo3::prelude::*;

use super::errors::HiveError;
use crate::error::Error;
use crate::game::{Game, Options};
use crate::notation::{read_game, write_game};

const VERSION: u32 = 1;
/// The version, the game string, the two rule options, and the key as a check on the moves.
pub type State = (u32, String, bool, bool, u64);

pub fn state_of(game: &Game) -> PyResult<State> {
    game.check_no_null_move()?;
    let Options { tournament, repetition } = game.options();
    Ok((VERSION, write_game(game), tournament, repetition, game.position().key()))
}

pub fn game_of(state: &Bound<'_, PyAny>) -> PyResult<Game> {
    let damaged = |cause| HiveError::new_err(format!("the pickled board is damaged: {cause}"));
    let version = state.get_item(0).and_then(|first| first.extract::<u32>());
    if let Ok(later) = version
        && later > VERSION
    {
        return Err(HiveError::new_err(format!(
            "the pickled board has format {later}: it is damaged, or from a later release"
        )));
    }
    let Ok::<State, _>((VERSION, text, tournament, repetition, key)) = state.extract() else {
        return Err(damaged("its state has the wrong shape".into()));
    };
    let options = Options { tournament, repetition };
    let game = read_game(&text, options).map_err(|error| match error {
        Error::Memory(_) => error.into(),
        _ => damaged(error.to_string()),
    })?;
    if game.position().key() != key {
        return Err(damaged("its moves don't lead to its position".into()));
    }
    Ok(game)
}
