//! Pieces on the unbounded grid, before they are known to be one hive.

use super::{AnyPosition, GameType, Position};
use crate::bitboard::{Cell, Wide};
use crate::error::{Error, Result};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};

/// Each piece's cell and level. Nothing here knows which layouts the rules allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    placed: PieceSet,
    covered: PieceSet,
    cells: [Hex; Piece::INDICES],
    levels: [u8; Piece::INDICES],
}

impl Layout {
    /// Puts a piece on top of a cell.
    pub fn add(&mut self, piece: Piece, hex: Hex) -> Result<()> {
        if self.placed.contains(piece) {
            return Err(Error::Invalid(format!("{piece} is on the board twice")));
        }
        let below = self.pieces_at(hex);
        self.covered = self.covered | below;
        self.placed = self.placed | piece.alone();
        (self.cells[piece.index()], self.levels[piece.index()]) = (hex, below.len() as u8);
        Ok(())
    }

    pub fn placed(&self) -> PieceSet {
        self.placed
    }

    /// The top piece of each occupied cell.
    pub fn tops(&self) -> PieceSet {
        self.placed - self.covered
    }

    /// The cell of a piece, which must be placed.
    pub fn cell(&self, piece: Piece) -> Hex {
        self.cells[piece.index()]
    }

    pub fn level(&self, piece: Piece) -> u8 {
        self.levels[piece.index()]
    }

    pub fn pieces_at(&self, hex: Hex) -> PieceSet {
        self.pieces_where(|cell| cell == hex)
    }

    /// The pieces on a cell, from the bottom up.
    pub fn stack_at(&self, hex: Hex) -> Vec<Piece> {
        let mut stack: Vec<Piece> = self.pieces_at(hex).into_iter().collect();
        stack.sort_unstable_by_key(|&piece| self.level(piece));
        stack
    }

    /// The pieces that are connected to the first piece. In a valid hive that is all of them.
    pub fn first_part(&self) -> PieceSet {
        let (mut reached, mut expanded) = (PieceSet::from(self.placed.first()), PieceSet::EMPTY);
        while let Some(piece) = (reached - expanded).first() {
            let centre = self.cell(piece);
            let is_small = |difference: i32| (-1..=1).contains(&difference);
            let near = self.pieces_where(|cell| {
                let Hex { q, r } = cell - centre;
                is_small(q) & is_small(r) & is_small(q.wrapping_add(r))
            });
            (reached, expanded) = (reached | near, expanded | piece.alone());
        }
        reached
    }

    /// The least column and the least row that hold a piece.
    pub fn least(&self) -> Hex {
        let cells = self.placed.into_iter().map(|piece| self.cell(piece));
        cells.reduce(|a, b| Hex::new(a.q.min(b.q), a.r.min(b.r))).unwrap_or(Hex::ORIGIN)
    }

    /// The placed pieces whose cells pass a test. It has no branch, so that it can be vectorised.
    fn pieces_where(&self, test: impl Fn(Hex) -> bool) -> PieceSet {
        let mut bits = 0;
        for (index, &cell) in self.cells.iter().enumerate() {
            bits |= u32::from(test(cell)) << index;
        }
        PieceSet(bits) & self.placed
    }
}

impl AnyPosition {
    /// The position of a layout that is one hive, or is empty.
    pub fn laid_out(layout: &Layout, game_type: GameType, tournament: bool, ply: u32) -> Self {
        if layout.placed.is_empty() {
            return Self::new(game_type, tournament);
        }
        // `reframed` computes all the other fields from these.
        let mut draft = Position::<Wide> {
            levels: layout.levels,
            placed: layout.placed,
            covered: layout.covered,
            ply,
            corner: layout.least(),
            ..Position::new(game_type, tournament)
        };
        for piece in layout.placed {
            let cell = Cell::at(layout.cell(piece) - draft.corner).expect("one hive fits");
            draft.locations = draft.locations.with(piece, cell);
            if layout.level(piece) > 0 {
                draft.elevated = draft.elevated | piece.alone();
            }
        }
        draft.reframed()
    }

    pub fn layout(&self) -> Layout {
        either!(self, |position| {
            let (placed, covered, levels) = (position.placed, position.covered, position.levels);
            let mut layout = Layout { placed, covered, levels, ..Layout::default() };
            for piece in placed {
                layout.cells[piece.index()] = position.hex(position.cell_of(piece));
            }
            layout
        })
    }
}
