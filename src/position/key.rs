//! Position keys. Users store them, so the numbers must never change: this is version 1.
//!
//! A key is a sum over the pieces of (a number for colour, bug and level) times (a number for the
//! cell). Cells are counted from the white Queen, or from the first cell in reading order while she
//! is in hand, so that the key ignores drift.

use super::{Position, WindowMove};
use crate::bitboard::{Bitboard, Window};
use crate::hex::Hex;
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

/// These are odd, so that a product loses no bits. Pieces of one kind have the same numbers.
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

/// A number that grows in reading order. Within one hive, a difference of two such numbers
/// identifies the offset between the cells.
#[inline(always)]
pub(super) fn reading_order(hex: Hex) -> i32 {
    hex.r.wrapping_mul(SPAN as i32).wrapping_add(hex.q)
}

/// The part of a key that depends on the pieces' places. A move usually changes only one of its
/// terms, and recentring the window changes none.
#[derive(Clone, Copy, Debug)]
pub struct PieceSum {
    sum: u64,
    anchor: i32,
}

impl PieceSum {
    /// Equal for positions with equal keys, and cheaper than a key. Its high bits are the best mixed.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.sum
    }

    /// The sum of no pieces, which counts cells from this place.
    #[inline(always)]
    pub(super) fn empty(anchor: i32) -> Self {
        Self { sum: 0, anchor }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, piece: Piece, level: u8, place: i32) {
        self.sum = self.sum.wrapping_add(self.term(piece, level, place));
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, piece: Piece, level: u8, place: i32) {
        self.sum = self.sum.wrapping_sub(self.term(piece, level, place));
    }

    #[inline(always)]
    pub(super) fn key(self, turn: Color, stunned_place: Option<i32>) -> u64 {
        let turn = if turn == Color::Black { BLACK_TO_MOVE } else { 0 };
        let stunned = stunned_place.map_or(0, |place| self.cell_number(place));
        mix(self.sum.wrapping_add(turn).wrapping_add(STUNNED.wrapping_mul(stunned)))
    }

    #[inline(always)]
    fn cell_number(self, place: i32) -> u64 {
        CELL_NUMBERS[place.wrapping_sub(self.anchor) as usize % (SPAN * SPAN)]
    }

    #[inline(always)]
    fn term(self, piece: Piece, level: u8, place: i32) -> u64 {
        PIECE_NUMBERS[usize::from(level) % LEVELS][piece.index()]
            .wrapping_mul(self.cell_number(place))
    }
}

impl<W: Window> Position<W> {
    /// Equal for positions with the same stacks, side to move and `stunned`.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.key_from(self.piece_sum())
    }

    #[inline(always)]
    pub fn piece_sum(&self) -> PieceSum {
        self.sum_by(|piece| self.place(piece))
    }

    /// Plays a legal move, and keeps the position's sum up to date.
    #[inline(always)]
    pub fn play_with_sum<B: Bitboard<Window = W>>(
        &mut self,
        legal: WindowMove,
        sum: &mut PieceSum,
    ) {
        B::shared(
            #[inline(always)]
            move || {
                let Some((piece, _)) = legal.parts::<W>() else { return self.play::<B>(legal) };
                let old = sum.term(piece, self.level(piece), self.place(piece));
                let old = if self.placed.contains(piece) { old } else { 0 };
                self.play::<B>(legal);
                let queen = Color::White.queen();
                if piece == queen || !self.placed.contains(queen) {
                    *sum = self.piece_sum();
                } else {
                    let new = sum.term(piece, self.level(piece), self.place(piece));
                    sum.sum = sum.sum.wrapping_sub(old).wrapping_add(new);
                }
            },
        )
    }

    #[inline(always)]
    pub fn key_from(&self, sum: PieceSum) -> u64 {
        self.key_with_stun(sum, self.stunned())
    }

    /// The key that the position would have if this were its stunned piece.
    #[inline(always)]
    pub fn key_with_stun(&self, sum: PieceSum, stunned: Option<Piece>) -> u64 {
        sum.key(self.turn(), stunned.map(|piece| self.place(piece)))
    }

    #[inline(always)]
    fn place(&self, piece: Piece) -> i32 {
        reading_order(self.cell_of(piece).offset()).wrapping_add(reading_order(self.corner))
    }

    #[inline(always)]
    fn sum_by(&self, place: impl Fn(Piece) -> i32) -> PieceSum {
        let queen = Color::White.queen();
        let anchor = if self.placed.contains(queen) {
            place(queen)
        } else {
            // Far from the origin these numbers overflow and wrap, so only their differences can be
            // compared.
            let base = self.placed.first().map_or(0, &place);
            let differences = self.placed.into_iter().map(|piece| place(piece).wrapping_sub(base));
            base.wrapping_add(differences.min().unwrap_or(0))
        };
        let mut sum = PieceSum::empty(anchor);
        for piece in self.placed {
            sum.add(piece, self.level(piece), place(piece));
        }
        sum
    }
}
