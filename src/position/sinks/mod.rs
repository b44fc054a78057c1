//! Sinks receive each piece with its destinations from the move generator. They count the moves,
//! list them, keep them by piece or pick one.

mod count;
mod list;
mod pick;
mod table;

pub use count::MoveCount;
pub use list::MoveList;
pub use pick::MovePicker;
pub use table::MoveTable;

use super::Position;
use crate::bitboard::{Bitboard, Cell, Directions, Window};
use crate::piece::{Piece, PieceSet};

/// A set of cells, in whichever form was cheapest to find.
pub trait Destinations<B: Bitboard>: Copy {
    fn count(self) -> u32;
    fn board(self) -> B;
    fn for_each(self, visit: impl FnMut(Cell<B::Window>));

    /// The directions from the piece, if the set has exactly one cell in each of them.
    #[inline(always)]
    fn directions(self) -> Option<Directions> {
        None
    }

    /// Whether `directions` lead to the first empty cell of a line, and not to a neighbour.
    #[inline(always)]
    fn are_jumps(self) -> bool {
        false
    }

    /// The indices of the cells, padded to eight, if they can be computed without a loop.
    #[inline(always)]
    fn as_block(self) -> Option<[u16; 8]> {
        None
    }
}

/// A source of moves. The move generator implements it, so that sinks needn't import `rules`.
pub trait MoveSource<B: Bitboard> {
    /// Sends the sink all the mover's moves except the pass, in a game that isn't over.
    fn send_moves(&self, sink: &mut impl MoveSink<B>);
    fn position(&self) -> &Position<B::Window>;
}

pub trait MoveSink<B: Bitboard> {
    /// Each of `pieces` can be placed on each of `cells`. Either may be empty.
    fn placements(&mut self, pieces: PieceSet, cells: B);
    /// `to` may be empty.
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>);
}

/// Any cells of the window.
#[derive(Clone, Copy)]
pub struct Anywhere<B>(pub B);

impl<B: Bitboard> Destinations<B> for Anywhere<B> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.0.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        self.0
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        let cells = self.0.store();
        for index in 0..B::Window::WORDS {
            let mut word = cells.word(index);
            while word != 0 {
                visit(Cell::from_index(64 * index + word.trailing_zeros() as usize));
                word &= word - 1;
            }
        }
    }
}

/// Some neighbours of one cell.
#[derive(Clone, Copy)]
pub struct Steps<W> {
    pub from: Cell<W>,
    pub directions: Directions,
}

impl<B: Bitboard> Destinations<B> for Steps<B::Window> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.directions.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        B::toward(self.from, self.directions)
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        for direction in self.directions {
            visit(self.from.neighbor(direction));
        }
    }

    #[inline(always)]
    fn directions(self) -> Option<Directions> {
        Some(self.directions)
    }

    #[inline(always)]
    fn as_block(self) -> Option<[u16; 8]> {
        Some(self.from.neighbor_indices(self.directions))
    }
}
