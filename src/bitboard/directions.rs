//! Sets of directions from one cell.

use std::ops::Not;

use super::bits::BIT_POSITIONS;
use crate::hex::Direction;

/// A set of directions. Its bits are in the order of the cells in a window, so that one
/// multiplication can gather them:
///
/// ```text
///   0 1
///  2 . 4
///   5 6
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directions(u8);

static BY_BIT: [Direction; 8] = {
    use Direction::*;
    [NorthWest, NorthEast, West, West, East, SouthWest, SouthEast, SouthEast]
};

/// Looks up a function of a set of directions, from a table that is made at compile time.
macro_rules! tabulated {
    ($argument:expr, |$set:ident| $value:expr) => {{
        static TABLE: [u8; Directions::INDICES] = {
            let (mut table, mut index) = ([0; Directions::INDICES], 0);
            while index < Directions::INDICES {
                let $set = Directions(index as u8);
                table[index] = $value;
                index += 1;
            }
            table
        };
        TABLE[$argument.index()]
    }};
}

impl Directions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(0b111_0111);

    #[inline(always)]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// The length of a table that `index` can address without a bounds check.
    pub const INDICES: usize = 256;

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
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

    /// The direction that iteration yields after `skipped` others.
    #[inline(always)]
    pub const fn nth(self, skipped: u32) -> Direction {
        BY_BIT[BIT_POSITIONS[self.index()][skipped as usize % 8] as usize % 8]
    }

    /// The set of only its first member, or the empty set.
    #[inline(always)]
    pub const fn first_alone(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    /// The bits of the set after a clockwise rotation by `sixths` sixths of a turn.
    const fn turned(self, sixths: usize) -> u8 {
        let (mut bits, mut index) = (0, 0);
        while index < Direction::ALL.len() {
            let direction = Direction::ALL[index];
            bits |= self.contains(direction) as u8 * Self::only(direction.turned(sixths)).0;
            index += 1;
        }
        bits
    }

    /// The directions outside this set that have exactly one flank in it.
    #[inline(always)]
    pub fn flanked_once(self) -> Self {
        Self(tabulated!(self, |set| (set.turned(1) ^ set.turned(5)) & !set.0))
    }

    /// The directions that have both flanks in this set.
    #[inline(always)]
    pub fn flanked_twice(self) -> Self {
        Self(tabulated!(self, |set| set.turned(1) & set.turned(5)))
    }

    /// The directions outside this set that have at most one flank in it.
    #[inline(always)]
    pub fn exits(self) -> Self {
        Self(tabulated!(self, |set| Directions::ALL.0 & !(set.0 | set.turned(1) & set.turned(5))))
    }

    /// How many separate runs the set has. The whole circle has no ends, and counts as none.
    #[inline(always)]
    pub fn runs(self) -> u8 {
        tabulated!(self, |set| set.count_runs())
    }

    pub(super) const fn count_runs(self) -> u8 {
        (self.turned(1) & !self.0).count_ones() as u8
    }

    /// Whether some gap between the set's runs is two or three directions wide.
    #[inline(always)]
    pub fn has_short_gap(self) -> bool {
        let starts = tabulated!(self, |set| {
            set.turned(0) & !set.turned(1) & !set.turned(2) & (set.turned(3) | set.turned(4))
        });
        starts != 0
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
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(BY_BIT[bit % BY_BIT.len()])
    }
}
