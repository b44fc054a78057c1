//! Positions and moves as numbers, for learning. Users store them: this is version 1.
//!
//! Everything is seen by the side to move. Its pieces have slots 0 to 13, and the other side's 14
//! to 27. `docs/learning.md` has the details.

mod action;
mod legal;
mod observation;

pub use action::{ACTIONS, Action, PASS, checked, decode, encode, write_mask};
use legal::write_legal_actions;
use observation::observe;
pub use observation::{COLUMNS, Observation, Observe};

use crate::bitboard::Bitboard;
use crate::piece::{Color, Piece};
use crate::position::{Position, PositionJob};
use crate::rules::Hive;

#[inline(always)]
fn slot(piece: Piece, turn: Color) -> usize {
    piece.slot() + Piece::PER_SIDE * (piece.color() as usize ^ turn as usize)
}

#[inline(always)]
fn piece_in(slot: usize, turn: Color) -> Piece {
    let color = if slot < Piece::PER_SIDE { turn } else { turn.other() };
    Piece::new(color, (slot % Piece::PER_SIDE) as u8)
}

/// Writes a position's observation and its legal actions, which are none once a Queen is surrounded.
pub struct Describe<'a> {
    pub observation: &'a mut Observation,
    pub actions: &'a mut Vec<Action>,
}

impl PositionJob for Describe<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let hive = Hive::<B>::of(position);
        observe(&hive, self.observation);
        self.actions.clear();
        if position.outcome().is_none() {
            write_legal_actions(&hive, self.actions);
        }
    }
}
