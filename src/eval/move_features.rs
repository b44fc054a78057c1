//! The rows of `layout` that describe a move.

use std::hint::select_unpredictable;

use super::Survey;
use super::geometry::coarse;
use super::layout::{ACCESS, APPROACH, LANDING, SIEGE, SITE};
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
    pub tops: PieceSet,
    is_empty: bool,
    approach: u8,
    surface: u8,
    siege: u8,
}

/// The sets of cells that a position's landings are read from.
pub struct Landings<'a, B: Bitboard> {
    survey: &'a Survey<'a, B>,
    gaps: B::Window,
    /// The cells from which a Grasshopper would jump beside the enemy Queen.
    springboards: B::Window,
    own_placements: B::Window,
    enemy_walks: B::Window,
    /// The enemy's cells to place on, and those together with the cells beside them.
    enemy_placements: [B::Window; 2],
}

impl<'a, B: Bitboard> Landings<'a, B> {
    #[inline(always)]
    pub fn of(survey: &'a Survey<'a, B>) -> Self {
        let [own, enemy] = &survey.activities;
        let placements = enemy.placements();
        Self {
            survey,
            gaps: survey.gaps.store(),
            springboards: jumps_from(own.targets, survey.hive.occupied).store(),
            own_placements: own.placements().store(),
            enemy_walks: enemy.walks.store(),
            enemy_placements: [placements.store(), (placements | placements.neighbors()).store()],
        }
    }

    /// A cell's landing, and its own rows.
    #[inline(always)]
    pub fn on(&self, cell: Cell<B::Window>) -> (Landing, [usize; 2]) {
        let (survey, position) = (self.survey, self.survey.hive.position);
        let is_empty = !position.occupied().contains(cell);
        let beside = survey.tops_beside(cell);
        let on =
            B::pieces_at(cell, position.locations()) & (position.placed() - position.covered());
        let tops = select_unpredictable(is_empty, beside, on);
        let (home, target) = (survey.rulers[0].fine(cell), survey.rulers[1].fine(cell));
        let takes = |distance| usize::from(is_empty & (distance == 1));
        let landing = Landing {
            tops,
            is_empty,
            approach: APPROACH.offset([0, target, coarse(home), 0]) as u8,
            surface: surface(survey, tops, is_empty),
            siege: SIEGE.offset([0, takes(target), 0, takes(home)]) as u8,
        };
        let is_in = |cells: &B::Window| usize::from(cells.contains(cell));
        let replies = usize::from(!(tops & survey.hive.resting).is_empty());
        let site = [usize::from(!is_empty), target, home, is_in(&self.springboards), replies];
        let access = [
            beside.len() as usize,
            is_in(&self.gaps),
            is_in(&self.enemy_walks),
            is_in(&self.own_placements),
            is_in(&self.enemy_placements[0]) + is_in(&self.enemy_placements[1]),
        ];
        (landing, [SITE.row(site), ACCESS.row(access)])
    }
}

/// Where jumps over up to four pieces end, from all of `starts` at once.
#[inline(always)]
fn jumps_from<B: Bitboard>(starts: B, occupied: B) -> B {
    let mut ends = B::empty();
    for direction in 0..6 {
        let mut front = starts;
        for length in 0..5 {
            let next = match direction {
                0 => front.east(),
                1 => front.west(),
                2 => front.north_west(),
                3 => front.south_east(),
                4 => front.east().north_west(),
                _ => front.west().south_east(),
            };
            ends = if length == 0 { ends } else { ends | next };
            front = next & occupied;
        }
    }
    ends.without(occupied)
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
