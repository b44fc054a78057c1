//! The features, as rows of the weight tables. A network's file names the groups and their sizes.
//! Files of earlier releases must still load, so a group may only gain axes at its end, and new
//! groups go at the end of their list.
//!
//! A piece's *kind* is its bug and whether it is the mover's. A *side* is 0 for the mover.

use crate::bitboard::Lanes;
use crate::piece::{Piece, PieceSet};

/// For each side to move, each piece's kind.
pub static KINDS: [[u8; Piece::INDICES]; 2] = {
    let (mut table, mut entry) = ([[0; Piece::INDICES]; 2], 0);
    while entry < 2 * Piece::INDICES {
        let (turn, piece) = (entry / Piece::INDICES, Piece::from_index(entry % Piece::INDICES));
        table[turn][piece.index()] = 8 * (piece.color() as u8 ^ turn as u8) + piece.bug() as u8;
        entry += 1;
    }
    table
};

/// A block of rows, one for each combination of some small numbers.
#[derive(Clone, Copy)]
pub struct Group<const N: usize> {
    pub start: usize,
    pub sizes: [usize; N],
}

impl<const N: usize> Group<N> {
    const fn end(&self) -> usize {
        let (mut rows, mut axis) = (1, 0);
        while axis < N {
            rows *= self.sizes[axis];
            axis += 1;
        }
        self.start + rows
    }

    /// What one step along an axis adds to a row.
    #[inline(always)]
    pub const fn stride(&self, axis: usize) -> usize {
        let (mut rows, mut later) = (1, axis + 1);
        while later < N {
            rows *= self.sizes[later];
            later += 1;
        }
        rows
    }

    /// What each lane's value on an axis adds to a row. It must be under 256.
    #[inline(always)]
    pub fn scaled<L: Lanes>(&self, axis: usize, values: L) -> L {
        values.times(self.stride(axis) as u8)
    }

    /// The same for values that are given as a set of lanes for each bit, the lowest first.
    #[inline(always)]
    pub fn bits<L: Lanes, const BITS: usize>(&self, axis: usize, sets: [PieceSet; BITS]) -> L {
        let mut sum = L::splat(0);
        for (bit, set) in sets.iter().enumerate() {
            sum = sum.plus(L::marked(set.0, (self.stride(axis) << bit) as u8));
        }
        sum
    }

    #[inline(always)]
    pub fn row(&self, values: [usize; N]) -> usize {
        self.start + self.offset(values)
    }

    /// The offsets of two lists of values add up to that of their sums.
    #[inline(always)]
    pub fn offset(&self, values: [usize; N]) -> usize {
        let mut row = 0;
        let mut axis = 0;
        while axis < N {
            debug_assert!(values[axis] < self.sizes[axis]);
            row = row * self.sizes[axis] + values[axis];
            axis += 1;
        }
        row
    }
}

/// A group, as a network's file and the trainer know it.
pub struct Shape {
    pub name: &'static str,
    pub sizes: &'static [usize],
}

impl Shape {
    pub fn rows(&self) -> usize {
        self.sizes.iter().product()
    }
}

/// Lays groups end to end, and names the total and the list of their shapes.
macro_rules! groups {
    ($total:ident, $shapes:ident; $($(#[$doc:meta])* $name:ident $sizes:tt,)*) => {
        groups!(@each $total, 0; $($(#[$doc])* $name $sizes,)*);
        pub const $shapes: &[Shape] = &[$(Shape { name: stringify!($name), sizes: &$name.sizes }),*];
    };
    (@each $total:ident, $start:expr;) => {
        pub const $total: usize = $start;
    };
    (@each $total:ident, $start:expr; $(#[$doc:meta])* $name:ident $sizes:tt, $($rest:tt)*) => {
        $(#[$doc])*
        pub const $name: Group<{ $sizes.len() }> = Group { start: $start, sizes: $sizes };
        groups!(@each $total, $name.end(); $($rest)*);
    };
}

groups! {
    POSITION_ROWS, POSITION_GROUPS;
    /// A piece in hand: side, slot.
    HAND [2, 14],
    /// A piece on the board: kind, state, distance to the enemy Queen, and to its own.
    PLACE [16, 7, 8, 4],
    /// An uncovered piece: kind, shape of its neighbours, how many are enemies, whether it is pinned.
    CONTACT [16, 13, 4, 2],
    /// A piece that has moves: kind, how many, whether one ends beside the enemy Queen, her liberties.
    MOBILITY [16, 8, 2, 3],
    /// A piece that has one neighbour, and so holds it: its kind, the neighbour's kind, whether it is
    /// near its own Queen, whether the neighbour has no other pin.
    HOLD [16, 16, 2, 2],
    /// A covered piece: the kind on top, its own kind.
    COVER [16, 16],
    /// A Queen: side, shape of her neighbours, how many are her own, her state.
    COURT [2, 13, 7, 7],
    /// A Queen: side, liberties, those in the enemy's reach, attackers, own neighbours that can leave.
    DANGER [2, 7, 4, 4, 3],
    /// A Queen: side, liberties, her moves, where her Pillbug is, how open her best escape is.
    RESCUE [2, 7, 4, 5, 3],
    /// A side: side, cells to place on, pieces in hand, how near the enemy Queen it can place.
    RESERVE [2, 6, 6, 3],
    /// Both Queens' liberties; 7 for one in hand.
    RACE [8, 8],
    /// How many pieces each side can move.
    FREEDOM [8, 8],
    /// A piece that the other side can get at: kind, how (pin, cover or throw, a bit each), whether
    /// it is pinned, which Queens it touches.
    THREAT [16, 8, 2, 4],
    /// An empty cell beside a Queen: side, its neighbours, whether they leave a gap, how many new
    /// attackers reach it, whether the enemy can place there, whether her side reaches it, her liberties.
    LIBERTY [2, 6, 2, 3, 2, 2, 3],
}

// The cell that a move ends on.
groups! {
    CELL_ROWS, CELL_GROUPS;
    /// Whether it is occupied, its distances to the enemy Queen and to the own, whether a
    /// Grasshopper there could jump beside the enemy Queen, whether it touches the last move.
    SITE [2, 8, 8, 2, 2],
    /// Its neighbours, whether they leave a gap, whether the enemy can move there, whether the mover
    /// can place there, and whether the enemy can place on it, beside it or neither.
    ACCESS [7, 2, 2, 2, 3],
}

// A move as a whole. A *mover* is a bug, and whether it moves, is an enemy's that is thrown, or is
// placed.
groups! {
    MOVE_ROWS, MOVE_GROUPS;
    /// Mover, the destination's distance to the enemy Queen and to the own, and the start's to the enemy Queen.
    APPROACH [24, 8, 4, 4],
    /// Mover, what it lands on or beside, whether that includes the piece that last moved.
    LANDING [24, 80, 2],
    /// For the enemy Queen and the own: liberties, and whether the move takes or gives one.
    SIEGE [8, 3, 8, 3],
}
