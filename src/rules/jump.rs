//! The Grasshopper's jump: in a straight line over one or more pieces, to the first empty cell.

use super::Hive;
use crate::bitboard::{Bitboard, Cell, Directions, Window};
use crate::piece::Piece;
use crate::position::Destinations;

/// There is one jump over each occupied neighbour, so they can be counted without being followed.
#[derive(Clone, Copy)]
pub(super) struct Jumps<'a, W> {
    from: Cell<W>,
    directions: Directions,
    occupied: &'a W,
}

impl<'a, B: Bitboard> Hive<'a, B> {
    #[inline(always)]
    pub(super) fn jumps(&self, piece: Piece) -> Jumps<'a, B::Window> {
        let position = self.position;
        let (from, directions) = (position.cell_of(piece), position.ring(piece));
        Jumps { from, directions, occupied: &position.occupied }
    }
}

impl<B: Bitboard> Destinations<B> for Jumps<'_, B::Window> {
    #[inline(always)]
    fn are_jumps(self) -> bool {
        true
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.directions.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        B::load(self.occupied).line_ends(self.from, self.directions)
    }

    #[inline(always)]
    fn directions(self) -> Option<Directions> {
        Some(self.directions)
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        for direction in self.directions {
            visit(self.occupied.line_end(self.from, direction));
        }
    }
}
