//! The rows of `layout` that describe a move.

use std::hint::select_unpredictable;

use super::Survey;
use super::geometry::{COARSE, distances};
use super::layout::{ACCESS, APPROACH, LANDING, SIEGE, SITE};
use crate::bitboard::{Bitboard, Cell, LANE_COUNT, Lanes, Locations};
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
        let distance = |side: usize| usize::from(survey.distances[side][piece.index()]);
        let is_placed = position.placed().contains(piece);
        // Whether lifting the piece frees a cell beside a side's Queen.
        let frees =
            |side: usize| usize::from(position.lone().contains(piece) && distance(side) == 1);
        let mover = survey.kind(piece) + if is_placed { 0 } else { 16 };
        let start_distance = if is_placed { COARSE[distance(1) % COARSE.len()].into() } else { 3 };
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

/// At most 60 cells touch a hive, and 28 are in it.
pub const MAX_LANDINGS: usize = 128;

/// The cells that the mover can reach, in reading order, with what all moves to each share.
pub struct Landings {
    len: usize,
    /// The indices of the cells. They are written in whole groups, which may run past the last.
    cells: [u16; MAX_LANDINGS + 64],
    landings: [Landing; MAX_LANDINGS],
    rows: [[u16; 2]; MAX_LANDINGS],
}

impl Default for Landings {
    fn default() -> Self {
        Self {
            len: 0,
            cells: [0; MAX_LANDINGS + 64],
            landings: [Landing::default(); MAX_LANDINGS],
            rows: [[0; 2]; MAX_LANDINGS],
        }
    }
}

impl Landings {
    /// Replaces the contents with those of a position.
    #[inline(always)]
    pub fn describe<B: Bitboard>(&mut self, survey: &Survey<B>) {
        let (position, [own, enemy]) = (survey.hive.position, &survey.activities);
        self.len = survey.reach().list(0, &mut self.cells);
        let springboards = jumps_from(own.targets, survey.hive.occupied);
        let (own_placements, enemy_placements) = (own.placements(), enemy.placements());
        let near_enemy_placements = enemy_placements | enemy_placements.neighbors();
        let all_tops = position.placed() - position.covered();
        // The features of a whole group of cells are found at once, in lanes.
        for first in (0..self.len.min(MAX_LANDINGS)).step_by(LANE_COUNT) {
            let indices = self.cells[first..].first_chunk().expect("there is slack");
            let cells = &Locations::<B::Window>::from_indices(indices);
            let occupied = survey.hive.occupied.pieces(cells);
            let home = distances::<B>(position, survey.colors[0], cells);
            let target = distances::<B>(position, survey.colors[1], cells);
            let approach =
                APPROACH.scaled(1, target).plus(APPROACH.scaled(2, home.look_up(&COARSE)));
            let siege = SIEGE.bits::<B::Lanes, 1>(1, [own.targets.pieces(cells)]);
            let siege = siege.plus(SIEGE.bits(3, [enemy.targets.pieces(cells)]));
            let site = SITE.scaled(1, target).plus(SITE.scaled(2, home));
            let site = site.plus(SITE.bits(3, [springboards.pieces(cells)]));
            let [ones, twos, fours] = survey.neighbor_counts;
            let counts = [ones.pieces(cells), twos.pieces(cells), fours.pieces(cells)];
            let access = ACCESS
                .bits::<B::Lanes, 3>(0, counts)
                .plus(ACCESS.bits(1, [survey.gaps.pieces(cells)]))
                .plus(ACCESS.bits(2, [enemy.walks.pieces(cells)]))
                .plus(ACCESS.bits(3, [own_placements.pieces(cells)]))
                .plus(ACCESS.bits(4, [enemy_placements.pieces(cells)]))
                .plus(ACCESS.bits(4, [near_enemy_placements.pieces(cells)]));
            let (approach, siege) = (approach.store(), siege.store());
            let (site, access) = (site.store(), access.store());
            for lane in 0..LANE_COUNT.min(self.len - first) {
                let (place, stand_in) = ((first + lane) % MAX_LANDINGS, Piece::from_index(lane));
                let (cell, is_empty) = (cells.of(stand_in), !occupied.contains(stand_in));
                let on = B::pieces_at(cell, position.locations()) & all_tops;
                let tops = select_unpredictable(is_empty, survey.tops_beside(cell), on);
                let (approach, siege) = (approach[lane], siege[lane]);
                let surface = surface(survey, tops, is_empty);
                self.landings[place] = Landing { tops, is_empty, approach, surface, siege };
                let replies = usize::from(!(tops & survey.hive.resting).is_empty());
                let first_site = SITE.row([usize::from(!is_empty), 0, 0, 0, replies]);
                self.rows[place] = [
                    first_site as u16 + u16::from(site[lane]),
                    ACCESS.start as u16 + u16::from(access[lane]),
                ];
            }
        }
    }

    /// Each cell's landing, and its own rows.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&Landing, &[u16; 2])> {
        self.landings.iter().zip(&self.rows).take(self.len)
    }

    /// Visits some of the cells, each with its place in that order and its landing.
    #[inline(always)]
    pub fn for_each<B: Bitboard>(
        &self,
        among: B,
        mut visit: impl FnMut(Cell<B::Window>, usize, &Landing),
    ) {
        // Two groups of cells are taken at once, and are nearly always all.
        for first in (0..self.len.min(MAX_LANDINGS)).step_by(2 * LANE_COUNT) {
            let mut places = 0;
            for start in [0, LANE_COUNT] {
                let indices = self.cells[first + start..].first_chunk().expect("there is slack");
                places |= u64::from(among.pieces(&Locations::from_indices(indices)).0) << start;
            }
            places &= u64::MAX >> (first + 2 * LANE_COUNT).saturating_sub(self.len);
            while places != 0 {
                let place = (first + places.trailing_zeros() as usize) % MAX_LANDINGS;
                visit(Cell::from_index(self.cells[place].into()), place, &self.landings[place]);
                places &= places - 1;
            }
        }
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
