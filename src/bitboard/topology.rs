//! The cut vertices of a connected set of cells, found from its shape rather than by a search.
//!
//! A cut vertex is a cell whose removal splits the set. Going round a cell, its empty neighbours
//! form gaps between the occupied ones. If two gaps lead to the same empty region, a path through
//! that region and the cell is a closed loop, with part of the set on either side. So a cell is a
//! cut vertex exactly when two of its gaps share a region. Most hives have only one region, the
//! outside.
//!
//! ```text
//!   # #
//!  # . x #     x has three gaps: one on the hole, and two on the outside. It is a cut vertex.
//!   # #
//! ```

use super::{Around, Backend, Bitboard, Locations, Rings, Window};
use crate::piece::PieceSet;

#[derive(Clone, Copy)]
pub struct Topology {
    /// The pieces that are located on cut vertices. This may include pieces in hand.
    pub on_cut_vertices: PieceSet,
    /// Whether the set encloses an empty region of more than one cell.
    pub has_large_hole: bool,
}

impl Topology {
    /// `set` must be connected and off the border, and enclose `holes` empty regions.
    #[inline(always)]
    pub fn of<B: Bitboard>(
        set: B,
        holes: i8,
        locations: &Locations<B::Window>,
        rings: &Rings,
    ) -> Self {
        if holes == 0 {
            return Self { on_cut_vertices: B::with_several_runs(rings), has_large_hole: false };
        }
        let (cut_vertices, has_large_hole) = cut_vertices(set, holes);
        Self { on_cut_vertices: cut_vertices.pieces(locations), has_large_hole }
    }
}

/// The cut vertices, and whether there is a large hole.
#[inline(always)]
pub(super) fn cut_vertices<B: Bitboard>(set: B, holes: i8) -> (B, bool) {
    // No cell has two gaps on the same one-cell hole, so such holes can be filled.
    let small_holes = Around::of(set).all().without(set);
    let filled = set | small_holes;
    let large_holes = i32::from(holes) - small_holes.len() as i32;
    let between_gaps = if large_holes == 0 {
        Around::of(filled).several_runs()
    } else {
        B::load(&between_gaps_of_one_region::<B>(filled.store(), large_holes))
    };
    (set & between_gaps, large_holes > 0)
}

/// The number of holes of a connected set. It is one minus the Euler characteristic, which is cells
/// - edges + triangles. So a new cell adds one hole less than it has runs of neighbours.
///
/// To compute it for all cells at once, assign each edge and triangle to its last cell in reading
/// order. A cell then contributes 1 if it has no earlier neighbour, -1 if it has the west and
/// north-east ones but not the one between them, and otherwise 0.
#[inline(always)]
pub fn hole_count<B: Bitboard>(set: B) -> i8 {
    let around = Around::of(set);
    let candidates = set.without(around.north_west);
    let starts = candidates.without(around.west | around.north_east);
    let joins = candidates & around.west & around.north_east;
    1 - starts.len() as i8 + joins.len() as i8
}

#[inline(never)]
fn between_gaps_of_one_region<B: Bitboard>(set: B::Window, holes: i32) -> B::Window {
    B::Backend::enter(
        #[inline(always)]
        move || {
            let set = B::load(&set);
            let outside = flood(set.row_spans().complement(), set.complement());
            let mut found = Around::of(outside).several_runs();
            let mut enclosed = (set | outside).complement();
            for _ in 1..holes {
                let hole = flood(B::cell(enclosed.store().nth::<B::Backend>(0)), enclosed);
                found = found | Around::of(hole).several_runs();
                enclosed = enclosed.without(hole);
            }
            (found | Around::of(enclosed).several_runs()).store()
        },
    )
}

#[inline(always)]
fn flood<B: Bitboard>(mut region: B, within: B) -> B {
    loop {
        let frontier = region.neighbors() & within.without(region);
        if frontier.is_empty() {
            return region;
        }
        region = region | frontier;
    }
}
