//! The move generator. It hands each piece with its destinations to a sink, and each piece once.

use super::Hive;
use crate::bitboard::Bitboard;
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::{Anywhere, Destinations, MoveSink, MoveSource, Position};

impl<B: Bitboard> MoveSource<B> for Hive<'_, B> {
    #[inline(always)]
    fn send_moves(&self, sink: &mut impl MoveSink<B>) {
        self.generate(self.position.turn(), sink);
    }

    #[inline(always)]
    fn position(&self) -> &Position<B::Window> {
        self.position
    }
}

/// Counts each piece's destinations.
struct Mobility([u8; Piece::INDICES]);

impl<B: Bitboard> MoveSink<B> for Mobility {
    #[inline(always)]
    fn placements(&mut self, _: PieceSet, _: B) {}

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        self.0[piece.index()] = to.count() as u8;
    }
}

impl<B: Bitboard> Hive<'_, B> {
    /// Finds every move of a side but the pass, in a game that isn't over.
    #[inline(always)]
    pub fn generate(&self, color: Color, sink: &mut impl MoveSink<B>) {
        sink.placements(self.position.placeable(color), self.placement_cells(color));
        self.movements(color, PieceSet::ALL, sink);
    }

    /// How many legal moves each piece on the board has on its own side's turn, by `Piece::index`.
    /// That counts throws by its own side, and not those by the other. The waiting side is counted
    /// as after a null move. A surrounded Queen makes all counts 0.
    #[inline(always)]
    pub fn mobility(&self) -> [u8; Piece::INDICES] {
        let mut counts = Mobility([0; Piece::INDICES]);
        if self.position.outcome().is_none() {
            let mut hive = self.ready_for(self.rested().liftable());
            let turn = self.position.turn();
            for color in [turn, turn.other()] {
                hive.movements(color, color.pieces(), &mut counts);
                hive = hive.rested();
            }
        }
        counts.0
    }

    /// Finds a side's walks, and its throws of the pieces in `throwable`.
    #[inline(always)]
    fn movements(&self, color: Color, throwable: PieceSet, sink: &mut impl MoveSink<B>) {
        if !self.position.placed.contains(color.queen()) {
            return;
        }
        let throws = self.throws(color);
        let walkers = self.liftable() & color.pieces();
        // These can reach one cell in several ways, so their destinations are merged first.
        let versatile = (throws.pieces() & throwable) | (walkers & Bug::Mosquito.pieces());
        let plain = walkers - versatile;
        let ready = self.ready_for(walkers);
        for piece in plain & (Bug::Queen.pieces() | Bug::Pillbug.pieces()) {
            sink.moves(piece, self.one_slide(piece));
        }
        for piece in plain & Bug::Beetle.pieces() {
            sink.moves(piece, self.one_step(piece));
        }
        for piece in plain & Bug::Grasshopper.pieces() {
            sink.moves(piece, self.jumps(piece));
        }
        for piece in plain & Bug::Ant.pieces() {
            sink.moves(piece, Anywhere(ready.any_slides(piece)));
        }
        for piece in plain & Bug::Spider.pieces() {
            sink.moves(piece, Anywhere(self.three_slides(piece)));
        }
        for piece in plain & Bug::Ladybug.pieces() {
            sink.moves(piece, Anywhere(self.up_across_down(piece)));
        }
        for piece in versatile {
            let walks = if walkers.contains(piece) { ready.walks(piece) } else { B::empty() };
            sink.moves(piece, Anywhere(walks | throws.landings(piece)));
        }
    }

    /// Every cell that the side to move can bring one piece to, in a game that isn't over.
    #[inline(always)]
    pub fn destinations(&self, piece: Piece) -> B {
        let color = self.position.turn();
        if self.position.placeable(color).contains(piece) {
            return self.placement_cells(color);
        }
        if !self.position.placed.contains(color.queen()) || !self.liftable().contains(piece) {
            return B::empty();
        }
        let walks = if piece.color() == color {
            self.ready_for(piece.alone()).walks(piece)
        } else {
            B::empty()
        };
        walks | self.throws(color).landings(piece)
    }

    /// Where a liftable piece gets by its own power.
    #[inline(always)]
    fn walks(&self, piece: Piece) -> B {
        // Only Beetles and Mosquitoes get on top of the hive, and there both move as Beetles.
        if self.position.elevated.contains(piece) {
            return self.one_step(piece).board();
        }
        // A Mosquito on the ground moves as the pieces that top the cells around it.
        let is_mosquito = piece.alone().has(Bug::Mosquito);
        let like = if is_mosquito { self.tops_beside(piece) } else { piece.alone() };
        let mut ends = B::empty();
        if like.has(Bug::Ant) {
            // An Ant gets wherever a Queen or a Spider would.
            ends = self.any_slides(piece);
        } else {
            if like.has(Bug::Queen) || like.has(Bug::Pillbug) {
                ends = self.one_slide(piece).board();
            }
            if like.has(Bug::Spider) {
                ends = ends | self.three_slides(piece);
            }
        }
        if like.has(Bug::Beetle) {
            ends = ends | self.one_step(piece).board();
        }
        if like.has(Bug::Grasshopper) {
            ends = ends | self.jumps(piece).board();
        }
        if like.has(Bug::Ladybug) {
            ends = ends | self.up_across_down(piece);
        }
        ends
    }
}
