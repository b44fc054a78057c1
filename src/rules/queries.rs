//! The generator's answers for a position in any window, in the user's coordinates.

use super::{AnyPosition, Hive, Move, MoveCount, MoveList, Position, PositionJob};
use crate::bitboard::{Bitboard, Narrow, Wide, Window};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};

impl AnyPosition {
    /// The legal moves by piece, row and column. They are written to `list`, and read from there.
    #[inline(always)]
    pub fn legal_moves_in<'a>(
        &self,
        list: &'a mut MoveList,
    ) -> impl ExactSizeIterator<Item = Move> + use<'a> {
        let (corner, is_wide) = (self.run(InOrder(list)), matches!(self, Self::Wide(_)));
        list.as_slice().iter().map(move |legal| {
            if is_wide { legal.in_frame::<Wide>(corner) } else { legal.in_frame::<Narrow>(corner) }
        })
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        self.legal_moves_in(&mut MoveList::new()).collect()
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

/// Fills the list, and gives the corner of the window.
struct InOrder<'a>(&'a mut MoveList);

impl PositionJob for InOrder<'_> {
    type Output = Hex;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Hex {
        self.0.fill_in_order::<B>(position);
        position.corner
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
