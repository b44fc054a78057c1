//! The cell of each piece, laid out so that one vector comparison looks at all pieces.

use super::{Cell, Window};
use crate::piece::{Piece, PieceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Locations<W: Window>(pub(super) [W::Index; Piece::INDICES]);

impl<W: Window> Locations<W> {
    pub fn nowhere() -> Self {
        Self([W::compact(Cell::<W>::NOWHERE.index()); Piece::INDICES])
    }

    #[inline(always)]
    pub fn of(&self, piece: Piece) -> Cell<W> {
        Cell::from_index(self.0[piece.index()].into())
    }

    #[inline(always)]
    pub fn with(mut self, piece: Piece, cell: Cell<W>) -> Self {
        self.0[piece.index()] = W::compact(cell.index());
        self
    }

    #[inline(never)]
    pub fn pieces_at(&self, cell: Cell<W>) -> PieceSet {
        let mut bits = 0;
        for index in 0..Piece::INDICES {
            bits |= u32::from(self.0[index] == W::compact(cell.index())) << index;
        }
        PieceSet(bits)
    }
}
