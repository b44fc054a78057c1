//! The generator's output kept by piece. This gives the public order: by piece, row and column.

use super::{Destinations, MoveSink, MoveSource};
use crate::bitboard::{Bitboard, Cell, Wide, Window};
use crate::piece::{Piece, PieceSet};
use crate::position::WindowMove;

/// At most 60 cells touch a hive. Placements, three Ants and a Mosquito that can also climb have at
/// most 306 destinations in all. Two Spiders and a Ladybug add 108, the other pieces 42, and throws
/// 18.
const CAPACITY: usize = 512;
/// Cells are written in whole groups, which may run this far past the last cell.
const SLACK: usize = 64;

/// Each piece's destinations, as cells of the window that the table was filled from.
pub struct MoveTable {
    pieces: PieceSet,
    /// Where each piece's cells start, and how many there are. All pieces in hand share one span.
    spans: [[u16; 2]; Piece::INDICES],
    cells: [u16; CAPACITY + SLACK],
}

impl MoveTable {
    /// Fills the table with the moves of the side to move, except the pass.
    #[inline(always)]
    pub fn fill<B: Bitboard>(&mut self, source: &impl MoveSource<B>) {
        let mut writer = Writer { table: self, pieces: PieceSet::EMPTY, len: 0 };
        source.send_moves(&mut writer);
        self.pieces = writer.pieces;
    }

    #[inline(always)]
    pub fn new() -> Self {
        Self {
            pieces: PieceSet::EMPTY,
            spans: [[0; 2]; Piece::INDICES],
            cells: [0; CAPACITY + SLACK],
        }
    }

    /// The pieces that have a move.
    #[inline(always)]
    pub fn pieces(&self) -> PieceSet {
        self.pieces
    }

    /// Appends the bits of each `WindowMove`, in the public order. One loop over these is quicker than
    /// a loop for each piece, whose end the processor couldn't predict.
    #[inline(always)]
    pub fn append_to(&self, moves: &mut Vec<u16>) {
        const BLOCK: usize = 16;
        for piece in self.pieces {
            let [start, count] = self.spans[piece.index()];
            let (start, count) = (usize::from(start), usize::from(count));
            let (first, end) =
                (WindowMove::new(piece, Cell::<Wide>::from_index(0)).0, moves.len() + count);
            let mut next = start;
            while moves.len() < end {
                let mut block = [0; BLOCK];
                block.copy_from_slice(&self.cells[next % CAPACITY..][..BLOCK]);
                block.iter_mut().for_each(|cell| *cell |= first);
                moves.extend_from_slice(&block);
                next += BLOCK;
            }
            moves.truncate(end);
        }
    }

    /// A piece's destinations. The piece must be in `pieces`.
    #[inline(always)]
    pub fn destinations<W: Window>(&self, piece: Piece) -> impl ExactSizeIterator<Item = Cell<W>> {
        self.indices(piece).iter().map(|&index| Cell::from_index(index.into()))
    }

    /// Like `destinations`, as indices of cells.
    #[inline(always)]
    pub fn indices(&self, piece: Piece) -> &[u16] {
        let [start, count] = self.spans[piece.index()];
        &self.cells[usize::from(start) % CAPACITY..][..count.into()]
    }
}

impl Default for MoveTable {
    fn default() -> Self {
        Self::new()
    }
}

/// The sink. It is separate from the table so that the compiler can keep its counts in registers.
struct Writer<'a> {
    table: &'a mut MoveTable,
    pieces: PieceSet,
    len: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn room(&mut self) -> &mut [u16; SLACK] {
        let room = self.table.cells[self.len % CAPACITY..].first_chunk_mut();
        room.expect("there is slack")
    }

    #[inline(always)]
    fn push_all<B: Bitboard>(&mut self, cells: B) {
        self.len += cells.list(0, &mut self.table.cells[self.len % CAPACITY..]);
    }

    /// Assigns the cells written since `start` to these pieces.
    #[inline(always)]
    fn close(&mut self, pieces: PieceSet, start: usize) {
        for piece in pieces {
            self.table.spans[piece.index()] = [start as u16, (self.len - start) as u16];
        }
        self.pieces = self.pieces | if self.len == start { PieceSet::EMPTY } else { pieces };
    }
}

impl<B: Bitboard> MoveSink<B> for Writer<'_> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        if !pieces.is_empty() {
            self.push_all(cells);
            self.close(pieces, 0);
        }
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        let start = self.len;
        if let Some(cells) = to.as_block() {
            self.room()[..cells.len()].copy_from_slice(&cells);
            self.len += to.count() as usize;
        } else {
            self.push_all(to.board());
        }
        self.close(piece.alone(), start);
    }
}
