//! Placing a piece from the hand.

use super::Hive;
use crate::bitboard::{Around, Bitboard, Cell, Window};
use crate::hex::Hex;
use crate::piece::{Bug, Color, PieceSet};
use crate::position::Position;

/// The tournament rule bans the Queen on each side's first turn.
#[inline(always)]
pub(super) fn queen_is_banned(tournament: bool, ply: u32) -> bool {
    tournament && ply < 2
}

/// From a side's fourth turn on, nothing is placed before its Queen.
#[inline(always)]
pub(super) fn queen_is_due(ply: u32) -> bool {
    ply / 2 + 1 >= 4
}

impl<W: Window> Position<W> {
    /// The pieces that a side may place now. Like pieces enter in order.
    #[inline(always)]
    pub fn placeable(&self, color: Color) -> PieceSet {
        let next = (self.in_hand() & color.pieces()).first_of_each_bug();
        if !next.has(Bug::Queen) {
            next
        } else if queen_is_due(self.ply) {
            color.queen().alone()
        } else if queen_is_banned(self.tournament, self.ply) {
            next - Bug::Queen.pieces()
        } else {
            next
        }
    }
}

impl<B: Bitboard> Hive<'_, B> {
    /// Where a side may place: on empty cells that touch its own colour and not the other. The
    /// first two pieces of a game are exceptions.
    #[inline(always)]
    pub fn placement_cells(&self, color: Color) -> B {
        B::shared(
            #[inline(always)]
            move || {
                let beside = Around::of(self.occupied).any();
                let placed = self.position.placed;
                if placed.len() >= 2 {
                    beside.without(self.occupied | self.held_by(color.other()).neighbors())
                } else if !placed.is_empty() {
                    beside
                } else {
                    B::cell(self.position.cell(Hex::ORIGIN).unwrap_or(Cell::NOWHERE))
                }
            },
        )
    }
}
