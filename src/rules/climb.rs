//! Steps up, across and down: the Beetle and the Ladybug.

use super::Hive;
use crate::bitboard::{Around, Bitboard, Cell, Directions, Window};
use crate::piece::Piece;
use crate::position::Steps;

impl<B: Bitboard> Hive<'_, B> {
    /// The directions in which a step from a cell passes between two stacks.
    #[inline(always)]
    pub(super) fn between_stacks(&self, from: Cell<B::Window>) -> Directions {
        if self.position.elevated.len() < 2 {
            return Directions::NONE;
        }
        self.position.stacked.ring(from).flanked_twice()
    }

    /// The directions in which a gate blocks a step above the ground, for a piece that has `floor`
    /// pieces under it. Both flanks are then higher than both ends, so both are stacks.
    #[inline(always)]
    pub(super) fn high_gates(&self, from: Cell<B::Window>, floor: u32) -> Directions {
        B::shared(
            #[inline(always)]
            move || {
                let mut gates = Directions::NONE;
                for direction in self.between_stacks(from) {
                    let level = floor.max(self.height(from.neighbor(direction)));
                    let [left, right] = direction.flanks();
                    if self.height(from.neighbor(left)).min(self.height(from.neighbor(right)))
                        > level
                    {
                        gates = gates | Directions::only(direction);
                    }
                }
                gates
            },
        )
    }

    /// One step: on the ground, up, across or down.
    #[inline(always)]
    pub(super) fn one_step(&self, piece: Piece) -> Steps<B::Window> {
        let (from, floor) = (self.position.cell_of(piece), self.position.level(piece));
        let ring = self.position.ring(piece);
        let directions = if floor == 0 { ring.flanked_once() | ring } else { Directions::ALL };
        Steps { from, directions: directions - self.high_gates(from, floor.into()) }
    }

    /// A step up, a step across the top, and a step down to an empty cell that isn't the start.
    #[inline(always)]
    pub(super) fn up_across_down(&self, piece: Piece) -> B {
        B::shared(
            #[inline(always)]
            move || {
                let from = self.position.cell_of(piece);
                let roof = self.occupied ^ B::cell(from);
                let mut tall = B::load(&self.position.stacked);
                if self.position.elevated.len() < 2 || !Around::of(tall).has_gate() {
                    let up = B::toward(from, Directions::ALL) & roof;
                    return (up.neighbors() & roof).neighbors().without(self.occupied);
                }
                // A gate blocks a step if, for some height, both flanks reach it and neither end does.
                let (mut open, mut height) = (Around::everywhere(), 2);
                while !tall.is_empty() {
                    open = open.without_gates_of(tall);
                    height += 1;
                    tall = self.cells_as_high_as(height);
                }
                let up = open.step(B::cell(from)) & roof;
                open.step(open.step(up) & roof).without(self.occupied)
            },
        )
    }

    /// The cells with at least `height` pieces. `height` must be 2 or more.
    #[inline(always)]
    fn cells_as_high_as(&self, height: u8) -> B {
        let mut cells = B::empty();
        for piece in self.position.elevated {
            if self.position.level(piece) + 1 == height {
                cells = cells | B::cell(self.position.cell_of(piece));
            }
        }
        cells
    }
}
