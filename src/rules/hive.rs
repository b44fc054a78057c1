//! What the rules ask of a position as a whole: above all, which pieces the one-hive rule holds.

use super::Position;
use crate::bitboard::{Around, Bitboard, Cell, Coast, Directions, Topology, Window};
use crate::piece::{Bug, Color, PieceSet};

/// A position, surveyed once for all the pieces of both sides.
#[derive(Clone, Copy)]
pub struct Hive<'a, B: Bitboard> {
    pub position: &'a Position<B::Window>,
    pub occupied: B,
    pub(super) coast: Coast<B>,
    /// Lone pieces on cut vertices. The top of a stack leaves its cell occupied, so is never pinned.
    pub pinned: PieceSet,
    /// The piece that was moved or thrown on the last ply. It can't move, be thrown or throw.
    pub resting: PieceSet,
}

impl<'a, B: Bitboard> Hive<'a, B> {
    #[inline(always)]
    pub fn of(position: &'a Position<B::Window>) -> Self {
        let occupied = B::load(&position.occupied);
        let around = Around::of(occupied);
        let topology = Topology::of(occupied, &around);
        let pinned = topology.cut_vertices.pieces(&position.locations) & position.lone();
        let coast = Coast::of(occupied, &around, &topology);
        Self { position, occupied, coast, pinned, resting: position.last_moved }
    }

    /// Ready for `any_slides` by these pieces.
    #[inline(always)]
    pub fn ready_for(&self, walkers: PieceSet) -> Self {
        let may_roam = walkers.has(Bug::Ant) || walkers.has(Bug::Mosquito);
        Self { coast: if may_roam { self.coast.charted() } else { self.coast }, ..*self }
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

    /// The directions in which a cell of the hive has an occupied neighbour.
    #[inline(always)]
    pub fn ring(&self, cell: Cell<B::Window>) -> Directions {
        self.position.occupied.ring(cell)
    }

    /// The top pieces of some neighbours of a cell of the hive.
    #[inline(always)]
    pub fn tops_toward(&self, cell: Cell<B::Window>, directions: Directions) -> PieceSet {
        let position = self.position;
        B::toward(cell, directions).pieces(&position.locations)
            & (position.placed - position.covered)
    }

    #[inline(always)]
    pub fn height(&self, cell: Cell<B::Window>) -> u32 {
        (B::pieces_at(cell, &self.position.locations) & self.position.placed).len()
    }
}
