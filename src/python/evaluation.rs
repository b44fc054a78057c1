//! The function of `Engine(evaluate=...)`, compiled or plain, as the search's `Evaluation`.

use std::num::NonZeroUsize;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};

use super::arguments::{self, Integer};
use super::board::Board;
use super::c_functions::{Callback, Handle};
use super::claims::Frame;
use super::errors::in_python;
use super::jit::JitBoard;
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::position::Move;
use crate::search::{Evaluation, Leaf, Scorer};
use crate::search_board::SearchBoard;

/// The fields of `hive_core._evaluation.Evaluation`, which describes them.
#[derive(FromPyObject)]
pub struct UserFunction {
    function: Py<PyAny>,
    arguments: Py<PyAny>,
    scale: Option<f64>,
    has_arguments: bool,
    takes_jit_board: bool,
    addresses: Option<(NonZeroUsize, usize)>,
    owners: Py<PyAny>,
}

impl UserFunction {
    pub fn objects(&self) -> [&Py<PyAny>; 3] {
        [&self.function, &self.arguments, &self.owners]
    }

    /// Calls the function from Python, on the game after a line.
    fn call(&self, game: &Game, line: &[Move], network: &Arc<Network>) -> Result<i64> {
        let mut game = game.try_clone()?;
        line.iter().for_each(|&played| game.push_legal(played));
        in_python(|py| {
            let board = if self.takes_jit_board {
                let mut board = SearchBoard::new(game, network.clone(), 0);
                board.is_read_only = true;
                Bound::new(py, JitBoard::from(board))?.into_any()
            } else {
                Bound::new(py, Board::read_only(game))?.into_any()
            };
            let others = self.arguments.bind(py).cast::<PyTuple>()?;
            let arguments: Vec<_> = [board].into_iter().chain(others).collect();
            let score = self.function.bind(py).call1(PyTuple::new(py, arguments)?)?;
            match score.extract::<Integer>() {
                Ok(integer) if !score.is_instance_of::<PyBool>() => Ok(integer.get()),
                _ => Err(arguments::wrong_type("the result of an evaluation", "an int", &score)),
            }
        })
    }
}

impl Evaluation for UserFunction {
    fn scorer<'a>(&'a self, game: &'a Game, network: &Arc<Network>) -> Scorer<'a> {
        let network = network.clone();
        let Some((function, arguments)) = self.addresses else {
            return Box::new(move |leaf| self.call(game, leaf.line, &network));
        };
        let callback = Callback::at(function, arguments);
        let mut handle = Handle::new(SearchBoard::new(game.clone(), network.clone(), 0));
        // All leaves are one call, so that the board is claimed only once.
        let mut frame = Frame::new(None);
        Box::new(move |Leaf { position, sum, line }| {
            handle.get_mut().show(position, sum, line);
            if let Some(score) = callback.call(&handle, &mut frame) {
                return Ok(score);
            }
            // Compiled code can't return its exception, so it is called again from Python.
            self.call(game, line, &network)?;
            Err(Error::Invalid(
                "the evaluation raised an exception, but not when it was given that position again"
                    .into(),
            ))
        })
    }

    fn may_change(&self) -> bool {
        self.has_arguments
    }

    fn scale(&self) -> Option<f64> {
        self.scale
    }

    fn calls_between_polls(&self) -> u64 {
        if self.addresses.is_some() { 32 } else { 1 }
    }
}
