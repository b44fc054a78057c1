//! Sets of cells as bits, and the geometry that can be done on all cells at once.
//!
//! A [`Window`] is a set as plain data. A [`Bitboard`] is the same set in a back end's registers.
//!
//! Two terms recur. A piece's *ring* is the set of directions in which it has an occupied
//! neighbour. A step's *flanks* are the two cells that it passes between.
//!
//! Everything that touches a `Bitboard` is `#[inline(always)]`: a vector instruction can only be
//! inlined into a function that is compiled for it, and only [`Backend::enter`] is.

mod around;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
mod bits;
mod cell;
mod coast;
mod dense;
mod directions;
mod lanes;
mod locations;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
mod rings;
#[cfg(test)]
mod tests;
mod topology;
mod window;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{BitAnd, BitOr, BitXor};

pub use around::Around;
pub use backend::{Backend, BackendJob, BackendKind, Portable};
pub use cell::Cell;
pub use coast::{Coast, Slides};
pub use dense::{DENSE_INPUTS, DENSE_OUTPUTS, DOT_LANES, DenseWeights};
pub use directions::Directions;
pub use lanes::{Bytes, LANE_COUNT, Lanes};
pub use locations::Locations;
pub use portable::Words;
pub use rings::Rings;
pub use topology::{Topology, hole_count};
pub use window::{Narrow, Wide, Window};

use crate::piece::{Piece, PieceSet};

/// A set of cells of a window.
///
/// A shift moves every cell one step. A cell that leaves the window either vanishes or wraps onto
/// the border. The hive never lies on the border, so neither affects the rules.
pub trait Bitboard:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    type Window: Window;
    type Backend: Backend;
    type Lanes: Lanes;

    fn load(cells: &Self::Window) -> Self;
    fn store(self) -> Self::Window;
    fn without(self, other: Self) -> Self;
    fn is_empty(self) -> bool;
    fn east(self) -> Self;
    fn west(self) -> Self;
    fn north_west(self) -> Self;
    fn south_east(self) -> Self;
    fn cell(cell: Cell<Self::Window>) -> Self;
    /// In each row, the cells from its first member to its last.
    fn row_spans(self) -> Self;

    /// Calls `work`. Mark the closure `#[inline(always)]`.
    ///
    /// A function with a large body wraps it in this. A bitboard that is seldom used then has one
    /// copy of that body for all its callers, which keeps the build short.
    #[inline(always)]
    fn shared<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn empty() -> Self {
        Self::load(&Self::Window::EMPTY)
    }

    #[inline(always)]
    fn complement(self) -> Self {
        Self::load(&Self::Window::FULL).without(self)
    }

    #[inline(always)]
    fn len(self) -> u32 {
        self.store().len()
    }

    /// Writes `first` plus each cell's index, in order, and returns how many there are. `items` must
    /// have room for 64 more, which may be overwritten.
    #[inline(always)]
    fn list(self, first: u16, items: &mut [u16]) -> usize {
        let (cells, mut len) = (self.store(), 0);
        for index in 0..Self::Window::WORDS {
            let word = cells.word(index);
            if Self::Backend::LISTS_BITS_AT_ONCE || word != 0 {
                let room = items[len..].first_chunk_mut().expect("there is slack");
                Self::Backend::list_bits(word, first + 64 * index as u16, room);
                len += word.count_ones() as usize;
            }
        }
        len
    }

    /// Some neighbours of a cell that isn't on the border.
    #[inline(always)]
    fn toward(cell: Cell<Self::Window>, directions: Directions) -> Self {
        Self::load(&Self::Window::toward(cell, directions))
    }

    /// The cells that have a neighbour in the set. Unlike a shift, it is exact on the border too.
    #[inline(always)]
    fn neighbors(self) -> Self {
        let (east, west) = (self.east(), self.west());
        east | west | (self | east).north_west() | (self | west).south_east()
    }

    /// The pieces whose location is in the set. The result may include pieces in hand.
    #[inline(never)]
    fn pieces(self, locations: &Locations<Self::Window>) -> PieceSet {
        let cells = self.store();
        let mut bits = 0;
        for index in 0..Piece::INDICES {
            bits |= u32::from(cells.contains(locations.of(Piece::from_index(index)))) << index;
        }
        PieceSet(bits)
    }

    /// The columns and the rows of some locations.
    #[inline(always)]
    fn axes(locations: &Locations<Self::Window>) -> [Self::Lanes; 2] {
        locations.axes().map(|axis| Lanes::load(&axis))
    }

    /// Each location's entry of a table that has a byte for each cell.
    #[inline(always)]
    fn gather(grid: &[u8], cells: &Locations<Self::Window>) -> Self::Lanes {
        Lanes::load(&cells.0.map(|index| grid[index.into()]))
    }

    /// The pieces located on one cell.
    #[inline(always)]
    fn pieces_at(cell: Cell<Self::Window>, locations: &Locations<Self::Window>) -> PieceSet {
        locations.pieces_at(cell)
    }

    /// The pieces located beside a cell. The result may include pieces in hand.
    #[inline(always)]
    fn pieces_beside(cell: Cell<Self::Window>, locations: &Locations<Self::Window>) -> PieceSet {
        Self::cell(cell).neighbors().pieces(locations)
    }

    /// In each direction of `ring`, the first cell that isn't in the set. `ring` is the set's
    /// members around `from`.
    #[inline(always)]
    fn line_ends(self, from: Cell<Self::Window>, ring: Directions) -> Self {
        let (cells, mut ends) = (self.store(), Self::Window::EMPTY);
        for direction in ring {
            ends.insert(cells.line_end(from, direction));
        }
        Self::load(&ends)
    }

    /// The rings after a cell is filled or emptied.
    #[inline(always)]
    fn toggled(
        rings: &Rings,
        locations: &Locations<Self::Window>,
        cell: Cell<Self::Window>,
    ) -> Rings {
        rings.toggled(locations, cell)
    }

    #[inline(always)]
    fn with_ring(rings: &Rings, piece: Piece, ring: Directions) -> Rings {
        rings.with(piece, ring)
    }

    /// The pieces whose neighbours form two or more runs.
    #[inline(always)]
    fn with_several_runs(rings: &Rings) -> PieceSet {
        rings.with_several_runs()
    }

    /// The locations after a piece has moved.
    #[inline(always)]
    fn relocated(
        locations: &Locations<Self::Window>,
        piece: Piece,
        cell: Cell<Self::Window>,
    ) -> Locations<Self::Window> {
        locations.with(piece, cell)
    }
}
