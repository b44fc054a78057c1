//! The generator's output as a count.

use super::{Destinations, Hive, MoveSink, Position};
use crate::bitboard::Bitboard;
use crate::piece::{Piece, PieceSet};

pub struct MoveCount(u32);

impl MoveCount {
    /// The number of legal moves. A side with no other move has one: the pass.
    #[inline(always)]
    pub fn of<B: Bitboard>(position: &Position<B::Window>) -> u32 {
        if position.outcome().is_some() {
            return 0;
        }
        let mut count = Self(0);
        Hive::<B>::of(position).generate(position.turn(), &mut count);
        count.0.max(1)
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
