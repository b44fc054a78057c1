//! The transposition table, and the cache of evaluations. Threads share both without locks. An entry
//! of the table is stored as its data and its key XOR its data, so a torn one matches no key.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::repetition::Repeated;
use crate::bitboard::{Backend, Window};
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::memory::Pages;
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

impl Entry {
    /// Whether the true score is surely on the same side of `threshold` as this one.
    #[inline(always)]
    pub fn decides(self, threshold: i32) -> bool {
        self.bound != if self.score >= threshold { Bound::Upper } else { Bound::Lower }
    }
}

/// What the network says of a position in which the mover can't win at once.
#[derive(Clone, Copy)]
pub struct Glance {
    pub evaluation: i32,
    /// The other side seems to win at once, if the mover does nothing.
    pub is_threatened: bool,
}

const GLANCE_BITS: u32 = 17;
/// More would mostly miss the processor's cache.
const MOST_GLANCES: usize = 1 << 18;

const NODES_FOR_A_HUGE_MEBIBYTE: u64 = 256;

/// A short search in an empty table keeps to its first buckets, eight for each node within these
/// bounds. Spread over the whole table, each entry would cost a page fault or a cache miss.
const SHORT_SEARCH_BUCKETS: RangeInclusive<u64> = 1 << 14..=1 << 16;

type Slot = [AtomicU64; 2];

const DEPTH_MASK: u64 = (1 << 11) - 1;
const GENERATION_SHIFT: u32 = 45;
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
    /// The buckets, and then the glances.
    ///
    /// The first slot of a bucket keeps the deepest result of this search; the second, the latest.
    /// A glance lies under the high bits of its key. No result depends on the glances.
    memory: Pages<AtomicU64>,
    buckets: usize,
    /// All of them, except in a short search that began with an empty table.
    used_buckets: usize,
    /// How many glances are in use: a power of two. A short search is quicker with few.
    used_glances: usize,
    /// Counts the searches. Each entry holds that of the search that wrote it.
    generation: u64,
    /// Entries of earlier generations count as empty.
    first_generation: u64,
}

impl Table {
    pub fn new(mebibytes: usize) -> Result<Self> {
        let refused = || Error::Memory(format!("can't allocate a table of {mebibytes} MiB"));
        let bytes = mebibytes.checked_mul(1 << 20).ok_or_else(refused)?;
        let glances = MOST_GLANCES.min(1 << (bytes / 4 / size_of::<AtomicU64>()).max(1).ilog2());
        let buckets = (bytes - glances * size_of::<AtomicU64>()) / size_of::<[Slot; 2]>();
        Ok(Self {
            memory: Pages::zeroed(bytes / size_of::<AtomicU64>()).map_err(|_| refused())?,
            buckets,
            used_buckets: buckets,
            used_glances: glances,
            generation: 0,
            first_generation: 1,
        })
    }

    pub fn mebibytes(&self) -> usize {
        size_of_val(&*self.memory) >> 20
    }

    /// Takes no time, as it writes to no entry.
    pub fn clear(&mut self) {
        self.first_generation = self.generation + 1;
    }

    pub fn begin_search(&mut self, most_nodes: u64) {
        let wanted = most_nodes.saturating_mul(8).clamp(1 << 9, MOST_GLANCES as u64) as usize;
        self.used_glances = wanted.next_power_of_two().min(self.glances().len());
        // A short search would spend more on zeroing huge pages than they save.
        if most_nodes >= NODES_FOR_A_HUGE_MEBIBYTE * self.mebibytes() as u64 {
            self.memory.prefer_huge_pages();
        }
        if self.generation == LAST_GENERATION {
            bytemuck::fill_zeroes(&mut self.memory);
            (self.generation, self.first_generation) = (0, 1);
        }
        let wanted = most_nodes.saturating_mul(8).max(*SHORT_SEARCH_BUCKETS.start());
        if self.first_generation <= self.generation {
            self.spread();
        } else if SHORT_SEARCH_BUCKETS.contains(&wanted) {
            self.used_buckets = self.buckets.min(wanted as usize);
        } else {
            self.used_buckets = self.buckets;
        }
        self.generation += 1;
    }

    /// Moves a short search's entries to their places in the whole table.
    fn spread(&mut self) {
        let used = std::mem::replace(&mut self.used_buckets, self.buckets);
        if used == self.buckets {
            return;
        }
        // No entry moves to an earlier bucket, so going backwards moves each once.
        for (index, [check, data]) in self.memory.as_chunks().0[..2 * used].iter().enumerate().rev()
        {
            if data.load(Relaxed) >> GENERATION_SHIFT >= self.first_generation {
                let (check, data) = (check.swap(0, Relaxed), data.swap(0, Relaxed));
                let [new_check, new_data] = &self.bucket(check ^ data)[index % 2];
                new_check.store(check, Relaxed);
                new_data.store(data, Relaxed);
            }
        }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[Slot; 2] {
        &self.memory.as_chunks().0.as_chunks().0
            [((u128::from(key) * self.used_buckets as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch<K: Backend>(&self, key: u64) {
        K::prefetch(self.bucket(key));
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
                    depth: (data >> 32 & DEPTH_MASK) as i32,
                    bound: [Bound::Lower, Bound::Upper, Bound::Exact]
                        [(data >> 43 & 3).min(2) as usize],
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
            || entry.depth >= (old >> 32 & DEPTH_MASK) as i32
            || deepest[0].load(Relaxed) ^ old == key;
        let data = u64::from(entry.best.0)
            | u64::from(entry.score as u16) << 16
            | (entry.depth as u64).min(DEPTH_MASK) << 32
            | (entry.bound as u64) << 43
            | self.generation << GENERATION_SHIFT;
        let [check, slot] = if is_better { deepest } else { latest };
        check.store(key ^ data, Relaxed);
        slot.store(data, Relaxed);
    }

    /// Mixed into the keys of the glances, which are never cleared. A user's evaluation may change,
    /// so its glances last for one search. They keep their slots, so that searches can be repeated.
    pub fn evaluation_salt(&self, network: &Network, is_users: bool) -> u64 {
        match is_users {
            true => self.generation.wrapping_mul(0x94D0_49BB_1331_11EB) << MOST_GLANCES.ilog2(),
            false => network.id.wrapping_mul(0xBF58_476D_1CE4_E5B9),
        }
    }

    #[inline(always)]
    fn glances(&self) -> &[AtomicU64] {
        &self.memory[self.buckets * size_of::<[Slot; 2]>() / size_of::<AtomicU64>()..]
    }

    #[inline(always)]
    fn glance_slot(&self, key: u64) -> &AtomicU64 {
        &self.glances()[key as usize & (self.used_glances - 1)]
    }

    #[inline(always)]
    pub fn prefetch_glance<K: Backend>(&self, key: u64) {
        K::prefetch(self.glance_slot(key));
    }

    #[inline(always)]
    pub fn glance(&self, key: u64) -> Option<Glance> {
        let data = self.glance_slot(key).load(Relaxed);
        ((data ^ key) >> GLANCE_BITS == 0).then_some(Glance {
            evaluation: (data as i16).into(),
            is_threatened: data >> 16 & 1 != 0,
        })
    }

    #[inline(always)]
    pub fn put_glance(&self, key: u64, glance: Glance) {
        let data = key >> GLANCE_BITS << GLANCE_BITS
            | u64::from(glance.is_threatened) << 16
            | u64::from(glance.evaluation as u16);
        self.glance_slot(key).store(data, Relaxed);
    }
}

#[test]
fn a_cleared_entry_stays_gone_when_the_generations_start_again() {
    let entry = Entry { best: WindowMove::PASS, score: 7, depth: 1, bound: Bound::Exact };
    let mut table = Table::new(1).unwrap();
    table.begin_search(1);
    table.put(42, entry);
    table.begin_search(1);
    assert_eq!(table.get(42).map(|found| found.score), Some(7));
    table.clear();
    assert!(table.get(42).is_none());
    table.generation = LAST_GENERATION;
    table.begin_search(1);
    assert!(table.get(42).is_none());
}

#[test]
fn a_short_search_keeps_to_few_buckets_and_the_next_finds_its_entries() {
    let entry = |score| Entry { best: WindowMove::PASS, score, depth: 1, bound: Bound::Exact };
    let key = |number: i32| (number as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut table = Table::new(32).unwrap();
    for _ in 0..2 {
        table.begin_search(300);
        assert_eq!(table.used_buckets, 1 << 14);
        assert!((1..300).all(|number| table.get(key(number)).is_none()));
        (1..300).for_each(|number| table.put(key(number), entry(number)));
        table.begin_search(300);
        assert_eq!(table.used_buckets, table.buckets);
        assert!((1..300).all(|n| table.get(key(n)).is_some_and(|found| found.score == n)));
        table.clear();
    }
}
