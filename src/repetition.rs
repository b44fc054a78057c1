//! Counting how often positions come up, by their repetition keys.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Keys are already mixed, so they are their own hashes.
#[derive(Default)]
pub struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }
}

/// How often each position key has come up.
pub type Occurrences = HashMap<u64, u32, BuildHasherDefault<KeyHasher>>;

/// The keys of a game that only goes forward. Few ever repeat, so for a game of the usual length a
/// list behind a filter is quicker and smaller than a map.
#[derive(Clone, Default)]
pub struct KeyLog {
    recent: Vec<u64>,
    /// A Bloom filter of the recent keys, with three bits of one word for each.
    filter: [u64; 32],
    older: Occurrences,
}

impl KeyLog {
    const MOST_RECENT: usize = 256;

    pub fn clear(&mut self) {
        self.recent.clear();
        self.filter.fill(0);
        self.older.clear();
    }

    /// Makes room for so many more keys, so that adding them allocates nothing.
    #[inline]
    pub fn reserve(&mut self, keys: usize) -> crate::error::Result<()> {
        if self.recent.len() + keys >= Self::MOST_RECENT {
            self.older.try_reserve(Self::MOST_RECENT).map_err(crate::memory::refused)?;
        }
        crate::memory::reserve(&mut self.recent, keys)
    }

    /// Adds a key, and returns how often it has come up before.
    #[inline(always)]
    pub fn add(&mut self, key: u64) -> u32 {
        let mut earlier = self.older.get(&key).copied().unwrap_or(0);
        let word = (key >> 18) as usize % self.filter.len();
        let bits = 1 << (key % 64) | 1 << ((key >> 6) % 64) | 1 << ((key >> 12) % 64);
        if self.filter[word] & bits == bits {
            earlier += self.recent.iter().filter(|&&other| other == key).count() as u32;
        }
        self.filter[word] |= bits;
        self.recent.push(key);
        if self.recent.len() == Self::MOST_RECENT {
            self.retire_recent();
        }
        earlier
    }

    #[cold]
    fn retire_recent(&mut self) {
        for key in self.recent.drain(..) {
            *self.older.entry(key).or_default() += 1;
        }
        self.filter.fill(0);
    }
}

#[test]
fn a_log_counts_as_a_map_does() {
    use rand::{Rng, SeedableRng};
    let random = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    let (keys, mut log): ([u64; 500], _) = (random.random(), KeyLog::default());
    for _ in 0..2 {
        let mut counts = [0; 500];
        for _ in 0..2000 {
            let index = random.random_range(0..keys.len());
            assert_eq!(log.add(keys[index]), counts[index]);
            counts[index] += 1;
        }
        log.clear();
    }
}
