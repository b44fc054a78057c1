//! The table of pieces: a row for each slot.

use super::slot;
use crate::bitboard::Bitboard;
use crate::hex::Hex;
use crate::piece::{Color, Piece};
use crate::position::{Position, PositionJob};
use crate::rules::Hive;

/// In hand, on the board, q, r, level, covered, pinned, stunned, may be placed now, white.
pub const COLUMNS: usize = 10;
const STUNNED: usize = 7;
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
            rows[piece.slot()] = [1, 0, 0, 0, 0, 0, 0, 0, placeable.contains(piece).into(), white];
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
        table[slot(piece, turn)][STUNNED] = 1;
    }
}
