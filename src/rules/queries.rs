//! The generator's answers for a position in any window, in the user's coordinates.

use super::{AnyPosition, Hive, Move, MoveCount, MoveTable, Position, PositionJob};
use crate::bitboard::{Bitboard, Window};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};

impl AnyPosition {
    /// Visits the legal moves by piece, row and column.
    #[inline(always)]
    pub fn for_each_legal_move(&self, visit: impl FnMut(Move)) {
        self.run(EachMove(visit));
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(128);
        self.for_each_legal_move(|legal| moves.push(legal));
        moves
    }

    pub fn legal_move_count(&self) -> u32 {
        self.run(Count)
    }

    pub fn is_legal(&self, candidate: Move) -> bool {
        match candidate {
            Move::Pass => self.legal_moves() == [Move::Pass],
            Move::To(piece, to) => self.run(Reaches(piece, to)),
        }
    }

    /// The pieces of both sides that the one-hive rule holds.
    pub fn pinned(&self) -> PieceSet {
        self.run(Pinned)
    }
}

struct EachMove<F>(F);

impl<F: FnMut(Move)> PositionJob for EachMove<F> {
    type Output = ();
    #[inline(always)]
    fn run<B: Bitboard>(mut self, position: &Position<B::Window>) {
        if position.outcome().is_some() {
            return;
        }
        let mut table = MoveTable::new();
        table.fill(&Hive::<B>::of(position));
        for piece in table.pieces() {
            for cell in table.destinations(piece).cells() {
                self.0(Move::To(piece, position.hex(cell)));
            }
        }
        if table.pieces().is_empty() {
            self.0(Move::Pass);
        }
    }
}

struct Count;

impl PositionJob for Count {
    type Output = u32;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> u32 {
        MoveCount::of::<B>(position)
    }
}

struct Reaches(Piece, Hex);

impl PositionJob for Reaches {
    type Output = bool;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> bool {
        let Some(to) = position.cell(self.1) else { return false };
        position.outcome().is_none()
            && Hive::<B>::of(position).destinations(self.0).store().contains(to)
    }
}

struct Pinned;

impl PositionJob for Pinned {
    type Output = PieceSet;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> PieceSet {
        Hive::<B>::of(position).pinned
    }
}
