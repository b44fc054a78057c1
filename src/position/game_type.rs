//! Which pieces a game is played with.

use std::fmt;

use crate::piece::{Bug, PieceSet};

/// The pieces of a game. It parses from, and displays as, text such as `Base+MP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameType(PieceSet);

impl GameType {
    /// No expansion.
    pub const BASE: Self = Self(PieceSet::of_both_sides((1 << Bug::Mosquito.first_slot()) - 1));
    /// With Mosquito, Ladybug and Pillbug.
    pub const FULL: Self = Self(PieceSet::ALL);

    /// The same with one more expansion.
    pub fn with(self, expansion: Bug) -> Self {
        Self(self.0 | expansion.pieces())
    }

    #[inline(always)]
    pub(crate) fn pieces(self) -> PieceSet {
        self.0
    }
}

impl fmt::Display for GameType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::BASE { "Base" } else { "Base+" })?;
        let mut expansions = Bug::EXPANSIONS.into_iter().filter(|&bug| self.0.has(bug));
        expansions.try_for_each(|bug| write!(f, "{}", char::from(bug.letter())))
    }
}
