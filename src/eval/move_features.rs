//! The rows of `layout` that describe a move.

use std::hint::select_unpredictable;

use super::Survey;
use super::layout::{APPROACH, LANDING, SIEGE};
use crate::bitboard::{Bitboard, Cell, Window};
use crate::piece::{Piece, PieceSet};

/// What is known of a move before its destination.
pub struct MoveFeatures<'a, B: Bitboard> {
    survey: &'a Survey<'a, B>,
    piece: Piece,
    /// The rows of a destination that adds nothing to them.
    first_rows: [usize; 3],
}

impl<'a, B: Bitboard> MoveFeatures<'a, B> {
    #[inline(always)]
    pub fn of(survey: &'a Survey<'a, B>, piece: Piece) -> Self {
        let position = survey.hive.position;
        let from = position.cell_of(piece);
        let is_placed = position.placed().contains(piece);
        // Whether lifting the piece frees a cell beside a side's Queen.
        let frees = |side: usize| {
            usize::from(position.lone().contains(piece) && survey.rulers[side].fine(from) == 1)
        };
        let mover = survey.kind(piece) + if is_placed { 0 } else { 16 };
        let start_distance = if is_placed { survey.rulers[1].coarse(from) } else { 3 };
        let first_rows = [
            APPROACH.row([mover, 0, 0, start_distance]),
            LANDING.row([mover, 0, 0]),
            SIEGE.row([survey.liberties[1], 1 - frees(1), survey.liberties[0], 1 - frees(0)]),
        ];
        Self { survey, piece, first_rows }
    }

    #[inline(always)]
    pub fn rows(&self, to: &Landing) -> [usize; 3] {
        let surface = if to.tops.contains(self.piece) {
            surface(self.survey, to.tops - self.piece.alone(), to.is_empty)
        } else {
            to.surface
        };
        let [approach, landing, siege] = self.first_rows;
        [
            approach + usize::from(to.approach),
            landing + usize::from(surface),
            siege + usize::from(to.siege),
        ]
    }
}

/// What is known of a move from its destination alone. The numbers are its share of each row.
#[derive(Clone, Copy, Default)]
pub struct Landing {
    /// The top piece of the cell or, if it is empty, those around it.
    tops: PieceSet,
    is_empty: bool,
    approach: u8,
    surface: u8,
    siege: u8,
}

impl Landing {
    #[inline(always)]
    pub fn on<B: Bitboard>(survey: &Survey<B>, cell: Cell<B::Window>) -> Self {
        let position = survey.hive.position;
        let is_empty = !position.occupied().contains(cell);
        let (beside, on) = (
            B::pieces_beside(cell, position.locations()),
            B::pieces_at(cell, position.locations()),
        );
        let tops =
            select_unpredictable(is_empty, beside, on) & (position.placed() - position.covered());
        let (home, target) = (survey.rulers[0].coarse(cell), survey.rulers[1].fine(cell));
        let takes = |distance| usize::from(is_empty & (distance == 1));
        Self {
            tops,
            is_empty,
            approach: APPROACH.offset([0, target, home, 0]) as u8,
            surface: surface(survey, tops, is_empty),
            siege: SIEGE.offset([0, takes(target), 0, takes(home)]) as u8,
        }
    }
}

#[inline(always)]
fn surface<B: Bitboard>(survey: &Survey<B>, tops: PieceSet, is_empty: bool) -> u8 {
    let only = Piece::from_index(tops.0.trailing_zeros() as usize % Piece::INDICES);
    let is_pinned = usize::from(survey.hive.pinned.contains(only));
    let one = 32 * usize::from(is_empty) + 2 * survey.kind(only) + is_pinned;
    let count = |side: usize| (tops & survey.colors[side].pieces()).len().min(3) as usize;
    let several = 64 + 4 * count(0) + count(1);
    let replies = usize::from(!(tops & survey.hive.resting).is_empty());
    LANDING.offset([0, select_unpredictable(tops.len() == 1, one, several), replies]) as u8
}

impl<B: Bitboard> Survey<'_, B> {
    /// Every cell that the mover can bring some piece to.
    #[inline(always)]
    pub fn reach(&self) -> B {
        self.activities[0].reach
    }
}
