//! The generator's output as a list.

use bytemuck::TransparentWrapper;

use super::{Destinations, MoveSink, MoveSource};
use crate::bitboard::{Backend, Bitboard, Cell};
use crate::piece::{Piece, PieceSet};
use crate::position::WindowMove;

/// Legal moves, in an order that is the same on every back end.
pub struct MoveList {
    moves: [WindowMove; Self::CAPACITY + Self::SLACK],
    len: usize,
}

impl MoveList {
    /// At most 60 cells touch a hive. With 14 pieces that reach them all, and their climbs and 18
    /// throws, there are fewer moves than this.
    pub const CAPACITY: usize = 1024;
    /// Placements are copied in blocks of this size.
    const BLOCK: usize = 16;
    /// Moves are written in whole groups, which may run this far past the last move.
    const SLACK: usize = 64;

    pub fn new() -> Self {
        Self { moves: [WindowMove::PASS; Self::CAPACITY + Self::SLACK], len: 0 }
    }

    /// Replaces the contents with the moves of a game that isn't over, the pass included.
    #[inline(always)]
    pub fn fill_from<B: Bitboard>(&mut self, source: &impl MoveSource<B>) {
        let mut writer =
            ListWriter { moves: &mut self.moves, len: 0, placements: (PieceSet::EMPTY, 0) };
        source.send_moves(&mut writer);
        writer.repeat_placements();
        if writer.len == 0 {
            writer.push(WindowMove::PASS);
        }
        self.len = writer.len;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The first `N` entries. Those past the last move hold arbitrary values.
    #[inline(always)]
    pub fn padded<const N: usize>(&self) -> &[WindowMove; N] {
        self.moves.first_chunk().expect("the list has room")
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[WindowMove] {
        &self.moves[..self.len]
    }
}

impl Default for MoveList {
    fn default() -> Self {
        Self::new()
    }
}

/// The sink. It is separate from the list so that the compiler can keep `len` in a register.
struct ListWriter<'a> {
    moves: &'a mut [WindowMove; MoveList::CAPACITY + MoveList::SLACK],
    len: usize,
    /// The pieces that can be placed, and on how many cells.
    placements: (PieceSet, usize),
}

impl ListWriter<'_> {
    #[inline(always)]
    fn push(&mut self, window_move: WindowMove) {
        self.moves[self.len % MoveList::CAPACITY] = window_move;
        self.len += 1;
    }

    #[inline(always)]
    fn push_many<B: Bitboard>(&mut self, piece: Piece, cells: B) {
        let first = WindowMove::new(piece, Cell::<B::Window>::from_index(0)).0;
        let room = WindowMove::peel_slice_mut(&mut self.moves[self.len % MoveList::CAPACITY..]);
        self.len += cells.list(first, room);
    }

    /// Copies the first piece's placements, which start the list, for the other pieces in hand.
    /// This is done last, because reading them straight after writing them would stall the
    /// processor.
    #[inline(always)]
    fn repeat_placements(&mut self) {
        let (mut pieces, count) = (self.placements.0.into_iter(), self.placements.1);
        let Some(first) = pieces.next() else { return };
        for piece in pieces {
            let mut offset = 0;
            while offset < count {
                let mut block = [WindowMove::PASS; MoveList::BLOCK];
                block.copy_from_slice(self.block(offset));
                for window_move in &mut block {
                    *window_move = window_move.for_later_piece(piece.index() - first.index());
                }
                self.block(self.len + offset).copy_from_slice(&block);
                offset += MoveList::BLOCK;
            }
            self.len += count;
        }
    }

    #[inline(always)]
    fn block(&mut self, start: usize) -> &mut [WindowMove] {
        &mut self.moves[start % MoveList::CAPACITY..][..MoveList::BLOCK]
    }
}

impl<B: Bitboard> MoveSink<B> for ListWriter<'_> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        if let Some(first) = pieces.first() {
            self.push_many(first, cells);
            self.placements = (pieces, self.len);
        }
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        if let Some(cells) = to.as_block() {
            let first = WindowMove::new(piece, Cell::<B::Window>::from_index(0)).0;
            let moves: [_; 8] =
                std::array::from_fn(|slot| WindowMove(first.wrapping_add(cells[slot])));
            self.block(self.len)[..8].copy_from_slice(&moves);
            self.len += to.count() as usize;
        } else if (B::Backend::LISTS_BITS_AT_ONCE && !to.are_jumps()) || to.count() > 8 {
            self.push_many(piece, to.board());
        } else {
            to.for_each(
                #[inline(always)]
                |cell| self.push(WindowMove::new(piece, cell)),
            );
        }
    }
}
