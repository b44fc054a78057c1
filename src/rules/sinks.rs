//! What can be done with the generator's output: count it, or keep it by piece.

use super::{Destinations, Hive, MoveSink, Position};
use crate::bitboard::{Bitboard, Window};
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

/// The destinations of each piece. This gives the public order: by piece, row and column.
pub struct MoveTable<W> {
    pieces: PieceSet,
    destinations: [W; Piece::INDICES],
}

impl<W: Window> MoveTable<W> {
    pub fn new() -> Self {
        Self { pieces: PieceSet::EMPTY, destinations: [W::EMPTY; Piece::INDICES] }
    }

    /// Replaces the contents with the moves of the side to move, but for the pass.
    #[inline(always)]
    pub fn fill<B: Bitboard<Window = W>>(&mut self, hive: &Hive<B>) {
        self.pieces = PieceSet::EMPTY;
        hive.generate(hive.position.turn(), self);
    }

    /// The pieces that have a move.
    #[inline(always)]
    pub fn pieces(&self) -> PieceSet {
        self.pieces
    }

    /// For a member of `pieces` only.
    #[inline(always)]
    pub fn destinations(&self, piece: Piece) -> &W {
        &self.destinations[piece.index()]
    }
}

impl<W: Window> Default for MoveTable<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Bitboard> MoveSink<B> for MoveTable<B::Window> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        for piece in pieces {
            self.destinations[piece.index()] = cells.store();
        }
        self.pieces = self.pieces | if cells.is_empty() { PieceSet::EMPTY } else { pieces };
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        let cells = to.board();
        self.destinations[piece.index()] = cells.store();
        self.pieces = self.pieces | if cells.is_empty() { PieceSet::EMPTY } else { piece.alone() };
    }
}
