//! Steps along the ground, for all cells at once.

use super::{Around, Bitboard, Cell, Directions, Topology};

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
/// Gates divide the empty cells into regions: the open one, and bays and holes. A walk along the
/// hive visits all of one region's coast, and no other. Lifting a piece joins the regions that it
/// can step into, and changes nothing else beyond its own six neighbours. So all pieces share one
/// coast. Most bays are pockets: one cell with five or six occupied neighbours.
///
/// ```text
///   # # o
///  # p A -     lifting A opens the pocket p, and the cells marked - lose touch with the hive
///   # o -
/// ```
#[derive(Clone, Copy)]
pub struct Coast<B> {
    hive: B,
    /// The coast of the open region, once `is_charted`.
    open: B,
    /// The coast of bays and holes that aren't pockets.
    sheltered: B,
    /// The cells with two or more occupied neighbours: they stay in touch when one is lifted.
    firm: B,
    is_charted: bool,
}

impl<B: Bitboard> Coast<B> {
    #[inline(always)]
    pub fn of(hive: B, around: &Around<B>, topology: &Topology<B>) -> Self {
        let (firm, pockets) = around.at_least_two_and_five();
        let open = around.any().without(hive | pockets);
        let is_charted = !topology.has_large_hole & !around.has_gate_within(open);
        Self { hive, open, sheltered: B::empty(), firm, is_charted }
    }

    /// Tells the open coast from the sheltered. That takes a flood, so it waits until it is needed.
    #[inline(always)]
    pub fn charted(self) -> Self {
        if self.is_charted {
            return self;
        }
        // A cell that sees the edge of the window along its row, through no gate, is in the open.
        let Around { south_east, south_west, north_west, north_east, .. } = Around::of(self.hive);
        let obstacles = self.hive | (north_east & south_east) | (north_west & south_west);
        let open = Slides::around(self.hive).flood(self.open.without(obstacles.row_spans()));
        Self { open, sheltered: self.open.without(open), is_charted: true, ..self }
    }

    /// Where the piece on `start` gets by one or more steps. `ring` is its occupied neighbours.
    #[inline(always)]
    pub fn reach(&self, start: Cell<B::Window>, ring: Directions) -> B {
        debug_assert!(self.is_charted);
        let exits = B::toward(start, !(ring | ring.flanked_twice()));
        let mut reach = if (exits & self.open).is_empty() { B::empty() } else { self.open };
        if !(exits & self.sheltered).is_empty() {
            reach = reach | Slides::around(self.hive).flood(exits & self.sheltered);
        }
        // A neighbour that is no exit has both flanks occupied, so it is firm.
        reach.without(exits) | (exits & self.firm)
    }
}
