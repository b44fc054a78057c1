//! Sets of directions from one cell.

use std::ops::Not;

use crate::hex::Direction;

/// The bits lie in the order of the cells in a window, so that one multiplication gathers them:
///
/// ```text
///   0 1
///  2 . 4
///   5 6
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directions(u8);

const SETS: usize = 128;

/// For each set of occupied neighbours, the directions that have so many occupied flanks.
const fn by_flank_count(count: u8) -> [u8; SETS] {
    let mut table = [0; SETS];
    let mut entry = 0;
    while entry < SETS * 6 {
        let (set, direction) = (Directions((entry / 6) as u8), Direction::ALL[entry % 6]);
        let [left, right] = direction.flanks();
        if set.contains(left) as u8 + set.contains(right) as u8 == count {
            table[entry / 6] |= Directions::only(direction).0;
        }
        entry += 1;
    }
    table
}

impl Directions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0b111_0111);

    #[inline(always)]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// A number below 128, for tables.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % SETS
    }

    #[inline(always)]
    pub const fn only(direction: Direction) -> Self {
        Self([1 << 4, 1 << 6, 1 << 5, 1 << 2, 1 << 0, 1 << 1][direction as usize])
    }

    #[inline(always)]
    pub const fn contains(self, direction: Direction) -> bool {
        self.0 & Self::only(direction).0 != 0
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The directions that have exactly one flank in this set.
    #[inline(always)]
    pub fn flanked_once(self) -> Self {
        static TABLE: [u8; SETS] = by_flank_count(1);
        Self(TABLE[self.index()])
    }

    /// The directions that have both flanks in this set.
    #[inline(always)]
    pub fn flanked_twice(self) -> Self {
        static TABLE: [u8; SETS] = by_flank_count(2);
        Self(TABLE[self.index()])
    }
}

set_operators!(Directions);

impl Not for Directions {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

impl IntoIterator for Directions {
    type Item = Direction;
    type IntoIter = EachDirection;
    #[inline(always)]
    fn into_iter(self) -> EachDirection {
        EachDirection(self.0.into())
    }
}

pub struct EachDirection(u32);

impl Iterator for EachDirection {
    type Item = Direction;
    #[inline(always)]
    fn next(&mut self) -> Option<Direction> {
        use Direction::*;
        static BY_BIT: [Direction; 8] =
            [NorthWest, NorthEast, West, West, East, SouthWest, SouthEast, SouthEast];
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(BY_BIT[bit % BY_BIT.len()])
    }
}
