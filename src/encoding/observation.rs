//! The table of pieces: a row for each slot.

use super::slot;
use crate::bitboard::Bitboard;
use crate::hex::Hex;
use crate::piece::{Color, Piece};
use crate::position::{Position, PositionJob};
use crate::rules::Hive;

/// The columns of a row. `hive_core.encoding.Column` says what each holds.
pub mod column {
    pub const IN_HAND: usize = 0;
    pub const ON_BOARD: usize = 1;
    pub const Q: usize = 2;
    pub const R: usize = 3;
    pub const LEVEL: usize = 4;
    pub const COVERED: usize = 5;
    pub const PINNED: usize = 6;
    pub const STUNNED: usize = 7;
    pub const PLACEABLE: usize = 8;
    pub const WHITE: usize = 9;
}

pub const COLUMNS: usize = 10;
pub type Observation = [[i8; COLUMNS]; Piece::COUNT];

pub struct Observe;

impl PositionJob for Observe {
    type Output = Observation;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Observation {
        let mut table = Observation::default();
        observe(&Hive::<B>::of(position), &mut table);
        table
    }
}

/// Cells are counted from the placed piece of lowest slot, which no symmetry changes.
/// The row of a piece that isn't in the game is zero.
#[inline(always)]
pub fn observe<B: Bitboard>(hive: &Hive<B>, table: &mut Observation) {
    B::shared(
        #[inline(always)]
        move || {
            let (position, turn) = (hive.position, hive.position.turn());
            *table = [[0; COLUMNS]; Piece::COUNT];
            let (placed, placeable) = (position.placed(), position.placeable(turn));
            let first = (placed & turn.pieces()).first().or(placed.first());
            let origin = first.map_or(Hex::ORIGIN, |first| position.cell_of(first).offset());
            let stunned = position.stunned();
            for (color, rows) in
                [turn, turn.other()].into_iter().zip(table.as_chunks_mut::<{ Piece::PER_SIDE }>().0)
            {
                let white = i8::from(color == Color::White);
                for piece in position.in_hand() & color.pieces() {
                    rows[piece.slot()] =
                        [1, 0, 0, 0, 0, 0, 0, 0, placeable.contains(piece).into(), white];
                }
                for piece in placed & color.pieces() {
                    let hex = position.cell_of(piece).offset() - origin;
                    let (level, is_pinned) =
                        (position.level(piece) as i8, hive.pinned.contains(piece).into());
                    let is_covered = position.covered().contains(piece).into();
                    rows[piece.slot()] =
                        [0, 1, hex.q as i8, hex.r as i8, level, is_covered, is_pinned, 0, 0, white];
                }
            }
            if let Some(piece) = stunned {
                table[slot(piece, turn)][column::STUNNED] = 1;
            }
        },
    )
}

/// Gives the waiting side's pieces the first slots. The side to move still has the placeable ones.
pub fn from_other_side(table: &mut Observation) {
    table.rotate_left(Piece::PER_SIDE);
    let mut origin = None;
    for row in table.iter_mut().filter(|row| row[column::ON_BOARD] != 0) {
        let (q, r) = *origin.get_or_insert((row[column::Q], row[column::R]));
        (row[column::Q], row[column::R]) = (row[column::Q] - q, row[column::R] - r);
    }
}
