//! How threads divide a node's moves, as in ABDADA. Each marks the move that it is searching, and
//! another thread leaves that move for last. By then its result is usually in the table.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::position::WindowMove;

const SLOT_BITS: u32 = 10;

/// A hash table of marks. A collision or a race only changes the order of some moves.
pub struct Busy(Box<[AtomicU64; 1 << SLOT_BITS]>);

impl Busy {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// The mark for a move of the position with this key.
    #[inline(always)]
    pub fn mark(&self, key: u64, candidate: WindowMove) -> Mark<'_> {
        let hash = (key ^ u64::from(candidate.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Mark { slot: &self.0[(hash >> (64 - SLOT_BITS)) as usize], hash }
    }
}

#[derive(Clone, Copy)]
pub struct Mark<'a> {
    slot: &'a AtomicU64,
    hash: u64,
}

impl Mark<'_> {
    #[inline(always)]
    pub fn is_set(self) -> bool {
        self.slot.load(Relaxed) == self.hash
    }

    #[inline(always)]
    pub fn set(self, is_busy: bool) {
        self.slot.store(if is_busy { self.hash } else { 0 }, Relaxed);
    }
}
