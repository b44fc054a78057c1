//! Picking one legal move by its number, without a list.

use super::{Destinations, Hive, MoveSink, WindowMove};
use crate::bitboard::{Bitboard, Window};
use crate::piece::{Bug, Piece, PieceSet};

/// The moves are numbered in the generator's order: placements first.
pub struct MovePicker<W> {
    placeable: PieceSet,
    placement_cells: W,
    placements: u32,
    total: u32,
    /// For each piece that moves: the number of its first move, the piece, and its destinations.
    movers: usize,
    firsts: [i16; Piece::INDICES],
    pieces: [Piece; Piece::INDICES],
    destinations: [W; Piece::INDICES],
}

impl<W: Window> MovePicker<W> {
    pub fn new() -> Self {
        Self {
            placeable: PieceSet::EMPTY,
            placement_cells: W::EMPTY,
            placements: 0,
            total: 0,
            movers: 0,
            firsts: [i16::MAX; Piece::INDICES],
            pieces: [Piece::from_index(0); Piece::INDICES],
            destinations: [W::EMPTY; Piece::INDICES],
        }
    }

    /// Turns to a position that isn't over, and returns its number of moves, the pass included.
    #[inline(always)]
    pub fn fill<B: Bitboard<Window = W>>(&mut self, hive: &Hive<B>) -> u32 {
        (self.movers, self.firsts) = (0, [i16::MAX; Piece::INDICES]);
        hive.generate(hive.position.turn(), self);
        self.total.max(1)
    }

    #[inline(always)]
    pub fn nth<B: Bitboard<Window = W>>(&self, hive: &Hive<B>, number: u32) -> WindowMove {
        if number < self.placements {
            let cells = self.placement_cells.len();
            let piece = self.placeable.into_iter().nth((number / cells) as usize);
            let cell = self.placement_cells.nth(number % cells);
            return piece.map_or(WindowMove::PASS, |piece| WindowMove::new(piece, cell));
        }
        // Counting needs no branch, where a search would end at an unpredictable point.
        let mut begun = 0_u16;
        for first in self.firsts {
            begun += u16::from(first <= number as i16);
        }
        if number >= self.total {
            return WindowMove::PASS;
        }
        let mover = usize::from(begun - 1) % Piece::INDICES;
        let piece = self.pieces[mover];
        let cells = if is_followed_late(piece) {
            hive.destinations(piece).store()
        } else {
            self.destinations[mover]
        };
        WindowMove::new(piece, cells.nth(number - self.firsts[mover] as u32))
    }
}

impl<W: Window> Default for MovePicker<W> {
    fn default() -> Self {
        Self::new()
    }
}

/// Jumps are far quicker to count than to follow, so they are followed only when picked.
#[inline(always)]
fn is_followed_late(piece: Piece) -> bool {
    Bug::Grasshopper.pieces().contains(piece)
}

impl<B: Bitboard> MoveSink<B> for MovePicker<B::Window> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        (self.placeable, self.placement_cells) = (pieces, cells.store());
        self.placements = pieces.len() * cells.len();
        self.total = self.placements;
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        let mover = self.movers % Piece::INDICES;
        (self.firsts[mover], self.pieces[mover]) = (self.total as i16, piece);
        if !is_followed_late(piece) {
            self.destinations[mover] = to.board().store();
        }
        self.movers += 1;
        self.total += to.count();
    }
}
