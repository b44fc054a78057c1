//! The function of `Engine(evaluate=...)`, compiled or plain, as the search's `Evaluation`.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyList, PySequence, PyTuple};

use super::arguments::{self, Integer};
use super::board::Board;
use super::c_functions::{Callback, Handle};
use super::claims::Frame;
use super::errors::HiveError;
use super::jit::JitBoard;
use crate::eval::Network;
use crate::game::Game;
use crate::parallel::Interrupt;
use crate::position::Move;
use crate::search::{Evaluation, Leaf, Scorer};
use crate::search_board::SearchBoard;

/// `jit`'s compiler. It takes the user's function and its arguments, and returns None for one that wants a `Board`.
/// For one that wants a `jit.Board`, it returns the function to call from Python and the C function,
/// if there is one. The package sets it, so that this module needn't import `jit`.
pub static COMPILER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

pub struct UserFunction {
    pub given: Py<PyAny>,
    pub callable: Py<PyAny>,
    /// What it is given after the board.
    pub arguments: Py<PyTuple>,
    /// The score at which the mover expects 73%.
    pub scale: Option<f64>,
    takes_jit_board: bool,
    /// The C function, with the Python object that owns its code.
    pub compiled: Option<(Callback, Py<PyAny>)>,
}

impl UserFunction {
    pub fn new(
        given: &Bound<'_, PyAny>,
        arguments: Option<&Bound<'_, PyAny>>,
        scale: Option<f64>,
    ) -> PyResult<Self> {
        if !given.is_callable() {
            return Err(arguments::wrong_type("evaluate", "a function", given));
        }
        if let Some(scale) = scale.filter(|scale| !(scale.is_finite() && *scale > 0.0)) {
            return Err(HiveError::new_err(format!(
                "scale must be a positive number, not {scale}"
            )));
        }
        let arguments = match arguments {
            None => PyTuple::empty(given.py()),
            Some(list) if list.is_instance_of::<PyList>() || list.is_instance_of::<PyTuple>() => {
                list.cast::<PySequence>()?.to_tuple()?
            }
            Some(other) => return Err(arguments::wrong_type("arguments", "a tuple", other)),
        };
        let for_jit: Option<(_, Option<Bound<PyAny>>)> = match COMPILER.get(given.py()) {
            Some(compiler) => compiler.bind(given.py()).call1((given, &arguments))?.extract()?,
            None => None,
        };
        let takes_jit_board = for_jit.is_some();
        let (callable, owner) = for_jit.unwrap_or_else(|| (given.clone().unbind(), None));
        let compiled = match owner {
            Some(owner) => {
                let (address, arguments) = (owner.getattr("address")?, owner.getattr("arguments")?);
                Some((Callback::at(address.extract()?, arguments.extract()?), owner.unbind()))
            }
            None => None,
        };
        let arguments = arguments.unbind();
        Ok(Self {
            given: given.clone().unbind(),
            callable,
            arguments,
            scale,
            takes_jit_board,
            compiled,
        })
    }

    pub fn clone_ref(&self, py: Python<'_>) -> Self {
        Self {
            given: self.given.clone_ref(py),
            callable: self.callable.clone_ref(py),
            arguments: self.arguments.clone_ref(py),
            scale: self.scale,
            takes_jit_board: self.takes_jit_board,
            compiled: self
                .compiled
                .as_ref()
                .map(|(callback, owner)| (*callback, owner.clone_ref(py))),
        }
    }
}

/// The user's function, borrowed for one call of the engine.
pub struct Evaluator<'a> {
    pub function: &'a UserFunction,
    pub network: &'a Arc<Network>,
    pub interrupt: &'a Interrupt<'a>,
    /// The first exception, which ends the call.
    pub failure: &'a OnceLock<PyErr>,
}

impl Evaluator<'_> {
    /// Runs Python code on the game after a line, and keeps what it raises.
    fn in_python(
        &self,
        game: &Game,
        line: &[Move],
        call: impl FnOnce(Python<'_>, Game) -> PyResult<i64>,
    ) -> Option<i64> {
        if self.failure.get().is_some() {
            return None;
        }
        let result = Python::try_attach(|py| {
            let mut game = game.try_clone()?;
            line.iter().for_each(|&played| game.push_legal(played));
            call(py, game)
        })?;
        let fail = |error| {
            _ = self.failure.set(error);
            self.interrupt.raise();
        };
        result.map_err(fail).ok()
    }

    fn call_plain(&self, py: Python<'_>, game: Game) -> PyResult<i64> {
        let board = if self.function.takes_jit_board {
            let mut board = SearchBoard::new(game, self.network.clone(), 0);
            board.is_read_only = true;
            Bound::new(py, JitBoard::from(board))?.into_any()
        } else {
            Bound::new(py, Board::read_only(game))?.into_any()
        };
        let arguments: Vec<_> =
            [board].into_iter().chain(self.function.arguments.bind(py)).collect();
        let score = self.function.callable.bind(py).call1(PyTuple::new(py, arguments)?)?;
        match score.extract::<Integer>() {
            Ok(integer) if !score.is_instance_of::<PyBool>() => Ok(integer.get()),
            _ => Err(arguments::wrong_type("the result of an evaluation", "an int", &score)),
        }
    }

    /// Compiled code can't return its exception, so this calls it again from Python to get it.
    fn explain_failure(&self, py: Python<'_>, game: Game) -> PyResult<i64> {
        self.call_plain(py, game)?;
        Err(HiveError::new_err(
            "the evaluation raised an exception, but not when it was given that position again",
        ))
    }
}

impl Evaluation for Evaluator<'_> {
    fn scorer<'a>(&'a self, game: &'a Game) -> Scorer<'a> {
        let Some((callback, _)) = self.function.compiled else {
            return Box::new(|leaf| {
                self.in_python(game, leaf.line, |py, game| self.call_plain(py, game))
            });
        };
        let mut handle = Handle::new(SearchBoard::new(game.clone(), self.network.clone(), 0));
        // All leaves are one call, so that the board is claimed only once.
        let mut frame = Frame::new(None);
        Box::new(move |Leaf { position, sum, line }| {
            handle.get_mut().show(position, sum, line);
            callback
                .call(&handle, &mut frame)
                .or_else(|| self.in_python(game, line, |py, game| self.explain_failure(py, game)))
        })
    }

    fn scale(&self) -> Option<f64> {
        self.function.scale
    }

    fn calls_between_polls(&self) -> u64 {
        if self.function.compiled.is_some() { 32 } else { 1 }
    }
}
