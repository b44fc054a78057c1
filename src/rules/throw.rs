//! The Pillbug's throw: it lifts a neighbour onto itself, and sets it down on another side.

use super::Hive;
use crate::bitboard::{Bitboard, Directions};
use crate::hex::Hex;
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::AnyPosition;

/// What a side's Pillbug can throw and where, and the same for its Mosquito.
pub struct Throws<B>([(PieceSet, B); 2]);

impl<B: Bitboard> Throws<B> {
    #[inline(always)]
    pub fn pieces(&self) -> PieceSet {
        self.0[0].0 | self.0[1].0
    }

    #[inline(always)]
    pub(super) fn landings(&self, piece: Piece) -> B {
        let [(first, first_cells), (second, second_cells)] = self.0;
        let cells = if first.contains(piece) { first_cells } else { B::empty() };
        if second.contains(piece) { cells | second_cells } else { cells }
    }
}

impl<B: Bitboard> Hive<'_, B> {
    #[inline(always)]
    pub fn throws(&self, color: Color) -> Throws<B> {
        let pillbug = Piece::new(color, Bug::Pillbug.first_slot());
        let mosquito = Piece::new(color, Bug::Mosquito.first_slot());
        // A thrower may be pinned.
        let able = self.position.lone() - self.resting;
        let mut throws = [(PieceSet::EMPTY, B::empty()); 2];
        if able.contains(pillbug) {
            throws[0] = self.throws_by(pillbug);
        }
        if able.contains(mosquito) && self.tops_beside(mosquito).has(Bug::Pillbug) {
            throws[1] = self.throws_by(mosquito);
        }
        Throws(throws)
    }

    #[inline(always)]
    fn throws_by(&self, thrower: Piece) -> (PieceSet, B) {
        B::shared(
            #[inline(always)]
            move || {
                let cell = self.position.cell_of(thrower);
                // Both steps are at level 1, so any two stacks are a gate.
                let gates = self.between_stacks(cell);
                let mut sides = B::toward(cell, Directions::ALL);
                let mut thrown = self.tops_beside(thrower) & self.position.lone() & self.liftable();
                if !gates.is_empty() {
                    sides = B::toward(cell, !gates);
                    thrown = thrown & sides.pieces(&self.position.locations);
                }
                (thrown, sides.without(self.occupied))
            },
        )
    }
}

/// A side's pieces that touch a cell and have a Pillbug's ability, even if stunned. This is for
/// error messages and set-ups, where speed doesn't matter.
pub(super) fn throwers(position: &AnyPosition, color: Color, beside: Hex) -> PieceSet {
    let touches_pillbug = |piece| {
        position.location(piece).is_some_and(|hex| position.tops_around(hex).has(Bug::Pillbug))
    };
    let candidates = position.tops_around(beside) & position.lone() & color.pieces();
    let has_power = |piece: &Piece| match piece.bug() {
        Bug::Pillbug => true,
        Bug::Mosquito => touches_pillbug(*piece),
        _ => false,
    };
    candidates.into_iter().filter(has_power).collect()
}
