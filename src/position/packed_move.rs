//! A move as a number that means the same in all positions with one key.
//!
//! A key ignores where the hive is on the grid, and the numbers of pieces of one kind. So a packed
//! move names the bug and not the piece, and counts cells from the key's anchor. From the lowest
//! bit it holds the destination and the start, 12 bits each, then the bug in 3 bits, and the kind
//! of move in 2.

use super::{Position, WindowMove};
use crate::bitboard::{Cell, Window};
use crate::hex::Hex;
use crate::piece::{Bug, Color, Piece};

/// Two cells of a move and its hive differ by 28 at most in each coordinate.
const AXIS_BITS: u32 = 6;
const HALF_AXIS: i32 = 1 << (AXIS_BITS - 1);
const CELL_BITS: u32 = 2 * AXIS_BITS;
const BUG_SHIFT: u32 = 2 * CELL_BITS;
const KIND_SHIFT: u32 = BUG_SHIFT + 3;

// No kind is 0, so that a table of zeros holds no moves.
const PLACEMENT: u32 = 1;
const MOVEMENT: u32 = 2;
pub(super) const PACKED_PASS: u32 = 3 << KIND_SHIFT;

#[inline(always)]
fn pack_offset(Hex { q, r }: Hex) -> u32 {
    ((r + HALF_AXIS) << AXIS_BITS | (q + HALF_AXIS)) as u32
}

#[inline(always)]
fn unpack_offset(bits: u32) -> Hex {
    let axis = |bits: u32| (bits % (1 << AXIS_BITS)) as i32 - HALF_AXIS;
    Hex::new(axis(bits), axis(bits >> AXIS_BITS))
}

/// A move whose cells are counted from the anchor. A placement has no start.
#[inline(always)]
pub(super) fn pack_offsets(bug: Bug, from: Option<Hex>, to: Hex) -> u32 {
    let (kind, from) = from.map_or((PLACEMENT, 0), |from| (MOVEMENT, pack_offset(from)));
    kind << KIND_SHIFT | (bug as u32) << BUG_SHIFT | from << CELL_BITS | pack_offset(to)
}

impl<W: Window> Position<W> {
    /// A legal move as a number from 1 to 2^29 - 1.
    #[inline(always)]
    pub fn pack_move(&self, legal: WindowMove) -> u32 {
        let Some((piece, to)) = legal.parts::<W>() else { return PACKED_PASS };
        let anchor = self.anchor();
        let from = self.placed.contains(piece).then(|| self.cell_of(piece).offset() - anchor);
        pack_offsets(piece.bug(), from, to.offset() - anchor)
    }

    /// The move that a packed number means here, if any. It may be illegal.
    #[inline(always)]
    pub fn unpack_move(&self, packed: u32) -> Option<WindowMove> {
        if packed == PACKED_PASS {
            return Some(WindowMove::PASS);
        }
        let anchor = self.anchor();
        let like = Bug::ALL[(packed >> BUG_SHIFT) as usize % Bug::ALL.len()].pieces();
        let from = (packed >> CELL_BITS) % (1 << CELL_BITS);
        let piece: Piece = match packed >> KIND_SHIFT {
            PLACEMENT if from == 0 => (self.in_hand() & self.turn().pieces() & like).first()?,
            MOVEMENT => {
                let from = Cell::at(anchor + unpack_offset(from))?;
                let mut tops = ((self.placed - self.covered) & like).into_iter();
                tops.find(|&piece| self.cell_of(piece).index() == Cell::<W>::index(from))?
            }
            _ => return None,
        };
        Some(WindowMove::new(piece, Cell::<W>::at(anchor + unpack_offset(packed))?))
    }

    /// The cell that keys count from, as an offset in the window.
    #[inline(always)]
    fn anchor(&self) -> Hex {
        let queen = Color::White.queen();
        if self.placed.contains(queen) {
            return self.cell_of(queen).offset();
        }
        let first = self.placed.into_iter().map(|piece| self.cell_of(piece).index()).min();
        first.map_or(Hex::ORIGIN - self.corner, |index| Cell::<W>::from_index(index).offset())
    }
}
