//! The move generator. It hands each piece with its destinations to a sink, and each piece once.

use super::Hive;
use crate::bitboard::{Bitboard, Cell, Directions, Window};
use crate::piece::{Bug, Color, Piece, PieceSet};

/// A set of cells, in whichever form was cheapest to find.
pub trait Destinations<B: Bitboard>: Copy {
    fn count(self) -> u32;
    fn board(self) -> B;
    fn for_each(self, visit: impl FnMut(Cell<B::Window>));

    /// Where there is one cell in each of some directions from the piece: those directions.
    #[inline(always)]
    fn directions(self) -> Option<Directions> {
        None
    }

    /// The indices of the cells, padded to eight, where they can be had without a loop.
    #[inline(always)]
    fn as_block(self) -> Option<[u16; 8]> {
        None
    }
}

pub trait MoveSink<B: Bitboard> {
    /// Each of `pieces` can be placed on each of `cells`. Either may be empty.
    fn placements(&mut self, pieces: PieceSet, cells: B);
    /// `to` may be empty.
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>);
}

#[derive(Clone, Copy)]
struct Anywhere<B>(B);

impl<B: Bitboard> Destinations<B> for Anywhere<B> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.0.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        self.0
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        let cells = self.0.store();
        for index in 0..B::Window::WORDS {
            let mut word = cells.word(index);
            while word != 0 {
                visit(Cell::from_index(64 * index + word.trailing_zeros() as usize));
                word &= word - 1;
            }
        }
    }
}

/// Some neighbours of one cell.
#[derive(Clone, Copy)]
pub(super) struct Steps<W> {
    pub from: Cell<W>,
    pub directions: Directions,
}

impl<B: Bitboard> Destinations<B> for Steps<B::Window> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.directions.len()
    }

    #[inline(always)]
    fn board(self) -> B {
        B::toward(self.from, self.directions)
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Cell<B::Window>)) {
        for direction in self.directions {
            visit(self.from.neighbor(direction));
        }
    }

    #[inline(always)]
    fn directions(self) -> Option<Directions> {
        Some(self.directions)
    }

    #[inline(always)]
    fn as_block(self) -> Option<[u16; 8]> {
        Some(self.from.neighbor_indices(self.directions))
    }
}

impl<B: Bitboard> Hive<'_, B> {
    /// Finds every move of a side but the pass, in a game that isn't over.
    #[inline(always)]
    pub fn generate(&self, color: Color, sink: &mut impl MoveSink<B>) {
        let position = self.position;
        sink.placements(position.placeable(color), self.placement_cells(color));
        if !position.placed.contains(color.queen()) {
            return;
        }
        let throws = self.throws(color);
        let walkers = self.liftable() & color.pieces();
        // These can reach one cell in several ways, so their destinations are merged first.
        let versatile = throws.pieces() | (walkers & Bug::Mosquito.pieces());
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
