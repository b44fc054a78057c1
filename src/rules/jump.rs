//! The Grasshopper's jump: in a straight line over one or more pieces, to the first empty cell.

use super::{Destinations, Hive};
use crate::bitboard::{Bitboard, Cell, Directions, Window};

/// There is one jump over each occupied neighbour, so they can be counted without being followed.
#[derive(Clone, Copy)]
pub(super) struct Jumps<'a, W> {
    from: Cell<W>,
    directions: Directions,
    occupied: &'a W,
}

impl<'a, B: Bitboard> Hive<'a, B> {
    #[inline(always)]
    pub(super) fn jumps(&self, from: Cell<B::Window>) -> Jumps<'a, B::Window> {
        Jumps { from, directions: self.ring(from), occupied: &self.position.occupied }
    }
}

impl<B: Bitboard> Destinations<B> for Jumps<'_, B::Window> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.directions.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        let mut ends = B::empty();
        Destinations::<B>::for_each(
            self,
            #[inline(always)]
            |end| ends = ends | B::cell(end),
        );
        ends
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        for direction in self.directions {
            let mut end = self.from.neighbor(direction).neighbor(direction);
            while self.occupied.contains(end) {
                end = end.neighbor(direction);
            }
            visit(end);
        }
    }
}
