//! The narrow window in two NEON registers: a row in each 16-bit lane.

use std::arch::aarch64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{
    Backend, Bitboard, Cell, DENSE_INPUTS, DENSE_OUTPUTS, DOT_LANES, DenseWeights, Locations,
    Narrow, Words,
};
use crate::piece::PieceSet;

/// Evaluates NEON intrinsics that work on registers alone.
macro_rules! neon {
    ($intrinsics:expr) => {
        // SAFETY: they touch no memory, and every AArch64 target that has `std` has NEON.
        unsafe { $intrinsics }
    };
}

#[derive(Clone, Copy)]
pub(super) struct Neon;

impl Backend for Neon {
    type Narrow = Rows;

    #[inline(always)]
    fn dense(inputs: &[i16; DENSE_INPUTS], weights: &DenseWeights) -> [i32; DENSE_OUTPUTS] {
        const VECTORS: usize = DENSE_OUTPUTS / 4;
        let pairs: [i32; DENSE_INPUTS / 2] = bytemuck::cast(*inputs);
        // Each output has two lanes, for the even and the odd inputs, until the end.
        let mut sums = [[neon!(vdupq_n_s32(0)); 2]; VECTORS];
        for (&pair, weights) in pairs.iter().zip(&weights.0) {
            let pair = neon!(vreinterpretq_s16_s32(vdupq_n_s32(pair)));
            // SAFETY: both types are 128 bytes, and any bits are valid in either.
            let weights: [int16x8_t; VECTORS] = unsafe { transmute(*weights) };
            for ([low, high], weights) in sums.iter_mut().zip(weights) {
                *low = neon!(vmlal_s16(*low, vget_low_s16(pair), vget_low_s16(weights)));
                *high = neon!(vmlal_high_s16(*high, pair, weights));
            }
        }
        let sums = sums.map(|[low, high]| neon!(vpaddq_s32(low, high)));
        // SAFETY: as above.
        unsafe { transmute(sums) }
    }

    #[inline(always)]
    fn dot(first: &[i16; DOT_LANES], second: &[i16; DOT_LANES]) -> i32 {
        let (first, second) = (halves(bytemuck::cast(*first)), halves(bytemuck::cast(*second)));
        neon!({
            let mut sums = vdupq_n_s32(0);
            for (a, b) in first.into_iter().zip(second) {
                let (a, b) = (vreinterpretq_s16_u8(a), vreinterpretq_s16_u8(b));
                sums = vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
            }
            vaddvq_s32(sums)
        })
    }
}

/// Rows 0 to 7, and rows 8 to 15.
#[derive(Clone, Copy)]
pub(super) struct Rows(uint16x8_t, uint16x8_t);

#[inline(always)]
fn halves(bytes: [u8; 32]) -> [uint8x16_t; 2] {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}

/// One bit from each of 32 bytes that are all ones or all zeros.
#[inline(always)]
fn piece_set(white: uint8x16_t, black: uint8x16_t) -> PieceSet {
    PieceSet(neon!({
        let bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let pairs = vpaddq_u8(vandq_u8(white, bits), vandq_u8(black, bits));
        let fours = vpaddq_u8(pairs, pairs);
        vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)))
    }))
}

/// All ones for each cell that is in the set.
#[inline(always)]
fn membership(set: uint8x16x2_t, cells: uint8x16_t) -> uint8x16_t {
    neon!({
        let byte = vqtbl2q_u8(set, vshrq_n_u8::<3>(cells));
        let bit = vreinterpretq_s8_u8(vandq_u8(cells, vdupq_n_u8(7)));
        vtstq_u8(byte, vshlq_u8(vdupq_n_u8(1), bit))
    })
}

#[inline(always)]
fn row_spans(rows: uint16x8_t) -> uint16x8_t {
    neon!({
        let from_first = vorrq_u16(rows, vsubq_u16(vdupq_n_u16(0), rows));
        let right_shift = vnegq_s16(vreinterpretq_s16_u16(vclzq_u16(rows)));
        vandq_u16(from_first, vshlq_u16(vdupq_n_u16(u16::MAX), right_shift))
    })
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl $name for Rows {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                neon!(Self($intrinsic(self.0, other.0), $intrinsic(self.1, other.1)))
            }
        }
    };
}

operator!(BitAnd, bitand, vandq_u16);
operator!(BitOr, bitor, vorrq_u16);
operator!(BitXor, bitxor, veorq_u16);

impl Bitboard for Rows {
    type Window = Narrow;
    type Backend = Neon;
    type Lanes = super::Bytes;

    #[inline(always)]
    fn load(cells: &Narrow) -> Self {
        let [upper, lower] = halves(cells.0);
        neon!(Self(vreinterpretq_u16_u8(upper), vreinterpretq_u16_u8(lower)))
    }

    #[inline(always)]
    fn store(self) -> Narrow {
        // SAFETY: both types are 32 bytes, and any bits are valid in either.
        Narrow(unsafe { transmute::<[uint16x8_t; 2], [u8; 32]>([self.0, self.1]) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        neon!(Self(vbicq_u16(self.0, other.0), vbicq_u16(self.1, other.1)))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        neon!(vmaxvq_u32(vreinterpretq_u32_u16(vorrq_u16(self.0, self.1)))) == 0
    }

    #[inline(always)]
    fn east(self) -> Self {
        neon!(Self(vshlq_n_u16::<1>(self.0), vshlq_n_u16::<1>(self.1)))
    }

    #[inline(always)]
    fn west(self) -> Self {
        neon!(Self(vshrq_n_u16::<1>(self.0), vshrq_n_u16::<1>(self.1)))
    }

    #[inline(always)]
    fn north_west(self) -> Self {
        neon!(Self(vextq_u16::<1>(self.0, self.1), vextq_u16::<1>(self.1, vdupq_n_u16(0))))
    }

    #[inline(always)]
    fn south_east(self) -> Self {
        neon!(Self(vextq_u16::<7>(vdupq_n_u16(0), self.0), vextq_u16::<7>(self.0, self.1)))
    }

    #[inline(always)]
    fn cell(cell: Cell<Narrow>) -> Self {
        Self::load(&<Words<Narrow>>::cell(cell).store())
    }

    #[inline(always)]
    fn row_spans(self) -> Self {
        Self(row_spans(self.0), row_spans(self.1))
    }

    #[inline(always)]
    fn len(self) -> u32 {
        let [upper, lower] = halves(self.store().0);
        neon!(vaddlvq_u8(vaddq_u8(vcntq_u8(upper), vcntq_u8(lower)))).into()
    }

    #[inline(always)]
    fn pieces(self, locations: &Locations<Narrow>) -> PieceSet {
        let [upper, lower] = halves(self.store().0);
        let [white, black] = halves(locations.0);
        let set = uint8x16x2_t(upper, lower);
        piece_set(membership(set, white), membership(set, black))
    }

    #[inline(always)]
    fn pieces_at(cell: Cell<Narrow>, locations: &Locations<Narrow>) -> PieceSet {
        let [white, black] = halves(locations.0);
        let wanted = neon!(vdupq_n_u8(cell.index() as u8));
        piece_set(neon!(vceqq_u8(white, wanted)), neon!(vceqq_u8(black, wanted)))
    }
}
