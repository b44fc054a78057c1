//! Position keys. Users store them, so the numbers must never change: this is version 1.
//!
//! A key is a sum over the pieces of (a number for colour, bug and level) times (a number for the
//! cell). Cells are counted from the white Queen, or from the first cell in reading order while she
//! is in hand, so that the key ignores drift.

use super::Position;
use crate::bitboard::Window;
use crate::hex::{Hex, Symmetry};
use crate::piece::{Color, Piece};

/// SplitMix64's output function.
const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

const fn random(index: usize) -> u64 {
    mix((index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// Two cells of a hive differ by 27 at most in each coordinate.
const SPAN: usize = 64;
const LEVELS: usize = 8;

static CELL_NUMBERS: [u64; SPAN * SPAN] = {
    let mut table = [0; SPAN * SPAN];
    let mut index = 0;
    while index < table.len() {
        table[index] = random(index);
        index += 1;
    }
    table
};

/// Odd, so that a product loses no bits. Like pieces have the same numbers.
static PIECE_NUMBERS: [[u64; Piece::INDICES]; LEVELS] = {
    let mut table = [[0; Piece::INDICES]; LEVELS];
    let mut index = 0;
    while index < LEVELS * Piece::INDICES {
        let (level, piece) = (index / Piece::INDICES, Piece::from_index(index % Piece::INDICES));
        let kind = 8 * piece.color() as usize + piece.bug() as usize;
        table[level][piece.index()] = random(SPAN * SPAN + 16 * level + kind) | 1;
        index += 1;
    }
    table
};

const STUNNED: u64 = random(2 * SPAN * SPAN) | 1;
const BLACK_TO_MOVE: u64 = random(2 * SPAN * SPAN + 1);

/// A number that grows in reading order, and whose differences tell cells of a hive apart.
#[inline(always)]
fn reading_order(hex: Hex) -> i32 {
    hex.r * SPAN as i32 + hex.q
}

impl<W: Window> Position<W> {
    /// Equal for positions that the repetition rule calls the same.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key_of(|piece| reading_order(self.cell_of(piece).offset()))
    }

    /// Also equal for rotations and mirror images.
    pub fn canonical_key(&self) -> u64 {
        let key_under = |symmetry: Symmetry| {
            self.key_of(|piece| reading_order(symmetry.apply(self.cell_of(piece).offset())))
        };
        Symmetry::all().map(key_under).fold(u64::MAX, u64::min)
    }

    #[inline(always)]
    fn key_of(&self, place: impl Fn(Piece) -> i32) -> u64 {
        let queen = Color::White.queen();
        let anchor = if self.placed.contains(queen) {
            place(queen)
        } else {
            self.placed.into_iter().map(&place).min().unwrap_or(0)
        };
        let cell_number = |piece| CELL_NUMBERS[(place(piece) - anchor) as usize % (SPAN * SPAN)];
        let mut sum = if self.turn() == Color::Black { BLACK_TO_MOVE } else { 0 };
        for piece in self.placed {
            let number = PIECE_NUMBERS[usize::from(self.level(piece)) % LEVELS][piece.index()];
            sum = sum.wrapping_add(number.wrapping_mul(cell_number(piece)));
        }
        if let Some(piece) = self.stunned() {
            sum = sum.wrapping_add(STUNNED.wrapping_mul(cell_number(piece)));
        }
        mix(sum)
    }
}
