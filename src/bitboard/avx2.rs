//! The narrow window in one AVX2 register: a row in each 16-bit lane.
//!
//! The types here can't be named outside this layer. Code gets them only as type arguments from
//! `BackendKind::run`, after the processor has been checked, so any code that uses one may assume
//! the instructions that `is_available` tests.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{
    Backend, Bitboard, Cell, DENSE_INPUTS, DENSE_OUTPUTS, DenseWeights, Directions, Locations,
    Narrow,
};
use crate::piece::{Piece, PieceSet};

/// Evaluates AVX2 intrinsics that work on registers alone.
macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: they touch no memory, and this module's code runs only where AVX2 was detected.
        unsafe { $intrinsics }
    };
}

#[derive(Clone, Copy)]
pub(super) struct Avx2;

impl Avx2 {
    pub(super) fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
    }
}

impl Backend for Avx2 {
    type Narrow = Rows;

    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `Avx2` is handed out only on a processor that has these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn dense(inputs: &[i16; DENSE_INPUTS], weights: &DenseWeights) -> [i32; DENSE_OUTPUTS] {
        const VECTORS: usize = DENSE_OUTPUTS / 8;
        let pairs: [i32; DENSE_INPUTS / 2] = bytemuck::cast(*inputs);
        let mut sums = [vector([0; 32]); VECTORS];
        for (pair, weights) in pairs.iter().zip(&weights.0) {
            let weights: [__m256i; VECTORS] = bytemuck::cast(*weights);
            for index in 0..VECTORS {
                let products = avx2!(_mm256_madd_epi16(_mm256_set1_epi32(*pair), weights[index]));
                sums[index] = avx2!(_mm256_add_epi32(sums[index], products));
            }
        }
        bytemuck::cast(sums)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rows(__m256i);

#[inline(always)]
const fn vector(bytes: [u8; 32]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}

#[inline(always)]
const fn bytes(vector: __m256i) -> [u8; 32] {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute(vector) }
}

macro_rules! table {
    ($length:expr, |$entry:ident, $byte:ident| $value:expr) => {{
        let mut table = [vector([0; 32]); $length];
        let mut $entry = 0;
        while $entry < $length {
            let mut bytes = [0; 32];
            let mut $byte = 0;
            while $byte < 32 {
                bytes[$byte] = $value;
                $byte += 1;
            }
            table[$entry] = vector(bytes);
            $entry += 1;
        }
        table
    }};
}

static CELLS: [__m256i; 256] =
    table!(256, |cell, byte| if byte == cell / 8 { 1 << (cell % 8) } else { 0 });
/// Shuffles that put three rows on a row and on those above and below it, and zero elsewhere.
static AROUND_ROW: [__m256i; 16] = table!(16, |row, byte| {
    let source = (byte + 2).wrapping_sub(2 * row);
    if source < 6 { source as u8 } else { 0x80 }
});
static PIECE_BYTES: [__m256i; Piece::INDICES] =
    table!(Piece::INDICES, |piece, byte| if byte == piece { u8::MAX } else { 0 });
const BIT_OF_INDEX: __m256i = table!(1, |entry, byte| 1 << (byte % 8))[0];

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Rows {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(avx2!($intrinsic(self.0, other.0)))
            }
        }
    };
}

operator!(BitAnd, bitand, _mm256_and_si256);
operator!(BitOr, bitor, _mm256_or_si256);
operator!(BitXor, bitxor, _mm256_xor_si256);

impl Bitboard for Rows {
    type Window = Narrow;
    type Backend = Avx2;

    #[inline(always)]
    fn load(cells: &Narrow) -> Self {
        Self(vector(cells.0))
    }

    #[inline(always)]
    fn store(self) -> Narrow {
        Narrow(bytes(self.0))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(avx2!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        avx2!(_mm256_testz_si256(self.0, self.0)) == 1
    }

    #[inline(always)]
    fn east(self) -> Self {
        Self(avx2!(_mm256_slli_epi16::<1>(self.0)))
    }

    #[inline(always)]
    fn west(self) -> Self {
        Self(avx2!(_mm256_srli_epi16::<1>(self.0)))
    }

    #[inline(always)]
    fn north_west(self) -> Self {
        let upper_half = avx2!(_mm256_permute2x128_si256::<0x81>(self.0, self.0));
        Self(avx2!(_mm256_alignr_epi8::<2>(upper_half, self.0)))
    }

    #[inline(always)]
    fn south_east(self) -> Self {
        let lower_half = avx2!(_mm256_permute2x128_si256::<0x08>(self.0, self.0));
        Self(avx2!(_mm256_alignr_epi8::<14>(self.0, lower_half)))
    }

    #[inline(always)]
    fn cell(cell: Cell<Narrow>) -> Self {
        Self(CELLS[cell.index()])
    }

    #[inline(always)]
    fn row_spans(self) -> Self {
        Self(avx2!({
            let from_first =
                _mm256_or_si256(self.0, _mm256_sub_epi16(_mm256_setzero_si256(), self.0));
            let mut to_last = _mm256_or_si256(self.0, _mm256_srli_epi16::<1>(self.0));
            to_last = _mm256_or_si256(to_last, _mm256_srli_epi16::<2>(to_last));
            to_last = _mm256_or_si256(to_last, _mm256_srli_epi16::<4>(to_last));
            to_last = _mm256_or_si256(to_last, _mm256_srli_epi16::<8>(to_last));
            _mm256_and_si256(from_first, to_last)
        }))
    }

    #[inline(always)]
    fn toward(cell: Cell<Narrow>, directions: Directions) -> Self {
        let rows = Narrow::pattern(directions) << (cell.index() % 16);
        let placement = AROUND_ROW[cell.index() / 16];
        Self(avx2!(_mm256_shuffle_epi8(_mm256_set1_epi64x(rows as i64), placement)))
    }

    /// Each location picks its byte of the board by a shuffle, and then its bit of that byte.
    #[inline(always)]
    fn pieces(self, locations: &Locations<Narrow>) -> PieceSet {
        let cells = vector(locations.0);
        PieceSet(avx2!({
            let index = _mm256_and_si256(_mm256_srli_epi16::<3>(cells), _mm256_set1_epi8(15));
            let upper = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0x44>(self.0), index);
            let lower = _mm256_shuffle_epi8(_mm256_permute4x64_epi64::<0xEE>(self.0), index);
            let byte = _mm256_blendv_epi8(upper, lower, cells);
            let bit =
                _mm256_shuffle_epi8(BIT_OF_INDEX, _mm256_and_si256(cells, _mm256_set1_epi8(7)));
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(byte, bit), bit)) as u32
        }))
    }

    #[inline(always)]
    fn pieces_at(cell: Cell<Narrow>, locations: &Locations<Narrow>) -> PieceSet {
        let wanted = avx2!(_mm256_set1_epi8(cell.index() as i8));
        PieceSet(avx2!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(vector(locations.0), wanted))) as u32)
    }

    /// A blend, because a vector load soon after a one-byte store would stall.
    #[inline(always)]
    fn relocated(
        locations: &Locations<Narrow>,
        piece: Piece,
        cell: Cell<Narrow>,
    ) -> Locations<Narrow> {
        let new = avx2!(_mm256_set1_epi8(cell.index() as i8));
        let chosen = PIECE_BYTES[piece.index()];
        Locations(bytes(avx2!(_mm256_blendv_epi8(vector(locations.0), new, chosen))))
    }
}
