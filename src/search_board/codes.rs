//! Moves as the numbers that compiled code sees.

use crate::bitboard::{Cell, Narrow, Wide, Window};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};
use crate::position::{Position, WindowMove};

/// A move's code names its piece and its destination: see `Coder`.
pub const CODES: i64 = 1 << 15;
pub const PASS: i64 = 1;

/// Converts between a window's moves and their codes, which are the same in every window.
///
/// A code's low 10 bits are `32 * r + q` of the destination, modulo 1024. That tells apart the cells
/// of any square of 32×32, which holds a hive. The next 5 bits are the piece's index, inverted, so
/// that 0 and `PASS` name no piece.
#[derive(Clone, Copy)]
pub struct Coder {
    /// The low bits of a code for the window's corner.
    corner: u16,
    /// The bits of a cell's index that must be doubled to make its rows 32 long.
    short_rows: u16,
}

impl Coder {
    const ROW: u16 = Wide::WIDTH as u16;
    const CELL: u16 = Wide::CELLS as u16 - 1;
    const PIECE: u16 = (CODES - 1) as u16 & !Self::CELL;

    #[inline(always)]
    pub fn of<W: Window>(position: &Position<W>) -> Self {
        let Hex { q, r } = position.corner;
        let short_rows = if W::WIDTH == Narrow::WIDTH { W::CELLS - W::WIDTH } else { 0 };
        let corner = (r as u16).wrapping_mul(Self::ROW).wrapping_add(q as u16) & Self::CELL;
        Self { corner, short_rows: short_rows as u16 }
    }

    #[inline(always)]
    pub fn code(self, window_move: WindowMove) -> i64 {
        if window_move == WindowMove::PASS {
            PASS
        } else {
            self.piece_move_code(window_move).into()
        }
    }

    /// The code of any move but the pass. It has no branch, so that a list is converted in vectors.
    #[inline(always)]
    pub fn piece_move_code(self, WindowMove(bits): WindowMove) -> u16 {
        let cell = bits.wrapping_add(bits & self.short_rows).wrapping_add(self.corner);
        // The sum stays below the top bit, as no piece has an index above 29.
        (cell | Self::PIECE) ^ (bits & Self::PIECE)
    }

    /// A code's piece, and its destination as an offset from the corner. Of the cells that have the
    /// code, it takes the one in the square that starts `margin` cells before the corner.
    #[inline(always)]
    pub fn parts(self, code: i64, margin: u16) -> Option<(Piece, Hex)> {
        let piece = Piece::from_index(usize::from(!code as u16 & Self::PIECE) / Wide::CELLS);
        let start = self.corner.wrapping_sub(margin * (Self::ROW + 1));
        let cell = (code as u16).wrapping_sub(start) & Self::CELL;
        let [q, r] = [cell % Self::ROW, cell / Self::ROW].map(|n| i32::from(n) - i32::from(margin));
        ((0..CODES).contains(&code) && PieceSet::ALL.contains(piece))
            .then_some((piece, Hex::new(q, r)))
    }
}

/// The move of a code, if it names a piece and a cell of this window.
#[inline(always)]
pub fn move_of<W: Window>(position: &Position<W>, code: i64) -> Option<WindowMove> {
    if code == PASS {
        return Some(WindowMove::PASS);
    }
    let (piece, offset) = Coder::of(position).parts(code, 0)?;
    Some(WindowMove::new(piece, Cell::<W>::at(offset)?))
}
