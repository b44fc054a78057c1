//! The generator's answers for a position in any window, in the user's coordinates.

use super::{AnyPosition, Hive, Move, MoveCount, MoveTable, Position, PositionJob};
use crate::bitboard::{Bitboard, Window};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};

/// A window's place on the grid, which gives the indices of its cells their meaning.
#[derive(Clone, Copy)]
pub struct Frame {
    pub corner: Hex,
    pub width: usize,
}

impl Frame {
    pub fn hex(self, index: u16) -> Hex {
        let (index, width) = (i32::from(index), self.width as i32);
        self.corner + Hex::new(index & (width - 1), index >> width.trailing_zeros())
    }

    /// A table's moves by piece, row and column; or the pass, if it has none.
    pub fn moves(self, table: &MoveTable) -> Vec<Move> {
        let mut moves = Vec::with_capacity(table.move_count().max(1));
        for piece in table.pieces() {
            moves
                .extend(table.indices(piece).iter().map(|&index| Move::To(piece, self.hex(index))));
        }
        moves.extend(moves.is_empty().then_some(Move::Pass));
        moves
    }
}

impl AnyPosition {
    /// Fills a table for a game that isn't over.
    #[inline(always)]
    pub fn tabulate_moves(&self, table: &mut MoveTable) -> Frame {
        self.run(Tabulate(table))
    }

    /// By piece, row and column.
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.outcome().is_some() {
            return Vec::new();
        }
        let mut table = MoveTable::new();
        self.tabulate_moves(&mut table).moves(&table)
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

struct Tabulate<'a>(&'a mut MoveTable);

impl PositionJob for Tabulate<'_> {
    type Output = Frame;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Frame {
        self.0.fill(&Hive::<B>::of(position));
        Frame { corner: position.corner, width: B::Window::WIDTH }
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
