//! Steps on the ground: one, or exactly three. `bitboard/coast.rs` finds any number of them.
//!
//! A ground step needs exactly one of its two flanks to be occupied. Two occupied flanks are a
//! gate. With none, the piece would lose touch with the hive.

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
        B::shared(
            #[inline(always)]
            move || {
                let Steps { from, directions } = self.one_slide(piece);
                let start = B::cell(from);
                let slides = Slides::around(self.occupied ^ start);
                let (mut untried, mut ends) = (directions, B::empty());
                // The paths are normally followed all at once. That would be wrong if one path could end on
                // another's first cell, which needs a short gap in the ring. Then each is followed
                // separately.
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
            },
        )
    }
}
