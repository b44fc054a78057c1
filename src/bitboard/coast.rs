//! Steps along the ground, for all cells at once.

use super::{Around, Backend, Bitboard, Cell, Directions, Topology};

/// The ground steps around a hive: those with exactly one occupied flank.
#[derive(Clone, Copy)]
pub struct Slides<B> {
    hive: B,
    /// The cells that have one flank occupied for a step in each direction.
    open: Around<B>,
}

impl<B: Bitboard> Slides<B> {
    #[inline(always)]
    pub fn around(hive: B) -> Self {
        let Around { east, south_east, south_west, west, north_west, north_east } =
            Around::of(hive);
        let open = Around {
            east: north_east ^ south_east,
            south_east: east ^ south_west,
            south_west: south_east ^ west,
            west: south_west ^ north_west,
            north_west: west ^ north_east,
            north_east: north_west ^ east,
        };
        Self { hive, open }
    }

    /// The cells one step from any of `cells`.
    #[inline(always)]
    pub fn step(&self, cells: B) -> B {
        let open = &self.open;
        let level = (cells & open.east).east() | (cells & open.west).west();
        let up = (cells & open.north_west) | (cells & open.north_east).east();
        let down = (cells & open.south_east) | (cells & open.south_west).west();
        (level | up.north_west() | down.south_east()).without(self.hive)
    }

    /// The cells any number of steps from `cells`, and those themselves.
    #[inline(always)]
    fn flood(&self, mut cells: B) -> B {
        loop {
            cells = cells | self.step(cells);
            let frontier = self.step(cells).without(cells);
            if frontier.is_empty() {
                return cells;
            }
            cells = cells | frontier;
        }
    }
}

/// The empty cells beside a hive, ready to say how far any one of its pieces could slide.
///
/// A walk round a hive visits every cell beside it, unless a hole or a gate cuts some off. Most
/// gates only close a pocket: one cell with five or six occupied neighbours. With no other gate or
/// hole, the pieces share one coast, and lifting one changes it only in the six cells around it.
///
/// ```text
///   # # o
///  # p A -     lifting A opens the pocket p, and the cells marked - lose touch with the hive
///   # o -
/// ```
#[derive(Clone, Copy)]
pub struct Coast<B> {
    hive: B,
    reachable: B,
    /// The empty cells that still touch the hive when any one neighbour is lifted.
    firm: B,
    is_unbroken: bool,
}

impl<B: Bitboard> Coast<B> {
    #[inline(always)]
    pub fn of(hive: B, around: &Around<B>, topology: &Topology<B>) -> Self {
        let (two_neighbors, five_neighbors) = around.at_least_two_and_five();
        let reachable = around.any().without(hive | five_neighbors);
        let is_unbroken = !topology.has_large_hole & !around.has_gate_within(reachable);
        Self { hive, reachable, firm: two_neighbors.without(hive), is_unbroken }
    }

    /// Where the piece on `start` gets by one or more steps. `ring` is its occupied neighbours.
    #[inline(always)]
    pub fn reach(&self, start: Cell<B::Window>, ring: Directions) -> B {
        let exits = ring.flanked_once() - ring;
        let has_one_gap = exits.len() == 2 && (ring.flanked_twice() - ring).is_empty();
        if self.is_unbroken && has_one_gap {
            let beside = B::toward(start, Directions::ALL);
            self.reachable.without(beside) | (self.firm & beside)
        } else if exits.is_empty() {
            B::empty()
        } else {
            B::load(&reach_by_flood::<B>(self.hive.store(), start, exits))
        }
    }
}

#[inline(never)]
fn reach_by_flood<B: Bitboard>(
    hive: B::Window,
    start: Cell<B::Window>,
    exits: Directions,
) -> B::Window {
    B::Backend::enter(
        #[inline(always)]
        move || {
            let slides = Slides::around(B::load(&hive) ^ B::cell(start));
            slides.flood(B::toward(start, exits)).without(B::cell(start)).store()
        },
    )
}
