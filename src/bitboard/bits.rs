//! Finds the set bits of a word without branching. A loop over them would end at a different point
//! each time, which the processor would mispredict.

use std::hint::select_unpredictable;

/// For each byte, the positions of its set bits.
pub(super) static BIT_POSITIONS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 1_usize;
    while byte < table.len() {
        let (mut rest, mut slot) = (byte, 0);
        while rest != 0 {
            table[byte][slot] = rest.trailing_zeros() as u16;
            (rest, slot) = (rest & (rest - 1), slot + 1);
        }
        byte += 1;
    }
    table
};

#[inline(always)]
fn count_below(word: u64, bit: usize) -> u32 {
    (word & ((1 << bit) - 1)).count_ones()
}

/// See `Backend::list_bits`.
#[inline]
pub(super) fn list_bits(word: u64, first: u16, items: &mut [u16; 64]) {
    for byte in 0..8 {
        let bits = &BIT_POSITIONS[usize::from((word >> (8 * byte)) as u8)];
        let room = &mut items[count_below(word, 8 * byte) as usize..][..8];
        for (item, bit) in room.iter_mut().zip(bits) {
            *item = first + 8 * byte as u16 + bit;
        }
    }
}

/// The set bit that has `skipped` others below it.
#[inline(always)]
pub(super) fn nth_bit(word: u64, skipped: u32) -> usize {
    let mut bit = 0;
    for half in [32, 16, 8] {
        bit += select_unpredictable(count_below(word, bit + half) <= skipped, half, 0);
    }
    let rest = (skipped - count_below(word, bit)) as usize;
    bit + usize::from(BIT_POSITIONS[usize::from((word >> bit) as u8)][rest % 8])
}
