//! What lies around each piece, kept up to date for all pieces at once.

use super::{Cell, Directions, Locations, Window};
use crate::hex::Direction;
use crate::piece::{Piece, PieceSet};

/// For each piece, the directions in which its cell has an occupied neighbour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Rings(pub(super) [u8; Piece::INDICES]);

impl Rings {
    /// The rings of some pieces, none of which is on the border.
    pub fn of_all<W: Window>(pieces: PieceSet, locations: &Locations<W>, occupied: &W) -> Self {
        let mut rings = Self::default();
        for piece in pieces {
            rings.0[piece.index()] = occupied.ring(locations.of(piece)).index() as u8;
        }
        rings
    }

    #[inline(always)]
    pub fn of(&self, piece: Piece) -> Directions {
        Directions::from_bits(self.0[piece.index()])
    }

    /// Each piece's `Directions::index`.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8; Piece::INDICES] {
        &self.0
    }

    #[inline(always)]
    pub fn with(mut self, piece: Piece, ring: Directions) -> Self {
        self.0[piece.index()] = ring.index() as u8;
        self
    }

    /// The rings after a cell is filled or emptied.
    #[inline(never)]
    pub(super) fn toggled<W: Window>(mut self, locations: &Locations<W>, cell: Cell<W>) -> Self {
        for direction in Direction::ALL {
            let neighbor = W::compact(cell.neighbor(direction.opposite()).index());
            let bit = Directions::only(direction).index() as u8;
            for (ring, &location) in self.0.iter_mut().zip(&locations.0) {
                *ring ^= if location == neighbor { bit } else { 0 };
            }
        }
        self
    }

    /// The pieces whose neighbours form two or more runs.
    #[inline(never)]
    pub(super) fn with_several_runs(&self) -> PieceSet {
        let mut bits = 0;
        for (index, &ring) in self.0.iter().enumerate() {
            bits |= u32::from(Directions::from_bits(ring).runs() > 1) << index;
        }
        PieceSet(bits)
    }
}
