//! The transposition table. Threads share it without locks: an entry is stored as its data and its
//! key XOR its data, so a torn one matches no key.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::repetition::Repeated;
use crate::bitboard::Window;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::piece::Bug;
use crate::position::{Position, WindowMove};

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

const GENERATION_SHIFT: u32 = 42;
const LAST_GENERATION: u64 = u64::MAX >> GENERATION_SHIFT;

/// Mixed into every key of one search. It stands for what a score depends on, and a key leaves out:
/// the game's rules, and the positions that would now draw it.
pub fn salt(game: &Game, repeated: &Repeated) -> u64 {
    let options = game.options();
    let rules = u64::from(game.position().game_type().pieces().0) << 2
        | u64::from(options.tournament) << 1
        | u64::from(options.repetition);
    rules.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ repeated.digest()
}

/// A position's key for a table. While a Queen is in hand, the legal moves depend on the ply too.
#[inline(always)]
pub fn exact_key<W: Window>(position: &Position<W>, key: u64) -> u64 {
    let ply = if position.in_hand().has(Bug::Queen) { position.ply().min(8) } else { 0 };
    key ^ u64::from(ply).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

pub struct Table {
    /// The first slot of a bucket keeps the deepest result of this search; the second, the latest.
    buckets: Box<[[Slot; 2]]>,
    /// Counts the searches. Each entry holds that of the search that wrote it.
    generation: u64,
    /// Entries of earlier generations count as empty.
    first_generation: u64,
}

impl Table {
    /// The system gives zeroed memory page by page, so an unused table costs nothing.
    pub fn new(mebibytes: usize) -> Result<Self> {
        let length = mebibytes.checked_mul((1 << 20) / size_of::<[Slot; 2]>());
        let buckets = length.and_then(|length| bytemuck::try_zeroed_slice_box(length).ok());
        let refused = || Error::Memory(format!("can't allocate a table of {mebibytes} MiB"));
        Ok(Self { buckets: buckets.ok_or_else(refused)?, generation: 0, first_generation: 1 })
    }

    pub fn mebibytes(&self) -> usize {
        size_of_val(&*self.buckets) >> 20
    }

    /// Takes no time, as it writes to no entry.
    pub fn clear(&mut self) {
        self.first_generation = self.generation + 1;
    }

    pub fn begin_search(&mut self) {
        if self.generation == LAST_GENERATION {
            bytemuck::fill_zeroes(&mut self.buckets);
            (self.generation, self.first_generation) = (0, 1);
        }
        self.generation += 1;
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[Slot; 2] {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        for [check, data] in self.bucket(key) {
            let data = data.load(Relaxed);
            if check.load(Relaxed) ^ data == key
                && data >> GENERATION_SHIFT >= self.first_generation
            {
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
        let is_better = old >> GENERATION_SHIFT != self.generation
            || entry.depth >= i32::from((old >> 32) as u8)
            || deepest[0].load(Relaxed) ^ old == key;
        let data = u64::from(entry.best.0)
            | u64::from(entry.score as u16) << 16
            | u64::from(entry.depth as u8) << 32
            | (entry.bound as u64) << 40
            | self.generation << GENERATION_SHIFT;
        let [check, slot] = if is_better { deepest } else { latest };
        check.store(key ^ data, Relaxed);
        slot.store(data, Relaxed);
    }
}

#[test]
fn a_cleared_entry_stays_gone_when_the_generations_start_again() {
    let entry = Entry { best: WindowMove::PASS, score: 7, depth: 1, bound: Bound::Exact };
    let mut table = Table::new(1).unwrap();
    table.begin_search();
    table.put(42, entry);
    table.begin_search();
    assert_eq!(table.get(42).map(|found| found.score), Some(7));
    table.clear();
    assert!(table.get(42).is_none());
    table.generation = LAST_GENERATION;
    table.begin_search();
    assert!(table.get(42).is_none());
}
