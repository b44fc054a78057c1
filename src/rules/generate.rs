//! The move generator. It sends each piece, once, with all its destinations to a sink.

use super::Hive;
use super::bugs::Walkers;
use crate::bitboard::Bitboard;
use crate::piece::{Color, Piece, PieceSet};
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
    /// Finds all of a side's moves except the pass, in a game that isn't over.
    #[inline(always)]
    pub fn generate(&self, color: Color, sink: &mut impl MoveSink<B>) {
        sink.placements(self.position.placeable(color), self.placement_cells(color));
        self.movements(color, PieceSet(u32::MAX), sink);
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
        B::shared(
            #[inline(always)]
            move || {
                if !self.position.placed.contains(color.queen()) {
                    return;
                }
                let throws = self.throws(color);
                let walkers = Walkers::among(self, color.pieces());
                // These can reach one cell in several ways, so their destinations are merged first.
                let versatile = (throws.pieces() & throwable) | walkers.mosquitoes();
                walkers.send(versatile, sink);
                for piece in versatile {
                    sink.moves(piece, Anywhere(walkers.walks(piece) | throws.landings(piece)));
                }
            },
        )
    }

    /// Every cell that the side to move can bring one piece to, in a game that isn't over.
    #[inline(always)]
    pub fn destinations(&self, piece: Piece) -> B {
        B::shared(
            #[inline(always)]
            move || {
                let color = self.position.turn();
                if self.position.placeable(color).contains(piece) {
                    return self.placement_cells(color);
                }
                if !self.position.placed.contains(color.queen()) || !self.liftable().contains(piece)
                {
                    return B::empty();
                }
                let walkers = Walkers::among(self, piece.alone() & color.pieces());
                walkers.walks(piece) | self.throws(color).landings(piece)
            },
        )
    }
}
