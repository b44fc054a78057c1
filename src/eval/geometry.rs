//! Distances and neighbourhoods, reduced to the few classes that features tell apart.

use crate::bitboard::{Cell, Directions, Window};
use crate::hex::{Direction, Hex};
use crate::piece::Color;
use crate::position::Position;

const SPAN: usize = 64;
const NO_QUEEN: u8 = 7;

static DISTANCE_CLASSES: [u8; SPAN * SPAN] = {
    let mut table = [0; SPAN * SPAN];
    let mut index = 0;
    while index < table.len() {
        let half = SPAN as i32 / 2;
        let offset = Hex::new((index % SPAN) as i32 - half, (index / SPAN) as i32 - half);
        let is_straight = offset.q == 0 || offset.r == 0 || offset.q == -offset.r;
        table[index] = match offset.length() {
            2 if !is_straight => 3,
            length @ 0..=2 => length as u8,
            length @ 3..=4 => length as u8 + 1,
            _ => 6,
        };
        index += 1;
    }
    table
};

/// Measures distances from one Queen.
#[derive(Clone, Copy)]
pub struct Ruler {
    origin: usize,
    least: u8,
}

impl Ruler {
    #[inline(always)]
    pub fn from_queen<W: Window>(position: &Position<W>, color: Color) -> Self {
        let origin =
            spread(position.cell_of(color.queen())).wrapping_sub(SPAN * SPAN / 2 + SPAN / 2);
        Self { origin, least: if position.placed().contains(color.queen()) { 0 } else { NO_QUEEN } }
    }

    /// 0, 1, 2 in a line, 2 round a corner, 3, 4, further, or no Queen.
    #[inline(always)]
    pub fn fine<W: Window>(self, cell: Cell<W>) -> usize {
        let class = DISTANCE_CLASSES[spread(cell).wrapping_sub(self.origin) % (SPAN * SPAN)];
        class.max(self.least).into()
    }

    /// 0, 1, 2, or anything else.
    #[inline(always)]
    pub fn coarse<W: Window>(self, cell: Cell<W>) -> usize {
        coarse(self.fine(cell))
    }
}

#[inline(always)]
pub fn coarse(fine: usize) -> usize {
    [0, 1, 2, 2, 3, 3, 3, 3][fine % 8]
}

#[inline(always)]
fn spread<W: Window>(cell: Cell<W>) -> usize {
    cell.index() + cell.index() / W::WIDTH * (SPAN - W::WIDTH)
}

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

/// Which of the 13 shapes a ring has, up to rotation and mirroring.
#[inline(always)]
pub fn shape(ring: Directions) -> usize {
    static SHAPES: [u8; Directions::INDICES] = {
        let shapes = [0, 1, 3, 5, 7, 9, 11, 15, 21, 23, 27, 31, 63];
        let (mut table, mut index) = ([0; Directions::INDICES], 0);
        while index < table.len() {
            let least = least_image(Directions::from_bits(index as u8));
            while shapes[table[index] as usize] != least {
                table[index] += 1;
            }
            index += 1;
        }
        table
    };
    SHAPES[ring.index()].into()
}
