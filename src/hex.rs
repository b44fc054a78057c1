//! Cells of the unbounded grid, in axial coordinates.

use std::ops::{Add, Sub};

/// A cell of the unbounded grid, in axial coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hex {
    /// Grows to the east.
    pub q: i32,
    /// Grows to the south-east.
    pub r: i32,
}

impl Hex {
    /// Where the first piece goes.
    pub const ORIGIN: Self = Self::new(0, 0);

    /// The cell with these coordinates.
    pub const fn new(q: i32, r: i32) -> Self {
        Self { q, r }
    }

    /// The nearest cell whose coordinates fit in 32 bits.
    pub(crate) fn clamped(q: i64, r: i64) -> Self {
        let [q, r] = [q, r].map(|axis| axis.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        Self::new(q, r)
    }

    pub(crate) fn neighbor(self, direction: Direction) -> Self {
        self + direction.offset()
    }

    /// The six cells around this one, clockwise from east.
    pub fn neighbors(self) -> [Self; 6] {
        Direction::ALL.map(|direction| self.neighbor(direction))
    }

    pub(crate) fn direction_to(self, other: Self) -> Option<Direction> {
        Direction::ALL.into_iter().find(|&direction| self.neighbor(direction) == other)
    }

    /// The number of steps from the origin.
    #[inline(always)]
    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) const fn length(self) -> u32 {
        (self.q.unsigned_abs() + self.r.unsigned_abs() + (self.q + self.r).unsigned_abs()) / 2
    }
}

// Coordinates go up to 2^30, so a difference can overflow. Wrapping is harmless, because the result
// is still far from any hive.
impl Add for Hex {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.q.wrapping_add(other.q), self.r.wrapping_add(other.r))
    }
}

impl Sub for Hex {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.q.wrapping_sub(other.q), self.r.wrapping_sub(other.r))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    East,
    SouthEast,
    SouthWest,
    West,
    NorthWest,
    NorthEast,
}

impl Direction {
    /// Clockwise from east.
    pub const ALL: [Self; 6] = [
        Self::East,
        Self::SouthEast,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
        Self::NorthEast,
    ];

    #[inline(always)]
    pub const fn offset(self) -> Hex {
        const OFFSETS: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];
        let (q, r) = OFFSETS[self as usize];
        Hex::new(q, r)
    }

    #[inline(always)]
    pub const fn turned(self, sixths_clockwise: usize) -> Self {
        Self::ALL[(self as usize + sixths_clockwise) % 6]
    }

    pub const fn opposite(self) -> Self {
        self.turned(3)
    }

    /// The directions of the two cells that a step this way passes between.
    #[inline(always)]
    pub const fn flanks(self) -> [Self; 2] {
        [self.turned(5), self.turned(1)]
    }
}

/// One of the grid's 12 symmetries about the origin. Those from 6 on first swap `q` and `r`, which
/// mirrors the grid. All then rotate by `index % 6` sixths clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const COUNT: usize = 12;

    pub const ALL: [Self; Self::COUNT] = {
        let (mut all, mut index) = ([Self(0); Self::COUNT], 0);
        while index < Self::COUNT {
            all[index] = Self(index as u8);
            index += 1;
        }
        all
    };

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    #[inline(always)]
    pub fn apply(self, hex: Hex) -> Hex {
        let Hex { q, r } = if self.0 >= 6 { Hex::new(hex.r, hex.q) } else { hex };
        let sum = q.wrapping_add(r);
        let turned = match self.0 % 3 {
            0 => Hex::new(q, r),
            1 => Hex::new(r.wrapping_neg(), sum),
            _ => Hex::new(sum.wrapping_neg(), q),
        };
        if self.0 % 6 < 3 { turned } else { Hex::ORIGIN - turned }
    }
}
