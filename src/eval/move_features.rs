//! The rows of `layout` that describe a move.

use super::Survey;
use super::layout::{APPROACH, LANDING, SIEGE};
use crate::bitboard::{Bitboard, Cell};
use crate::piece::{Piece, PieceSet};

/// What is known of a move before its destination.
pub struct MoveFeatures<'a, B: Bitboard> {
    survey: &'a Survey<'a, B>,
    piece: Piece,
    mover: usize,
    start_distance: usize,
    /// For each side, whether lifting the piece frees a cell beside that side's Queen.
    frees: [usize; 2],
}

impl<'a, B: Bitboard> MoveFeatures<'a, B> {
    #[inline(always)]
    pub fn of(survey: &'a Survey<'a, B>, piece: Piece) -> Self {
        let position = survey.hive.position;
        let from = position.cell_of(piece);
        let is_placed = position.placed().contains(piece);
        let frees = |side: usize| {
            usize::from(position.lone().contains(piece) && survey.rulers[side].fine(from) == 1)
        };
        Self {
            survey,
            piece,
            mover: survey.kind(piece) + if is_placed { 0 } else { 16 },
            start_distance: if is_placed { survey.rulers[1].coarse(from) } else { 3 },
            frees: [frees(0), frees(1)],
        }
    }

    /// The top piece of a cell or, if it is empty, those around it; and whether it is empty.
    #[inline(always)]
    pub fn surroundings(survey: &Survey<B>, cell: Cell<B::Window>) -> (PieceSet, bool) {
        let position = survey.hive.position;
        let only = B::cell(cell);
        let is_empty = (only & survey.hive.occupied).is_empty();
        let cells = if is_empty { only.neighbors() } else { only };
        (cells.pieces(position.locations()) & (position.placed() - position.covered()), is_empty)
    }

    #[inline(always)]
    pub fn rows(&self, to: Cell<B::Window>, (tops, is_empty): (PieceSet, bool)) -> [usize; 3] {
        let survey = self.survey;
        let tops = tops - self.piece.alone();
        let (home, target) = (survey.rulers[0].coarse(to), survey.rulers[1].fine(to));

        let only = Piece::from_index(tops.0.trailing_zeros() as usize % Piece::INDICES);
        let is_pinned = usize::from(survey.hive.pinned.contains(only));
        let one = 32 * usize::from(is_empty) + 2 * survey.kind(only) + is_pinned;
        let count = |side: usize| (tops & survey.colors[side].pieces()).len().min(3) as usize;
        let several = 64 + 4 * count(0) + count(1);
        let landing = if tops.len() == 1 { one } else { several };
        let replies = usize::from(!(tops & survey.hive.resting).is_empty());

        let change =
            |side: usize, distance| 1 + usize::from(is_empty & (distance == 1)) - self.frees[side];
        [
            APPROACH.row([self.mover, target, home, self.start_distance]),
            LANDING.row([self.mover, landing, replies]),
            SIEGE.row([
                survey.liberties[1],
                change(1, target),
                survey.liberties[0],
                change(0, home),
            ]),
        ]
    }
}

impl<B: Bitboard> Survey<'_, B> {
    /// Every cell that the mover can bring some piece to.
    #[inline(always)]
    pub fn reach(&self) -> B {
        self.activities[0].reach
    }
}
