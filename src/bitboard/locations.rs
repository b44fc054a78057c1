//! The cell of each piece, laid out so that one vector comparison looks at all pieces.

use super::{Cell, Window};
use crate::piece::{Piece, PieceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Locations<W: Window>(pub(super) [W::Index; Piece::INDICES]);

impl<W: Window> Locations<W> {
    #[inline(always)]
    pub fn nowhere() -> Self {
        Self([W::compact(Cell::<W>::NOWHERE.index()); Piece::INDICES])
    }

    #[inline(always)]
    pub fn of(&self, piece: Piece) -> Cell<W> {
        Cell::from_index(self.0[piece.index()].into())
    }

    /// Any 32 cells, by their indices' low bits. The sets of "pieces" that they give are then sets of these.
    #[inline(always)]
    pub fn from_indices(indices: &[u16; Piece::INDICES]) -> Self {
        let mut locations = Self::nowhere();
        for (location, &index) in locations.0.iter_mut().zip(indices) {
            *location = W::compact(usize::from(index) % W::CELLS);
        }
        locations
    }

    /// The columns and the rows.
    pub(super) fn axes(&self) -> [[u8; Piece::INDICES]; 2] {
        let mut axes = [[0; Piece::INDICES]; 2];
        for (lane, &location) in self.0.iter().enumerate() {
            let index: usize = location.into();
            (axes[0][lane], axes[1][lane]) = ((index % W::WIDTH) as u8, (index / W::WIDTH) as u8);
        }
        axes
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
