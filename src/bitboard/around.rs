//! The six neighbours of every cell at once.

use super::Bitboard;

/// Each field holds the cells whose neighbour in that direction is in some set.
#[derive(Clone, Copy)]
pub struct Around<B> {
    pub(super) east: B,
    pub(super) south_east: B,
    pub(super) south_west: B,
    pub(super) west: B,
    pub(super) north_west: B,
    pub(super) north_east: B,
}

/// The cells that are in at least two of the three sets.
#[inline(always)]
fn majority<B: Bitboard>(a: B, b: B, c: B) -> B {
    (a & b) | ((a ^ b) & c)
}

impl<B: Bitboard> Around<B> {
    #[inline(always)]
    pub fn of(set: B) -> Self {
        let (south_east, north_west) = (set.north_west(), set.south_east());
        Self {
            east: set.west(),
            south_east,
            south_west: south_east.east(),
            west: set.east(),
            north_west,
            north_east: north_west.west(),
        }
    }

    /// The neighbours in `set` that differ from the cell itself in whether they are in `part`.
    #[inline(always)]
    pub fn unlike(set: B, part: B) -> Self {
        let (all, some) = (Self::of(set), Self::of(part));
        Self {
            east: all.east & (some.east ^ part),
            south_east: all.south_east & (some.south_east ^ part),
            south_west: all.south_west & (some.south_west ^ part),
            west: all.west & (some.west ^ part),
            north_west: all.north_west & (some.north_west ^ part),
            north_east: all.north_east & (some.north_east ^ part),
        }
    }

    /// Each cell's number of neighbours, as the cells in which it has the bits 1, 2 and 4.
    #[inline(always)]
    pub fn counts(&self) -> [B; 3] {
        let odd_below = self.east ^ self.south_east ^ self.south_west;
        let odd_above = self.west ^ self.north_west ^ self.north_east;
        let pair_below = majority(self.east, self.south_east, self.south_west);
        let pair_above = majority(self.west, self.north_west, self.north_east);
        let carry = odd_below & odd_above;
        [
            odd_below ^ odd_above,
            pair_below ^ pair_above ^ carry,
            majority(pair_below, pair_above, carry),
        ]
    }

    #[inline(always)]
    pub fn any(&self) -> B {
        self.east
            | self.south_east
            | self.south_west
            | self.west
            | self.north_west
            | self.north_east
    }

    #[inline(always)]
    pub fn all(&self) -> B {
        self.east
            & self.south_east
            & self.south_west
            & self.west
            & self.north_west
            & self.north_east
    }

    /// The cells with two or more neighbours, and those with five or more, by two full adders.
    #[inline(always)]
    pub fn at_least_two_and_five(&self) -> (B, B) {
        let odd_below = self.east ^ self.south_east ^ self.south_west;
        let odd_above = self.west ^ self.north_west ^ self.north_east;
        let pair_below = majority(self.east, self.south_east, self.south_west);
        let pair_above = majority(self.west, self.north_west, self.north_east);
        (
            pair_below | pair_above | (odd_below & odd_above),
            pair_below & pair_above & (odd_below | odd_above),
        )
    }

    /// The cells whose neighbours form two or more separate runs.
    ///
    /// ```text
    ///   # #        # .
    ///  . x #      . x #
    ///   . .        . #
    ///  one run    two runs
    /// ```
    #[inline(always)]
    pub fn several_runs(&self) -> B {
        // Two runs can't end in adjacent directions, so each pair of directions holds one at most.
        majority(
            self.east.without(self.south_east) | self.south_east.without(self.south_west),
            self.south_west.without(self.west) | self.west.without(self.north_west),
            self.north_west.without(self.north_east) | self.north_east.without(self.east),
        )
    }

    /// Every cell in every direction.
    #[inline(always)]
    pub fn everywhere() -> Self {
        let all = B::empty().complement();
        Self {
            east: all,
            south_east: all,
            south_west: all,
            west: all,
            north_west: all,
            north_east: all,
        }
    }

    /// The cells one step from `cells`. Here each field is taken as the cells that may step in its
    /// direction.
    #[inline(always)]
    pub fn step(&self, cells: B) -> B {
        let level = (cells & self.east).east() | (cells & self.west).west();
        let up = (cells & self.north_west) | (cells & self.north_east).east();
        let down = (cells & self.south_east) | (cells & self.south_west).west();
        level | up.north_west() | down.south_east()
    }

    /// Removes the steps through a gate: those with both flanks in `posts`, and neither end. As in
    /// `step`, each field is taken as the cells that may step in its direction.
    #[inline(always)]
    pub fn without_gates_of(&self, posts: B) -> Self {
        #[inline(always)]
        fn kept<B: Bitboard>(open: B, flanked: B, ends: B) -> B {
            open.without(flanked.without(ends))
        }
        let Self { east, south_east, south_west, west, north_west, north_east } = Self::of(posts);
        Self {
            east: kept(self.east, north_east & south_east, posts | east),
            south_east: kept(self.south_east, east & south_west, posts | south_east),
            south_west: kept(self.south_west, south_east & west, posts | south_west),
            west: kept(self.west, south_west & north_west, posts | west),
            north_west: kept(self.north_west, west & north_east, posts | north_west),
            north_east: kept(self.north_east, north_west & east, posts | north_east),
        }
    }

    /// Whether any step has both flanks in the set. Three directions are enough, because each gate
    /// shows from one of the step's two ends.
    #[inline(always)]
    pub fn has_gate(&self) -> bool {
        !majority(self.east, self.south_west, self.north_west).is_empty()
    }

    /// Whether some step between two cells of `ends` has both flanks in the set.
    #[inline(always)]
    pub fn has_gate_within(&self, ends: B) -> bool {
        let to = Self::of(ends);
        let eastward = self.north_east & self.south_east & to.east;
        let south_eastward = self.east & self.south_west & to.south_east;
        let south_westward = self.south_east & self.west & to.south_west;
        !((eastward | south_eastward | south_westward) & ends).is_empty()
    }
}
