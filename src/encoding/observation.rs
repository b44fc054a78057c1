//! The table of pieces: a row for each slot.

use crate::bitboard::{Bitboard, Lanes};
use crate::hex::Hex;
use crate::piece::{Color, Piece, PieceSet};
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
            let (placed, in_hand) = (position.placed(), position.in_hand());
            let first = (placed & turn.pieces()).first().or(placed.first());
            let origin = first.map_or(Hex::ORIGIN, |first| position.cell_of(first).offset());
            let stunned = PieceSet::from(position.stunned());
            let [columns, rows] = B::axes(position.locations());
            let is_placed = B::Lanes::marked(placed.0, u8::MAX);
            let starts = B::Lanes::interleaved([
                Lanes::marked(in_hand.0, 1),
                is_placed.min(Lanes::splat(1)),
                columns.minus(Lanes::splat(origin.q as u8)).min(is_placed),
                rows.minus(Lanes::splat(origin.r as u8)).min(is_placed),
                Lanes::load(position.levels()),
                Lanes::marked(position.covered().0, 1),
                Lanes::marked(hive.pinned.0, 1),
                Lanes::marked(stunned.0, 1),
            ]);
            let white = (placed | in_hand) & Color::White.pieces();
            let placeable = B::Lanes::marked(position.placeable(turn).0, 1).store();
            let white = B::Lanes::marked(white.0, 1).store();
            let sides = table.as_chunks_mut::<{ Piece::PER_SIDE }>().0;
            for (color, rows) in [turn, turn.other()].into_iter().zip(sides) {
                for (slot, row) in rows.iter_mut().enumerate() {
                    let index = color.queen().index() + slot;
                    row[..column::PLACEABLE].copy_from_slice(bytemuck::cast_slice(&starts[index]));
                    row[column::PLACEABLE] = placeable[index] as i8;
                    row[column::WHITE] = white[index] as i8;
                }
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
