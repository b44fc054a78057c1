//! Steps along the ground, for all cells at once.

use super::{Around, Backend, Bitboard, Cell, Directions};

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
        self.open.step(cells).without(self.hive)
    }
}

/// Flood fill: adds every cell that is any number of slides from `cells`. It isn't inlined, because
/// its callers would then compute the slides even when they don't need them.
#[inline(never)]
fn flood<B: Bitboard>(hive: &B::Window, cells: &mut B::Window) {
    B::Backend::enter(
        #[inline(always)]
        move || {
            let (slides, mut reached) = (Slides::around(B::load(hive)), B::load(cells));
            loop {
                // Two steps for each test halve the branches, which can't be predicted.
                reached = reached | slides.step(reached);
                let frontier = slides.step(reached).without(reached);
                if frontier.is_empty() {
                    return *cells = reached.store();
                }
                reached = reached | frontier;
            }
        },
    )
}

/// The coast is the empty cells beside a hive. It tells where any one piece could slide, as an Ant
/// does.
///
/// Gates divide the empty cells into regions: the open one outside, and bays and holes. A piece
/// that slides along the hive reaches the whole coast of its own region, and no other. Lifting the
/// piece joins the regions that it can step into, and otherwise changes only its six neighbouring
/// cells. So one `Coast` serves all pieces. Most bays are pockets: one cell with five or six
/// occupied neighbours.
///
/// ```text
///   # # o
///  # p A -     lifting A opens the pocket p, and the cells marked - lose touch with the hive
///   # o -
/// ```
#[derive(Clone, Copy)]
pub struct Coast<'a, B: Bitboard> {
    hive: &'a B::Window,
    /// The coast of the open region.
    open: B,
    /// The coast of bays and holes that aren't pockets.
    sheltered: B,
    /// The cells with two or more occupied neighbours: they stay in touch when one is lifted.
    firm: B,
}

impl<'a, B: Bitboard> Coast<'a, B> {
    /// A placeholder, for positions in which no piece will call `reach`.
    #[inline(always)]
    pub fn uncharted(hive: &'a B::Window) -> Self {
        Self { hive, open: B::empty(), sheltered: B::empty(), firm: B::empty() }
    }

    #[inline(always)]
    pub fn of(hive: &'a B::Window, has_large_hole: bool) -> Self {
        B::shared(
            #[inline(always)]
            move || {
                let occupied = B::load(hive);
                let around = Around::of(occupied);
                let (firm, pockets) = around.at_least_two_and_five();
                let shore = around.any().without(occupied | pockets);
                if !has_large_hole && !around.has_gate_within(shore) {
                    return Self { hive, open: shore, sheltered: B::empty(), firm };
                }
                // A cell is in the open region if its row leads to the window's edge with no piece or gate
                // in the way. Those cells seed the flood fill.
                let Around { south_east, south_west, north_west, north_east, .. } = around;
                let obstacles = occupied | (north_east & south_east) | (north_west & south_west);
                let open = Self::flooded(hive, shore.without(obstacles.row_spans()));
                Self { hive, open, sheltered: shore.without(open), firm }
            },
        )
    }

    /// Where the piece on `start` gets by one or more steps. `ring` is its occupied neighbours.
    #[inline(always)]
    pub fn reach(&self, start: Cell<B::Window>, ring: Directions) -> B {
        B::shared(
            #[inline(always)]
            move || {
                debug_assert!(!self.open.is_empty(), "the coast is uncharted");
                let exits = B::toward(start, ring.exits());
                let mut reach = if (exits & self.open).is_empty() { B::empty() } else { self.open };
                if !(exits & self.sheltered).is_empty() {
                    reach = reach | Self::flooded(self.hive, exits & self.sheltered);
                }
                // The exits must still touch the hive once the piece is lifted. Its other empty neighbours
                // always do, because both their flanks are occupied.
                reach.without(exits) | (exits & self.firm)
            },
        )
    }

    #[inline(always)]
    fn flooded(hive: &B::Window, seeds: B) -> B {
        let mut cells = seeds.store();
        flood::<B>(hive, &mut cells);
        B::load(&cells)
    }
}
