//! Steps on the ground: one, or exactly three. `bitboard/coast.rs` finds any number of them.
//!
//! A ground step needs exactly one occupied flank. Two are a gate; with none it loses touch.

use super::Hive;
use crate::bitboard::{Bitboard, Slides};
use crate::piece::Piece;
use crate::position::Steps;

impl<B: Bitboard> Hive<'_, B> {
    #[inline(always)]
    pub(super) fn one_slide(&self, piece: Piece) -> Steps<B::Window> {
        let position = self.position;
        Steps { from: position.cell_of(piece), directions: position.ring(piece).flanked_once() }
    }

    /// Exactly three steps, visiting no cell twice on one path, its start included.
    #[inline(always)]
    pub(super) fn three_slides(&self, piece: Piece) -> B {
        let Steps { from, directions } = self.one_slide(piece);
        let start = B::cell(from);
        let slides = Slides::around(self.occupied ^ start);
        let (mut untried, mut ends) = (directions, B::empty());
        // One path can end where another began only if they leave by the two sides of a short
        // gap. Otherwise all can be followed at once.
        let may_cross = self.position.ring(piece).has_short_gap();
        loop {
            let tried = if may_cross { untried.first_alone() } else { untried };
            let first = B::toward(from, tried);
            let second = slides.step(first).without(start);
            ends = ends | slides.step(second).without(first);
            untried = untried - tried;
            if untried.is_empty() {
                return ends.without(start);
            }
        }
    }
}
