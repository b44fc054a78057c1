//! The generator's answers for a position in any window, in the user's coordinates.

use super::Hive;
use crate::bitboard::{Backend, Bitboard, Window};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};
use crate::position::{
    AnyPosition, Anywhere, Destinations, Move, MoveCount, MoveList, MoveTable, OrderedMoves,
    Position, PositionJob, WindowMove,
};

impl MoveCount {
    /// The number of legal moves. A side with no other move has one: the pass.
    #[inline(always)]
    pub fn of<B: Bitboard>(position: &Position<B::Window>) -> u32 {
        if position.outcome().is_some() {
            return 0;
        }
        Self::from_source(&Hive::<B>::of(position)).max(1)
    }
}

impl MoveList {
    /// Replaces the contents with a position's legal moves, the pass included.
    #[inline(always)]
    pub fn fill<B: Bitboard>(&mut self, position: &Position<B::Window>) -> &[WindowMove] {
        if position.outcome().is_none() {
            self.fill_from(&Hive::<B>::of(position));
        } else {
            self.clear();
        }
        self.as_slice()
    }
}

/// `Hive::destinations`, in one copy for all the callers that need nothing else of the hive.
#[inline(never)]
pub fn destinations<B: Bitboard>(position: &Position<B::Window>, piece: Piece) -> B::Window {
    B::Backend::enter(
        #[inline(always)]
        move || Hive::<B>::of(position).destinations(piece).store(),
    )
}

impl AnyPosition {
    /// The legal moves of a game that isn't over, ordered by piece, row and column.
    #[inline(always)]
    pub fn ordered_moves(&self) -> OrderedMoves {
        self.run(Order)
    }

    /// The legal moves, ordered by piece, row and column.
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.outcome().is_some() {
            return Vec::new();
        }
        self.ordered_moves().user_moves()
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

    /// The legal moves of one piece, by row and column.
    pub fn moves_of(&self, piece: Piece) -> Vec<Move> {
        self.run(MovesOf(piece))
    }

    /// See `Hive::mobility`.
    pub fn mobility(&self) -> [u8; Piece::INDICES] {
        self.run(Mobility)
    }

    /// The pieces of both sides that can't be lifted without splitting the hive.
    pub fn pinned(&self) -> PieceSet {
        self.run(Pinned)
    }
}

struct Order;

impl PositionJob for Order {
    type Output = OrderedMoves;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> OrderedMoves {
        let (mut table, mut moves) = (MoveTable::new(), Vec::with_capacity(256));
        table.fill(&Hive::<B>::of(position));
        table.append_to(&mut moves);
        if moves.is_empty() {
            moves.push(WindowMove::PASS.0);
        }
        OrderedMoves { moves, corner: position.corner, width: B::Window::WIDTH }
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
        position.outcome().is_none() && destinations::<B>(position, self.0).contains(to)
    }
}

struct MovesOf(Piece);

impl PositionJob for MovesOf {
    type Output = Vec<Move>;
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Vec<Move> {
        if position.outcome().is_some() {
            return Vec::new();
        }
        let cells = Anywhere(B::load(&destinations::<B>(position, self.0)));
        let mut moves = Vec::with_capacity(cells.count() as usize);
        cells.for_each(|cell| moves.push(Move::To(self.0, position.hex(cell))));
        moves
    }
}

struct Mobility;

impl PositionJob for Mobility {
    type Output = [u8; Piece::INDICES];
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Self::Output {
        Hive::<B>::of(position).mobility()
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
