//! One cell of a window, and the steps to its neighbours.

use std::marker::PhantomData;

use super::{Directions, Window};
use crate::hex::{Direction, Hex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<W>(usize, PhantomData<W>);

impl<W: Window> Cell<W> {
    /// The location of pieces in hand. It is a corner of the window, where the hive never lies.
    pub const NOWHERE: Self = Self::from_index(W::CELLS - 1);
    const STEPS: &'static [isize; 6] = &{
        let width = W::WIDTH as isize;
        [1, width, width - 1, -1, -width, 1 - width]
    };

    #[inline(always)]
    pub const fn from_index(index: usize) -> Self {
        Self(index, PhantomData)
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 % W::CELLS
    }

    /// The cell at this offset from the window's corner, if the window reaches so far.
    #[inline(always)]
    pub fn at(offset: Hex) -> Option<Self> {
        let (column, row) = (offset.q as usize, offset.r as usize);
        (column < W::WIDTH && row < W::WIDTH).then(|| Self::from_index(row * W::WIDTH + column))
    }

    #[inline(always)]
    pub const fn offset(self) -> Hex {
        Hex::new((self.index() % W::WIDTH) as i32, (self.index() / W::WIDTH) as i32)
    }

    /// What a step adds to an index.
    #[inline(always)]
    pub const fn step(direction: Direction) -> isize {
        Self::STEPS[direction as usize]
    }

    #[inline(always)]
    pub const fn neighbor(self, direction: Direction) -> Self {
        Self::from_index(self.0.wrapping_add_signed(Self::step(direction)))
    }

    /// Whether the two cells are neighbours. At most one of them may be on the border.
    #[inline(always)]
    pub fn is_beside(self, other: Self) -> bool {
        let steps: u64 = 1 << 1 | 1 << (W::WIDTH - 1) | 1 << W::WIDTH;
        steps >> self.index().abs_diff(other.index()).min(63) & 1 == 1
    }

    /// The indices of some neighbours in reading order, padded to eight.
    #[inline(always)]
    pub fn neighbor_indices(self, directions: Directions) -> [u16; 8] {
        let steps = &Self::STEP_LISTS[directions.index()];
        std::array::from_fn(|slot| (self.index() as u16).wrapping_add(steps[slot]))
    }

    const STEP_LISTS: &'static [[u16; 8]; Directions::INDICES] = &{
        let mut lists = [[0; 8]; Directions::INDICES];
        let mut set = 0;
        while set < lists.len() {
            let mut slot = 0;
            while slot < 8 {
                lists[set][slot] =
                    Self::step(Directions::from_bits(set as u8).nth(slot as u32)) as u16;
                slot += 1;
            }
            set += 1;
        }
        lists
    };

    #[inline(always)]
    pub const fn is_on_border(self) -> bool {
        let (index, width) = (self.index(), W::WIDTH);
        (index + 1) % width < 2 || (index + width) % W::CELLS < 2 * width
    }
}
