//! A random generator that can be saved. The library's own doesn't show its state.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// A seed, and how many numbers have been drawn since.
pub type SavedStream = (u64, u16);

#[derive(Clone)]
pub struct Stream {
    generator: Xoshiro256PlusPlus,
    seed: u64,
    draws: u16,
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self { generator: Xoshiro256PlusPlus::seed_from_u64(seed), seed, draws: 0 }
    }

    pub fn save(&self) -> SavedStream {
        (self.seed, self.draws)
    }

    pub fn restored((seed, draws): SavedStream) -> Self {
        let mut stream = Self::new(seed);
        (0..draws).for_each(|_| _ = stream.draw());
        stream
    }

    pub fn draw(&mut self) -> u64 {
        // Reseeding bounds the draws that `restored` has to repeat.
        if self.draws == u16::MAX {
            *self = Self::new(self.generator.next_u64());
        }
        self.draws += 1;
        self.generator.next_u64()
    }
}

#[test]
fn a_restored_stream_goes_on_as_the_saved_one_does() {
    let mut stream = Stream::new(7);
    for draws in [0, 65_533, 0, 0, 0, 100] {
        (0..draws).for_each(|_| _ = stream.draw());
        assert_eq!(Stream::restored(stream.save()).draw(), stream.draw());
    }
}
