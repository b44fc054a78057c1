//! Picking one legal move by its number, without a list.

use super::{Destinations, MoveList, MoveSink, MoveSource};
use crate::bitboard::{Bitboard, Directions, Window};
use crate::piece::{Piece, PieceSet};
use crate::position::WindowMove;

/// No piece has more destinations: at most 60 cells touch a hive, and a climber adds six.
const MOST_DESTINATIONS: usize = 96;

/// The moves are numbered in the generator's order: placements first.
pub struct MovePicker<W> {
    placeable: PieceSet,
    placement_cells: W,
    placements: u32,
    total: u32,
    /// The piece of each move. A look-up here replaces a search with an unpredictable branch.
    movers: [Piece; MoveList::CAPACITY + MOST_DESTINATIONS],
    /// For each piece, the number of its first move.
    firsts: [u32; Piece::INDICES],
    /// A piece has either one move in each of some directions, or a set of destinations.
    directions: [Directions; Piece::INDICES],
    destinations: [W; Piece::INDICES],
    /// The pieces whose directions are those of jumps.
    jumpers: PieceSet,
}

impl<W: Window> MovePicker<W> {
    pub fn new() -> Self {
        Self {
            placeable: PieceSet::EMPTY,
            placement_cells: W::EMPTY,
            placements: 0,
            total: 0,
            movers: [Piece::from_index(0); MoveList::CAPACITY + MOST_DESTINATIONS],
            firsts: [0; Piece::INDICES],
            directions: [Directions::NONE; Piece::INDICES],
            destinations: [W::EMPTY; Piece::INDICES],
            jumpers: PieceSet::EMPTY,
        }
    }

    /// Loads a position that isn't over, and returns its number of moves, the pass included.
    #[inline(always)]
    pub fn fill<B: Bitboard<Window = W>>(&mut self, source: &impl MoveSource<B>) -> u32 {
        let mut writer = Writer { picker: self, total: 0, jumpers: PieceSet::EMPTY };
        source.send_moves(&mut writer);
        (self.total, self.jumpers) = (writer.total, writer.jumpers);
        self.total.max(1)
    }

    #[inline(always)]
    pub fn nth<B: Bitboard<Window = W>>(
        &self,
        source: &impl MoveSource<B>,
        number: u32,
    ) -> WindowMove {
        if number < self.placements {
            let cells = self.placement_cells.len();
            let piece = self.placeable.into_iter().nth((number / cells) as usize);
            let cell = self.placement_cells.nth::<B::Backend>(number % cells);
            return piece.map_or(WindowMove::PASS, |piece| WindowMove::new(piece, cell));
        }
        if number >= self.total {
            return WindowMove::PASS;
        }
        let piece = self.movers[number as usize % MoveList::CAPACITY];
        let (rest, directions) =
            (number - self.firsts[piece.index()], self.directions[piece.index()]);
        if directions.is_empty() {
            return WindowMove::new(
                piece,
                self.destinations[piece.index()].nth::<B::Backend>(rest),
            );
        }
        let (from, direction) = (source.position().cell_of(piece), directions.nth(rest));
        let to = if self.jumpers.contains(piece) {
            source.position().occupied().line_end(from, direction)
        } else {
            from.neighbor(direction)
        };
        WindowMove::new(piece, to)
    }
}

impl<W: Window> Default for MovePicker<W> {
    fn default() -> Self {
        Self::new()
    }
}

/// The sink. It is separate from the picker so that the compiler can keep `total` in a register.
struct Writer<'a, W> {
    picker: &'a mut MovePicker<W>,
    total: u32,
    jumpers: PieceSet,
}

impl<B: Bitboard> MoveSink<B> for Writer<'_, B::Window> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        self.total = pieces.len() * cells.len();
        (self.picker.placeable, self.picker.placement_cells) = (pieces, cells.store());
        self.picker.placements = self.total;
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        if to.are_jumps() {
            self.jumpers = self.jumpers | piece.alone();
        }
        let picker = &mut *self.picker;
        let movers = &mut picker.movers[self.total as usize % MoveList::CAPACITY..];
        if let Some(directions) = to.directions() {
            movers[..8].fill(piece);
            picker.directions[piece.index()] = directions;
        } else {
            movers[..MOST_DESTINATIONS].fill(piece);
            picker.directions[piece.index()] = Directions::NONE;
            picker.destinations[piece.index()] = to.board().store();
        }
        picker.firsts[piece.index()] = self.total;
        self.total += to.count();
    }
}
