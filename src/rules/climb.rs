//! Steps up, across and down: the Beetle and the Ladybug.

use super::Hive;
use super::generate::Steps;
use super::slide::ground_steps;
use crate::bitboard::{Around, Bitboard, Cell, Directions, Window};
use crate::piece::Piece;

impl<B: Bitboard> Hive<'_, B> {
    /// The directions in which a gate blocks a step above the ground, for a piece that has `floor`
    /// pieces under it. Both flanks are then higher than both ends, so both are stacks.
    #[inline(always)]
    pub(super) fn high_gates(&self, from: Cell<B::Window>, floor: u32) -> Directions {
        let mut gates = Directions::NONE;
        for direction in self.position.stacked.ring(from).flanked_twice() {
            let level = floor.max(self.height(from.neighbor(direction)));
            let [left, right] = direction.flanks();
            if self.height(from.neighbor(left)).min(self.height(from.neighbor(right))) > level {
                gates = gates | Directions::only(direction);
            }
        }
        gates
    }

    /// One step: on the ground, up, across or down.
    #[inline(always)]
    pub(super) fn one_step(&self, piece: Piece) -> Steps<B::Window> {
        let (from, floor) = (self.position.cell_of(piece), self.position.level(piece));
        let ring = self.ring(from);
        let directions = if floor == 0 { ground_steps(ring) | ring } else { Directions::ALL };
        Steps { from, directions: directions - self.high_gates(from, floor.into()) }
    }

    /// A step up, a step across the top, and a step down to an empty cell that isn't the start.
    #[inline(always)]
    pub(super) fn up_across_down(&self, from: Cell<B::Window>) -> B {
        let roof = self.occupied ^ B::cell(from);
        if self.position.elevated.len() < 2 || !self.stacks_form_a_gate() {
            let up = B::toward(from, Directions::ALL) & roof;
            return (up.neighbors() & roof).neighbors().without(self.occupied);
        }
        let mut cells = B::toward(from, !self.high_gates(from, 0));
        for _ in 0..2 {
            let mut next = B::empty();
            for cell in (cells & roof).store().cells() {
                next = next | B::toward(cell, !self.high_gates(cell, self.height(cell)));
            }
            cells = next;
        }
        cells.without(self.occupied)
    }

    #[inline(always)]
    fn stacks_form_a_gate(&self) -> bool {
        Around::of(B::load(&self.position.stacked)).has_gate_within(B::empty().complement())
    }
}
