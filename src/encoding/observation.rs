//! The table of pieces: a row for each slot.

use super::slot;
use crate::bitboard::Bitboard;
use crate::piece::{Color, Piece};
use crate::rules::Hive;

/// In hand, on the board, q, r, level, covered, pinned, stunned, may be placed now, white.
pub const COLUMNS: usize = 10;
pub type Observation = [[i8; COLUMNS]; Piece::COUNT];

/// Cells are counted from the placed piece of lowest slot, which no symmetry changes.
/// The row of a piece that isn't in the game is zero.
#[inline(always)]
pub fn observe<B: Bitboard>(hive: &Hive<B>, table: &mut Observation) {
    let (position, turn) = (hive.position, hive.position.turn());
    *table = [[0; COLUMNS]; Piece::COUNT];
    let placeable = position.placeable(turn);
    let is_white = |piece: Piece| i8::from(piece.color() == Color::White);
    for piece in position.in_hand() {
        table[slot(piece, turn)] =
            [1, 0, 0, 0, 0, 0, 0, 0, placeable.contains(piece).into(), is_white(piece)];
    }
    let placed = position.placed();
    let Some(first) = (placed & turn.pieces()).first().or(placed.first()) else { return };
    let (origin, stunned) = (position.cell_of(first).offset(), position.stunned());
    for piece in placed {
        let hex = position.cell_of(piece).offset() - origin;
        table[slot(piece, turn)] = [
            0,
            1,
            hex.q as i8,
            hex.r as i8,
            position.level(piece) as i8,
            position.covered().contains(piece).into(),
            hive.pinned.contains(piece).into(),
            (stunned == Some(piece)).into(),
            0,
            is_white(piece),
        ];
    }
}
