//! Steps on the ground: the Queen, the Pillbug, the Spider and the Ant.
//!
//! A ground step needs exactly one occupied flank. Two are a gate; with none it loses touch.

use super::Hive;
use super::generate::Steps;
use crate::bitboard::{Bitboard, Cell, Directions, Slides};

/// The ground steps from a cell with these occupied neighbours.
#[inline(always)]
pub(super) fn ground_steps(ring: Directions) -> Directions {
    ring.flanked_once() - ring
}

impl<B: Bitboard> Hive<'_, B> {
    #[inline(always)]
    pub(super) fn one_slide(&self, from: Cell<B::Window>) -> Steps<B::Window> {
        Steps { from, directions: ground_steps(self.ring(from)) }
    }

    /// Exactly three steps, visiting no cell twice on one path, its start included.
    #[inline(always)]
    pub(super) fn three_slides(&self, from: Cell<B::Window>) -> B {
        let start = B::cell(from);
        let slides = Slides::around(self.occupied ^ start);
        let mut ends = B::empty();
        for direction in ground_steps(self.ring(from)) {
            let first = B::cell(from.neighbor(direction));
            let second = slides.step(first).without(start);
            ends = ends | slides.step(second).without(first);
        }
        ends.without(start)
    }

    /// One or more steps, to any cell but the start.
    #[inline(always)]
    pub(super) fn any_slides(&self, from: Cell<B::Window>) -> B {
        self.coast.reach(from, self.ring(from))
    }
}
