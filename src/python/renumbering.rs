//! `Renumbering`, for the readers of records.

use pyo3::prelude::*;

use super::board::Board;
use crate::notation::Renumbering;

/// Renumbers pieces of one kind in the order of entry, for records that place `wA3` first.
#[pyclass(name = "Renumbering", module = "hive_core._native")]
#[derive(Default)]
pub struct PyRenumbering(Renumbering);

#[pymethods]
impl PyRenumbering {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Whether any name differs.
    fn __bool__(&self) -> bool {
        self.0 != Renumbering::default()
    }

    fn copy(&self) -> Self {
        Self(self.0)
    }

    /// The move that is about to be played, or only its piece, with our names.
    #[pyo3(name = "move")]
    fn next_move(&mut self, board: &Board, written: &str) -> String {
        self.0.note_mover(board.game().position().in_hand(), written);
        self.0.ours(written)
    }

    /// A comment, with our names for the pieces that it mentions.
    fn text(&self, written: &str) -> String {
        self.0.ours(written)
    }
}
