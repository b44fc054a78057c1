//! The transposition table. Threads share it without locks: an entry is stored as its data and its
//! key XOR its data, so a torn one matches no key.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::position::WindowMove;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Lower,
    Upper,
    Exact,
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// Only a hint: it may come from another frame.
    pub best: WindowMove,
    pub score: i32,
    pub depth: i32,
    pub bound: Bound,
}

type Slot = [AtomicU64; 2];

pub struct Table {
    /// The first slot of a bucket keeps the deepest result of this search; the second, the latest.
    buckets: Box<[[Slot; 2]]>,
    generation: u8,
}

impl Table {
    /// The system gives zeroed memory page by page, so an unused table costs nothing.
    pub fn new(mebibytes: usize) -> Result<Self> {
        let length = mebibytes.checked_mul((1 << 20) / size_of::<[Slot; 2]>());
        let buckets = length.and_then(|length| bytemuck::try_zeroed_slice_box(length).ok());
        let refused = || Error::Memory(format!("can't allocate a table of {mebibytes} MiB"));
        Ok(Self { buckets: buckets.ok_or_else(refused)?, generation: 0 })
    }

    /// New pages are quicker than wiping the old, most of which may never have been touched.
    pub fn clear(&mut self) {
        match bytemuck::try_zeroed_slice_box(self.buckets.len()) {
            Ok(buckets) => self.buckets = buckets,
            Err(()) => bytemuck::fill_zeroes(&mut self.buckets),
        }
        self.generation = 0;
    }

    pub fn begin_search(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[Slot; 2] {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        for [check, data] in self.bucket(key) {
            let data = data.load(Relaxed);
            if check.load(Relaxed) ^ data == key && data != 0 {
                return Some(Entry {
                    best: WindowMove(data as u16),
                    score: ((data >> 16) as i16).into(),
                    depth: ((data >> 32) as u8).into(),
                    bound: [Bound::Lower, Bound::Upper, Bound::Exact]
                        [(data >> 40 & 3).min(2) as usize],
                });
            }
        }
        None
    }

    #[inline(always)]
    pub fn put(&self, key: u64, entry: Entry) {
        let [deepest, latest] = self.bucket(key);
        let old = deepest[1].load(Relaxed);
        let is_better = (old >> 48) as u8 != self.generation
            || entry.depth >= i32::from((old >> 32) as u8)
            || deepest[0].load(Relaxed) ^ old == key;
        let data = u64::from(entry.best.0)
            | u64::from(entry.score as u16) << 16
            | u64::from(entry.depth as u8) << 32
            | (entry.bound as u64) << 40
            | u64::from(self.generation) << 48;
        let [check, slot] = if is_better { deepest } else { latest };
        check.store(key ^ data, Relaxed);
        slot.store(data, Relaxed);
    }
}
