//! The facts about a whole position that the rules need, above all which pieces are pinned.

use crate::bitboard::{Bitboard, Cell, Coast, Topology};
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::Position;

/// A position with its pinned pieces and its coast, computed once for the pieces of both sides.
#[derive(Clone, Copy)]
pub struct Hive<'a, B: Bitboard> {
    pub position: &'a Position<B::Window>,
    pub occupied: B,
    /// Computed by `ready_for`, and read only by `Walkers`.
    pub(super) coast: Coast<'a, B>,
    is_charted: bool,
    has_large_hole: bool,
    /// Lone pieces on cut vertices. The top of a stack leaves its cell occupied, so is never pinned.
    pub pinned: PieceSet,
    /// The piece that was moved or thrown on the last ply. It can't move, be thrown or throw.
    pub resting: PieceSet,
}

impl<'a, B: Bitboard> Hive<'a, B> {
    #[inline(always)]
    pub fn of(position: &'a Position<B::Window>) -> Self {
        B::shared(
            #[inline(always)]
            move || {
                let occupied = B::load(&position.occupied);
                let topology =
                    Topology::of(occupied, position.holes, &position.locations, &position.rings);
                Self {
                    position,
                    occupied,
                    coast: Coast::uncharted(&position.occupied),
                    is_charted: false,
                    has_large_hole: topology.has_large_hole,
                    pinned: topology.on_cut_vertices & position.lone(),
                    resting: position.last_moved,
                }
            },
        )
    }

    /// The hive with its coast computed, if one of these pieces may need it. The generator calls
    /// this itself. Call it beforehand only to let both sides share one coast.
    #[inline(always)]
    pub fn ready_for(&self, walkers: PieceSet) -> Self {
        if self.is_charted || !(walkers.has(Bug::Ant) || walkers.has(Bug::Mosquito)) {
            return *self;
        }
        let coast = Coast::of(&self.position.occupied, self.has_large_hole);
        Self { coast, is_charted: true, ..*self }
    }

    /// The hive as the other side would find it after a pass.
    #[inline(always)]
    pub fn rested(&self) -> Self {
        Self { resting: PieceSet::EMPTY, ..*self }
    }

    /// The pieces that can leave their cell: uncovered, not pinned, and not moved on the last ply.
    #[inline(always)]
    pub fn liftable(&self) -> PieceSet {
        self.position.placed - self.position.covered - self.pinned - self.resting
    }

    /// The cells whose top piece has this colour.
    #[inline(always)]
    pub fn held_by(&self, color: Color) -> B {
        let black = B::load(&self.position.black);
        if color == Color::Black { black } else { self.occupied ^ black }
    }

    /// The top pieces of the cells beside a piece.
    #[inline(always)]
    pub fn tops_beside(&self, piece: Piece) -> PieceSet {
        let position = self.position;
        B::pieces_beside(position.cell_of(piece), &position.locations)
            & (position.placed - position.covered)
    }

    #[inline(always)]
    pub fn height(&self, cell: Cell<B::Window>) -> u32 {
        (B::pieces_at(cell, &self.position.locations) & self.position.placed).len()
    }
}
