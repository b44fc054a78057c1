//! The narrow window in one 256-bit register: a row in each 16-bit lane.
//!
//! This is two back ends. With `AVX512` some operations go to `avx512`, and the compiler has its
//! instructions for all the others too.
//!
//! The types here can't be named outside this layer. Code gets them only as type arguments from
//! `BackendKind::run`, after the processor has been checked, so any code that uses one may assume
//! the instructions that `is_available` tests.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor};

use super::bits::{self, BIT_POSITIONS};
use super::{
    Backend, Bitboard, Cell, DENSE_INPUTS, DENSE_OUTPUTS, DOT_LANES, DenseWeights, Directions,
    Lanes, Locations, Narrow, Rings, avx512,
};
use crate::hex::Direction;
use crate::piece::{Piece, PieceSet};

/// Evaluates AVX2 intrinsics that work on registers alone.
macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: they touch no memory, and this module's code runs only where AVX2 was detected.
        unsafe { $intrinsics }
    };
}

#[derive(Clone, Copy)]
pub(super) struct X86<const AVX512: bool>;

impl<const AVX512: bool> X86<AVX512> {
    pub(super) fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
            && (!AVX512 || avx512::is_available())
    }
}

impl<const AVX512: bool> Backend for X86<AVX512> {
    type Narrow = Rows<AVX512>;
    const LISTS_BITS_AT_ONCE: bool = AVX512;

    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: each back end is handed out only on a processor that has its features.
        unsafe { if AVX512 { avx512::enter(work) } else { avx2(work) } }
    }

    /// The read is volatile, or else the compiler broadcasts each byte's first number anew.
    #[inline(always)]
    fn list_bits(word: u64, first: u16, items: &mut [u16; 64]) {
        if AVX512 {
            return avx512::list_bits(word, first, items);
        }
        static STEP: __m128i = bytemuck::must_cast([8_u16; 8]);
        // SAFETY: a reference is valid and aligned for a read.
        let step = unsafe { std::ptr::read_volatile(&STEP) };
        let (mut firsts, mut len) = (avx2!(_mm_set1_epi16(first as i16)), 0);
        for byte in word.to_le_bytes() {
            let bits = bytemuck::cast(BIT_POSITIONS[usize::from(byte)]);
            let block: [u16; 8] = bytemuck::cast(avx2!(_mm_add_epi16(firsts, bits)));
            items[len..][..8].copy_from_slice(&block);
            (firsts, len) = (avx2!(_mm_add_epi16(firsts, step)), len + byte.count_ones() as usize);
        }
    }

    #[inline(always)]
    fn nth_bit(word: u64, skipped: u32) -> usize {
        if AVX512 { avx512::nth_bit(word, skipped) } else { bits::nth_bit(word, skipped) }
    }

    #[inline(always)]
    fn clipped(sums: &[i16; DENSE_INPUTS], most: i16) -> [i16; DENSE_INPUTS] {
        let mut halves: [__m256i; 2] = bytemuck::cast(*sums);
        for half in &mut halves {
            *half =
                avx2!(_mm256_min_epi16(_mm256_max_epi16(*half, splat(0)), _mm256_set1_epi16(most)));
        }
        // Otherwise the compiler picks each pair out of a register, where a load would broadcast it.
        std::hint::black_box(bytemuck::cast(halves))
    }

    #[inline(always)]
    fn dense(inputs: &[i16; DENSE_INPUTS], weights: &DenseWeights) -> [i32; DENSE_OUTPUTS] {
        if AVX512 {
            return avx512::dense(inputs, weights);
        }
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

    #[inline(always)]
    fn dot(first: &[i16; DOT_LANES], second: &[i16; DOT_LANES]) -> i32 {
        let (first, second) = (bytemuck::cast(*first), bytemuck::cast(*second));
        avx2!({
            let eight = _mm256_madd_epi16(first, second);
            let four =
                _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        })
    }

    #[inline(always)]
    fn prefetch<T>(value: &T) {
        // SAFETY: a prefetch can't fault, and changes nothing that a program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rows<const AVX512: bool>(__m256i);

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
        let mut $entry: usize = 0;
        while $entry < $length {
            let mut bytes = [0; 32];
            let mut $byte: usize = 0;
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
/// The cells of each column, and of each diagonal on which column and row have one sum.
static COLUMNS: [__m256i; 16] = table!(16, |column, byte| row_byte(column, byte));
static DIAGONALS: [__m256i; 32] =
    table!(32, |sum, byte| row_byte(sum.wrapping_sub(byte / 2), byte));
/// Bit `low` of byte `high` says whether the ring with those two nibbles has several runs.
const SEVERAL_RUNS: __m256i = table!(1, |entry, high| {
    let (mut bits, mut low) = (0, 0);
    while low < 8 {
        bits |=
            ((Directions::from_bits((high % 8 * 16) as u8 + low).count_runs() > 1) as u8) << low;
        low += 1;
    }
    bits
})[0];
const BIT_OF_INDEX: __m256i = table!(1, |entry, byte| 1 << (byte % 8))[0];

/// One byte of a row that holds only this column.
const fn row_byte(column: usize, byte: usize) -> u8 {
    if column / 8 == byte % 2 { 1 << (column % 8) } else { 0 }
}

#[inline(always)]
fn splat(byte: usize) -> __m256i {
    avx2!(_mm256_set1_epi8(byte as i8))
}

/// `values` with one piece's byte replaced. A vector load soon after a one-byte store would stall.
#[inline(always)]
fn blended(values: [u8; 32], piece: Piece, new: usize) -> [u8; 32] {
    bytes(avx2!(_mm256_blendv_epi8(vector(values), splat(new), PIECE_BYTES[piece.index()])))
}

/// For each byte of `steps`, its direction's bit if it is one of three given steps, and else zero.
/// The steps lie within 16 of the first.
#[inline(always)]
fn direction_bits(steps: __m256i, known: [(i8, Direction); 3]) -> __m256i {
    let (mut table, first) = ([0; 32], known[0].0);
    for (step, direction) in known {
        let (place, bit) = ((step - first) as usize, Directions::only(direction).index() as u8);
        (table[place], table[place + 16]) = (bit, bit);
    }
    // A shuffle gives zero for an index of 128 or more.
    avx2!({
        let index = _mm256_adds_epu8(_mm256_sub_epi8(steps, splat(first as usize)), splat(0x70));
        _mm256_shuffle_epi8(vector(table), index)
    })
}

/// How far it is from bit `place` to the nearest set bit below it, and above it.
#[inline(always)]
fn distances(bits: u32, place: usize) -> (usize, usize) {
    ((bits << (31 - place)).leading_zeros() as usize, (bits >> place).trailing_zeros() as usize)
}

impl<const AVX512: bool> Rows<AVX512> {
    /// The same in rows, to the nearest cells of a line that aren't in the set.
    #[inline(always)]
    fn rows_to_gaps(self, line: __m256i, row: usize) -> (usize, usize) {
        let members = avx2!(_mm256_and_si256(self.0, line));
        let gaps = avx2!(_mm256_movemask_epi8(_mm256_cmpeq_epi16(members, splat(0))));
        let (up, down) = distances(gaps as u32, 2 * row);
        (up.div_ceil(2), down / 2)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bytes<const AVX512: bool>(__m256i);

macro_rules! lane_wise {
    ($($method:ident $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(avx2!($intrinsic(self.0, other.0)))
        }
    )*};
}

impl<const AVX512: bool> Lanes for Bytes<AVX512> {
    lane_wise! {
        plus _mm256_add_epi8,
        minus _mm256_sub_epi8,
        min _mm256_min_epu8,
        max _mm256_max_epu8,
    }

    #[inline(always)]
    fn load(bytes: &[u8; 32]) -> Self {
        Self(vector(*bytes))
    }

    #[inline(always)]
    fn store(self) -> [u8; 32] {
        bytes(self.0)
    }

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        Self(splat(byte.into()))
    }

    #[inline(always)]
    fn marked(bits: u32, byte: u8) -> Self {
        if AVX512 {
            return Self(avx512::marked(bits, byte));
        }
        const BYTE_OF_INDEX: __m256i = table!(1, |entry, byte| (byte / 8) as u8)[0];
        Self(avx2!({
            let bits = _mm256_shuffle_epi8(_mm256_set1_epi32(bits as i32), BYTE_OF_INDEX);
            let is_set = _mm256_cmpeq_epi8(_mm256_and_si256(bits, BIT_OF_INDEX), BIT_OF_INDEX);
            _mm256_and_si256(is_set, splat(byte.into()))
        }))
    }

    /// Each round zips the first four vectors with the last four, within each half of a register.
    #[inline(always)]
    fn interleaved(mut columns: [Self; 8]) -> [[u8; 8]; 32] {
        for _ in 0..3 {
            let before = columns;
            for index in 0..4 {
                let (first, second) = (before[index].0, before[index + 4].0);
                columns[2 * index] = Self(avx2!(_mm256_unpacklo_epi8(first, second)));
                columns[2 * index + 1] = Self(avx2!(_mm256_unpackhi_epi8(first, second)));
            }
        }
        let mut halves = [avx2!(_mm_setzero_si128()); 16];
        for (index, Self(pairs)) in columns.into_iter().enumerate() {
            halves[index] = avx2!(_mm256_castsi256_si128(pairs));
            halves[index + 8] = avx2!(_mm256_extracti128_si256::<1>(pairs));
        }
        bytemuck::cast(halves)
    }

    /// A shuffle reads 16 entries, and gives zero for an index of 128 or more.
    #[inline(always)]
    fn look_up<const N: usize>(self, table: &[u8; N]) -> Self {
        if AVX512 && N > 16 {
            return Self(avx512::look_up(self.0, table));
        }
        let mut found = splat(0);
        for (number, &part) in table.as_chunks::<16>().0.iter().enumerate() {
            found = avx2!({
                let index = _mm256_sub_epi8(self.0, splat(16 * number));
                let index = if N > 16 { _mm256_adds_epu8(index, splat(0x70)) } else { index };
                let part = _mm256_broadcastsi128_si256(bytemuck::cast(part));
                _mm256_or_si256(found, _mm256_shuffle_epi8(part, index))
            });
        }
        Self(found)
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $intrinsic:ident) => {
        impl<const AVX512: bool> $name for Rows<AVX512> {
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

impl<const AVX512: bool> Bitboard for Rows<AVX512> {
    type Window = Narrow;
    type Backend = X86<AVX512>;
    type Lanes = Bytes<AVX512>;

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
        if AVX512 {
            return Self(avx512::north_west(self.0));
        }
        let upper_half = avx2!(_mm256_permute2x128_si256::<0x81>(self.0, self.0));
        Self(avx2!(_mm256_alignr_epi8::<2>(upper_half, self.0)))
    }

    #[inline(always)]
    fn south_east(self) -> Self {
        if AVX512 {
            return Self(avx512::south_east(self.0));
        }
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

    /// Four scalar counts from memory take half the instructions of a count by shuffles. The reads
    /// are volatile, or else the compiler turns them back into those shuffles.
    #[inline(always)]
    fn len(self) -> u32 {
        if AVX512 {
            return avx512::len(self.0);
        }
        let words: [u64; 4] = bytemuck::cast(self.0);
        let mut count = 0;
        for word in &words {
            // SAFETY: a reference is valid and aligned for a read.
            count += unsafe { std::ptr::read_volatile(word) }.count_ones();
        }
        count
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
        if AVX512 {
            return PieceSet(avx512::members(self.0, cells));
        }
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
    fn axes(locations: &Locations<Narrow>) -> [Self::Lanes; 2] {
        let cells = vector(locations.0);
        avx2!([
            Bytes(_mm256_and_si256(cells, splat(15))),
            Bytes(_mm256_and_si256(_mm256_srli_epi16::<4>(cells), splat(15))),
        ])
    }

    #[inline(always)]
    fn gather(grid: &[u8], cells: &Locations<Narrow>) -> Self::Lanes {
        Bytes(vector(cells.0)).look_up::<256>(grid.first_chunk().expect("it has every cell"))
    }

    #[inline(always)]
    fn pieces_at(cell: Cell<Narrow>, locations: &Locations<Narrow>) -> PieceSet {
        let matches = avx2!(_mm256_cmpeq_epi8(vector(locations.0), splat(cell.index())));
        PieceSet(avx2!(_mm256_movemask_epi8(matches)) as u32)
    }

    /// Neighbours' indices differ by 1, 15 or 16: the only numbers that the table maps to themselves.
    #[inline(always)]
    fn pieces_beside(cell: Cell<Narrow>, locations: &Locations<Narrow>) -> PieceSet {
        const STEPS: __m256i = table!(1, |entry, byte| match byte % 16 {
            0 => 16,
            15 => 15,
            _ => 1,
        })[0];
        PieceSet(avx2!({
            let steps = _mm256_abs_epi8(_mm256_sub_epi8(vector(locations.0), splat(cell.index())));
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(STEPS, steps), steps)) as u32
        }))
    }

    /// All six ends at once, because a loop along a line ends where the processor can't predict.
    #[inline(always)]
    fn line_ends(self, from: Cell<Narrow>, _: Directions) -> Self {
        let (index, column, row) = (from.index(), from.index() % 16, from.index() / 16);
        let own_row = u16::from_le_bytes(self.store().0.as_chunks().0[row]);
        let (west, east) = distances(!u32::from(own_row), column);
        let (north_west, south_east) = self.rows_to_gaps(COLUMNS[column], row);
        let (north_east, south_west) = self.rows_to_gaps(DIAGONALS[column + row], row);
        let mut ends = Self::empty();
        for (back, on) in
            [(west, east), (16 * north_west, 16 * south_east), (15 * north_east, 15 * south_west)]
        {
            ends = ends
                | Self::cell(Cell::from_index(index - back))
                | Self::cell(Cell::from_index(index + on));
        }
        ends.without(Self::toward(from, Directions::ALL))
    }

    #[inline(always)]
    fn toggled(rings: &Rings, locations: &Locations<Narrow>, cell: Cell<Narrow>) -> Rings {
        use Direction::*;
        let steps = avx2!(_mm256_sub_epi8(splat(cell.index()), vector(locations.0)));
        let bits = if AVX512 {
            avx512::direction_bits(steps)
        } else {
            let earlier = direction_bits(steps, [(-16, NorthWest), (-15, NorthEast), (-1, West)]);
            let later = direction_bits(steps, [(1, East), (15, SouthWest), (16, SouthEast)]);
            avx2!(_mm256_or_si256(earlier, later))
        };
        Rings(bytes(avx2!(_mm256_xor_si256(vector(rings.0), bits))))
    }

    #[inline(always)]
    fn with_ring(rings: &Rings, piece: Piece, ring: Directions) -> Rings {
        Rings(blended(rings.0, piece, ring.index()))
    }

    #[inline(always)]
    fn with_several_runs(rings: &Rings) -> PieceSet {
        let rings = vector(rings.0);
        PieceSet(avx2!({
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(rings), splat(7));
            let bit = _mm256_shuffle_epi8(BIT_OF_INDEX, rings);
            let found = _mm256_and_si256(_mm256_shuffle_epi8(SEVERAL_RUNS, high), bit);
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(found, bit)) as u32
        }))
    }

    #[inline(always)]
    fn relocated(
        locations: &Locations<Narrow>,
        piece: Piece,
        cell: Cell<Narrow>,
    ) -> Locations<Narrow> {
        Locations(blended(locations.0, piece, cell.index()))
    }
}
