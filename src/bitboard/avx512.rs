//! The operations that AVX-512 does in fewer instructions than AVX2. `x86` has the rest.
//!
//! Only `x86` calls these, and only for the back end that is handed out when `is_available`.

use std::arch::x86_64::*;

use bytemuck::{cast, must_cast};

use super::{DENSE_INPUTS, DENSE_OUTPUTS, DenseWeights, Directions};
use crate::hex::Direction;

/// Evaluates intrinsics that work on registers alone.
macro_rules! avx512 {
    ($intrinsics:expr) => {
        // SAFETY: they touch no memory, and this module's code runs only where they were detected.
        unsafe { $intrinsics }
    };
}

/// Intel's processors from Ice Lake on have all of these, and AMD's from Zen 4 on.
pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vnni")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
#[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vnni,avx512vpopcntdq")]
pub(super) fn enter<R>(work: impl FnOnce() -> R) -> R {
    work()
}

macro_rules! table {
    (|$byte:ident| $value:expr) => {{
        let (mut bytes, mut $byte) = ([0_u8; 64], 0_usize);
        while $byte < 64 {
            bytes[$byte] = $value;
            $byte += 1;
        }
        must_cast(bytes)
    }};
}

#[inline(always)]
pub(super) fn list_bits(word: u64, first: u16, items: &mut [u16; 64]) {
    const POSITIONS: __m512i = table!(|byte| byte as u8);
    let halves: [__m256i; 2] = cast(avx512!(_mm512_maskz_compress_epi8(word, POSITIONS)));
    let widened = |half| -> [u16; 32] {
        cast(avx512!(_mm512_add_epi16(_mm512_cvtepu8_epi16(half), _mm512_set1_epi16(first as i16))))
    };
    items[..32].copy_from_slice(&widened(halves[0]));
    if word.count_ones() > 32 {
        items[32..].copy_from_slice(&widened(halves[1]));
    }
}

/// Processors with AVX-512 deposit bits quickly, which some with AVX2 don't.
#[inline(always)]
pub(super) fn nth_bit(word: u64, skipped: u32) -> usize {
    avx512!(_pdep_u64(1 << (skipped % 64), word)).trailing_zeros() as usize
}

#[inline(always)]
pub(super) fn dense(inputs: &[i16; DENSE_INPUTS], weights: &DenseWeights) -> [i32; DENSE_OUTPUTS] {
    let pairs: [i32; DENSE_INPUTS / 2] = cast(*inputs);
    // Four sums for each output, so that no multiplication waits for the one before.
    let mut sums = [[avx512!(_mm512_setzero_si512()); 2]; 4];
    for (index, (&pair, weights)) in pairs.iter().zip(&weights.0).enumerate() {
        let weights: [__m512i; 2] = cast(*weights);
        for (sum, weights) in sums[index % 4].iter_mut().zip(weights) {
            *sum = avx512!(_mm512_dpwssd_epi32(*sum, weights, _mm512_set1_epi32(pair)));
        }
    }
    let [a, b, c, d] = sums;
    cast(avx512!([
        _mm512_add_epi32(_mm512_add_epi32(a[0], b[0]), _mm512_add_epi32(c[0], d[0])),
        _mm512_add_epi32(_mm512_add_epi32(a[1], b[1]), _mm512_add_epi32(c[1], d[1])),
    ]))
}

#[inline(always)]
pub(super) fn marked(bits: u32, byte: u8) -> __m256i {
    avx512!(_mm256_maskz_set1_epi8(bits, byte as i8))
}

/// A table has at most 256 entries.
#[inline(always)]
pub(super) fn look_up<const N: usize>(lanes: __m256i, table: &[u8; N]) -> __m256i {
    let mut padded = [0; 256];
    padded[..N].copy_from_slice(table);
    let [a, b, c, d]: [__m512i; 4] = cast(padded);
    avx512!({
        let index = _mm512_zextsi256_si512(lanes);
        _mm512_castsi512_si256(match N {
            ..=64 => _mm512_permutexvar_epi8(index, a),
            65..=128 => _mm512_permutex2var_epi8(a, index, b),
            _ => _mm512_mask_blend_epi8(
                _mm512_movepi8_mask(index),
                _mm512_permutex2var_epi8(a, index, b),
                _mm512_permutex2var_epi8(c, index, d),
            ),
        })
    })
}

#[inline(always)]
pub(super) fn north_west(rows: __m256i) -> __m256i {
    avx512!(_mm256_shrdi_epi64::<16>(rows, _mm256_alignr_epi64::<1>(_mm256_setzero_si256(), rows)))
}

#[inline(always)]
pub(super) fn south_east(rows: __m256i) -> __m256i {
    avx512!(_mm256_shldi_epi64::<16>(rows, _mm256_alignr_epi64::<3>(rows, _mm256_setzero_si256())))
}

#[inline(always)]
pub(super) fn len(rows: __m256i) -> u32 {
    avx512!({
        let counts = _mm256_cvtepi64_epi8(_mm256_popcnt_epi64(rows));
        _mm_cvtsi128_si32(_mm_sad_epu8(counts, _mm_setzero_si128())) as u32
    })
}

/// Which of 32 cells are in a set. Each picks its byte of the set, and then its bit of that byte.
#[inline(always)]
pub(super) fn members(rows: __m256i, cells: __m256i) -> u32 {
    const BITS: __m512i = table!(|byte| 1 << (byte % 8));
    avx512!(_mm256_test_epi8_mask(
        _mm256_permutexvar_epi8(_mm256_srli_epi16::<3>(cells), rows),
        _mm256_permutexvar_epi8(cells, _mm512_castsi512_si256(BITS)),
    ))
}

/// For each difference of two cells' indices, the bit of the direction that it is a step in, or 0.
#[inline(always)]
pub(super) fn direction_bits(steps: __m256i) -> __m256i {
    const BITS: __m512i = table!(|byte| match byte as i8 - 16 {
        -16 => Directions::only(Direction::NorthWest).index(),
        -15 => Directions::only(Direction::NorthEast).index(),
        -1 => Directions::only(Direction::West).index(),
        1 => Directions::only(Direction::East).index(),
        15 => Directions::only(Direction::SouthWest).index(),
        16 => Directions::only(Direction::SouthEast).index(),
        _ => 0,
    } as u8);
    let index = avx512!(_mm256_add_epi8(steps, _mm256_set1_epi8(16)));
    look_up(avx512!(_mm256_min_epu8(index, _mm256_set1_epi8(63))), &cast::<_, [u8; 64]>(BITS))
}
