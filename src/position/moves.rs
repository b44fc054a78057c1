//! A move is a piece and its destination: a walk and a throw to one cell are one move.

use crate::bitboard::{Cell, Window};
use crate::hex::Hex;
use crate::piece::Piece;

/// A piece and its destination, or the pass. A walk and a throw to one cell are one move.
///
/// ```
/// use hive_core::{Game, Hex, Move};
///
/// let game: Game = "Base;InProgress;Black[1];wS1".parse()?;
/// let east = Move::To("bG1".parse()?, Hex::new(1, 0));
/// assert_eq!(game.move_text(east)?, "bG1 wS1-");
/// assert_eq!(game.parse_move("bG1 wS1-")?, east);
/// # Ok::<(), hive_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Legal only when nothing else is.
    Pass,
    /// Places or moves the piece.
    To(Piece, Hex),
}

/// A move in two bytes, which has a meaning only in the window of the position that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct WindowMove(pub u16);

#[allow(unsafe_code)]
// SAFETY: it is a transparent wrapper, and any bits are valid in it.
unsafe impl bytemuck::TransparentWrapper<u16> for WindowMove {}

impl WindowMove {
    pub const PASS: Self = Self(u16::MAX);
    const CELL_BITS: u32 = 10;

    #[inline(always)]
    pub fn new<W: Window>(piece: Piece, to: Cell<W>) -> Self {
        Self((piece.index() << Self::CELL_BITS | to.index()) as u16)
    }

    /// The same destination, for the piece whose index is greater by `slots`.
    #[inline(always)]
    pub(super) fn for_later_piece(self, slots: usize) -> Self {
        Self(self.0.wrapping_add((slots << Self::CELL_BITS) as u16))
    }

    #[inline(always)]
    pub fn parts<W: Window>(self) -> Option<(Piece, Cell<W>)> {
        (self != Self::PASS).then_some(self.piece_and_cell())
    }

    /// The parts of any move but the pass.
    #[inline(always)]
    pub fn piece_and_cell<W: Window>(self) -> (Piece, Cell<W>) {
        let bits = usize::from(self.0);
        (Piece::from_index(bits >> Self::CELL_BITS), Cell::from_index(bits % W::CELLS))
    }
}
