//! The square of cells that a position is held in, and sets of its cells as plain data.

use std::fmt::Debug;
use std::hint::select_unpredictable;

use super::{Backend, Cell, Directions};
use crate::hex::Direction;

/// A set of cells: bit `row * WIDTH + column`, where a column is a `q` and a row an `r`.
pub trait Window: Copy + Debug + Eq + Send + Sync + 'static {
    const WIDTH: usize;
    const CELLS: usize = Self::WIDTH * Self::WIDTH;
    const WORDS: usize = Self::CELLS / 64;
    const EMPTY: Self;
    const FULL: Self;
    /// The smallest integer that holds a cell's index.
    type Index: Copy + Debug + Eq + Send + Sync + Into<usize>;

    /// A byte for each cell, after a row of padding and before another.
    type Grid: Copy + AsRef<[u8]> + AsMut<[u8]>;

    fn grid(filling: u8) -> Self::Grid;
    fn compact(index: usize) -> Self::Index;
    fn bytes(&self) -> &[u8];
    fn bytes_mut(&mut self) -> &mut [u8];

    /// The directions in which a cell's neighbour is in the set. The cell isn't on the border.
    fn ring(&self, cell: Cell<Self>) -> Directions {
        let mut ring = 0;
        for direction in Direction::ALL {
            let is_member = self.contains(cell.neighbor(direction));
            ring |= Directions::only(direction).index() * usize::from(is_member);
        }
        Directions::from_bits(ring as u8)
    }

    /// Some neighbours of a cell that isn't on the border.
    fn toward(cell: Cell<Self>, directions: Directions) -> Self {
        let mut cells = Self::EMPTY;
        for direction in directions {
            cells.insert(cell.neighbor(direction));
        }
        cells
    }

    /// The first cell in this direction that isn't in the set. The neighbour there must be in it.
    #[inline(always)]
    fn line_end(&self, from: Cell<Self>, direction: Direction) -> Cell<Self> {
        let mut end = from.neighbor(direction).neighbor(direction);
        while self.contains(end) {
            end = end.neighbor(direction);
        }
        end
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        u64::from_le_bytes(self.bytes().as_chunks().0[index])
    }

    #[inline(always)]
    fn set_word(&mut self, index: usize, word: u64) {
        self.bytes_mut().as_chunks_mut().0[index] = word.to_le_bytes();
    }

    #[inline(always)]
    fn contains(&self, cell: Cell<Self>) -> bool {
        self.word(cell.index() / 64) >> (cell.index() % 64) & 1 == 1
    }

    #[inline(always)]
    fn insert(&mut self, cell: Cell<Self>) {
        let index = cell.index() / 64;
        self.set_word(index, self.word(index) | 1 << (cell.index() % 64));
    }

    #[inline(always)]
    fn len(&self) -> u32 {
        let mut count = 0;
        for index in 0..Self::WORDS {
            count += self.word(index).count_ones();
        }
        count
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    /// The cells, by row and then by column.
    #[inline(always)]
    fn cells(self) -> Cells<Self> {
        Cells { set: self, index: 0, rest: self.word(0) }
    }

    /// The cell that `cells` yields after `skipped` others.
    #[inline(always)]
    fn nth<K: Backend>(&self, skipped: u32) -> Cell<Self> {
        // This avoids branches, because playouts pass a random number, which can't be predicted.
        let (mut index, mut rest, mut before) = (0, skipped, 0);
        for next in 1..Self::WORDS {
            before += self.word(next - 1).count_ones();
            (index, rest) = select_unpredictable(
                before <= skipped,
                (next, skipped.wrapping_sub(before)),
                (index, rest),
            );
        }
        Cell::from_index(64 * index + K::nth_bit(self.word(index), rest))
    }
}

/// 16 by 16 cells, one vector register. It holds a hive that spans up to 14.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Narrow(pub(super) [u8; 32]);

/// 32 by 32 cells. It holds any hive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Wide([u8; 128]);

impl Narrow {
    /// The bits of a set of directions, counted from the north-west neighbour.
    #[inline(always)]
    pub(super) fn pattern(directions: Directions) -> u64 {
        // The multiplication lays three copies side by side, one for each row.
        (directions.index() as u64).wrapping_mul(1 | 1 << 13 | 1 << 26) & Self::RING
    }

    const RING: u64 = 0b11 | 0b101 << 15 | 0b11 << 31;
}

impl Window for Narrow {
    const WIDTH: usize = 16;
    const EMPTY: Self = Self([0; 32]);
    const FULL: Self = Self([u8::MAX; 32]);
    type Index = u8;
    type Grid = [u8; 18 * 16];

    #[inline(always)]
    fn grid(filling: u8) -> Self::Grid {
        [filling; 18 * 16]
    }

    #[inline(always)]
    fn compact(index: usize) -> u8 {
        index as u8
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    /// One load holds all three rows, and a multiplication moves their bits to the top seven.
    #[inline(always)]
    fn ring(&self, cell: Cell<Self>) -> Directions {
        let north_west = cell.index().wrapping_sub(Self::WIDTH) % Self::CELLS;
        let byte = (north_west / 8).min(24);
        let rows = u64::from_le_bytes(std::array::from_fn(|offset| self.0[byte + offset]));
        let ring = rows >> (north_west - 8 * byte) & Self::RING;
        Directions::from_bits((ring.wrapping_mul(1 << 57 | 1 << 44 | 1 << 31) >> 57) as u8)
    }

    #[inline(always)]
    fn toward(cell: Cell<Self>, directions: Directions) -> Self {
        let north_west = cell.index() - Self::WIDTH;
        let bits = u128::from(Self::pattern(directions)) << (north_west % 64);
        let mut cells = Self::EMPTY;
        for index in 0..Self::WORDS {
            let low = if index == north_west / 64 { bits as u64 } else { 0 };
            let high = if index == north_west / 64 + 1 { (bits >> 64) as u64 } else { 0 };
            cells.set_word(index, low | high);
        }
        cells
    }
}

impl Window for Wide {
    const WIDTH: usize = 32;
    const EMPTY: Self = Self([0; 128]);
    const FULL: Self = Self([u8::MAX; 128]);
    type Index = u16;
    type Grid = [u8; 34 * 32];

    #[inline(always)]
    fn grid(filling: u8) -> Self::Grid {
        [filling; 34 * 32]
    }

    #[inline(always)]
    fn compact(index: usize) -> u16 {
        index as u16
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

pub struct Cells<W> {
    set: W,
    index: usize,
    rest: u64,
}

impl<W: Window> Iterator for Cells<W> {
    type Item = Cell<W>;
    #[inline(always)]
    fn next(&mut self) -> Option<Cell<W>> {
        while self.rest == 0 {
            self.index += 1;
            if self.index >= W::WORDS {
                return None;
            }
            self.rest = self.set.word(self.index);
        }
        let bit = self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(Cell::from_index(self.index * 64 + bit))
    }
}
