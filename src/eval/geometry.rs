//! Distances and neighbourhoods, reduced to the few classes that features tell apart.

use crate::bitboard::{Bitboard, Directions, Lanes, Locations};
use crate::hex::Direction;
use crate::piece::Color;
use crate::position::Position;

const NO_QUEEN: u8 = 7;

/// The class of each location's distance from a side's Queen: 0, 1, 2 in a line, 2 round a corner,
/// 3, 4, further, or no Queen.
#[inline(always)]
pub fn distances<B: Bitboard>(
    position: &Position<B::Window>,
    color: Color,
    locations: &Locations<B::Window>,
) -> B::Lanes {
    /// By twice the distance, plus one for a cell that isn't in line with her.
    const CLASSES: [u8; 16] = [0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6, 6, 6];
    let (queen, [columns, rows]) = (position.cell_of(color.queen()).offset(), B::axes(locations));
    let q = columns.minus(Lanes::splat(queen.q as u8));
    let r = rows.minus(Lanes::splat(queen.r as u8));
    let (q, r, s) = (q.abs(), r.abs(), q.plus(r).abs());
    let length = q.max(r).max(s).min(Lanes::splat(5));
    let is_bent = q.min(r).min(s).min(Lanes::splat(1));
    let least = if position.placed().contains(color.queen()) { 0 } else { NO_QUEEN };
    length.plus(length).plus(is_bent).look_up(&CLASSES).max(Lanes::splat(least))
}

/// Merges the classes of `distances` into 0, 1, 2, and anything else.
pub const COARSE: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3];

/// The least six-bit number among a ring's rotations and mirror images.
const fn least_image(ring: Directions) -> usize {
    let (mut least, mut image) = (usize::MAX, 0);
    while image < 12 {
        let (mut bits, mut side) = (0, 0);
        while side < 6 {
            let turn = if image < 6 { side } else { 6 - side };
            bits |= (ring.contains(Direction::ALL[image % 6].turned(turn)) as usize) << side;
            side += 1;
        }
        least = if bits < least { bits } else { least };
        image += 1;
    }
    least
}

/// Which of the 13 shapes each ring has, up to rotation and mirroring.
pub static SHAPES: [u8; 128] = {
    let shapes = [0, 1, 3, 5, 7, 9, 11, 15, 21, 23, 27, 31, 63];
    let (mut table, mut index) = ([0; 128], 0);
    while index < table.len() {
        let least = least_image(Directions::from_bits(index as u8));
        while shapes[table[index] as usize] != least {
            table[index] += 1;
        }
        index += 1;
    }
    table
};
