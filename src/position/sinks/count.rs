//! The generator's output as a count.

use super::{Destinations, MoveSink, MoveSource};
use crate::bitboard::Bitboard;
use crate::piece::{Piece, PieceSet};

pub struct MoveCount(u32);

impl MoveCount {
    /// The number of moves other than the pass.
    #[inline(always)]
    pub fn from_source<B: Bitboard>(source: &impl MoveSource<B>) -> u32 {
        let mut count = Self(0);
        source.send_moves(&mut count);
        count.0
    }
}

impl<B: Bitboard> MoveSink<B> for MoveCount {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        self.0 += pieces.len() * cells.len();
    }

    #[inline(always)]
    fn moves(&mut self, _: Piece, to: impl Destinations<B>) {
        self.0 += to.count();
    }
}
