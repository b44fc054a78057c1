//! Prints the seconds that one cycle takes, for machines that hide their cycle counters.

use std::hint::black_box;
use std::time::Instant;

/// A 64-bit multiplication's result is ready so late, on Intel's Core and AMD's Zen.
const LATENCY: u32 = 3;
const STEPS: u32 = 100_000_000;

fn main() {
    let (mut number, start) = (black_box(3_u64), Instant::now());
    for _ in 0..STEPS {
        number = number.wrapping_mul(number);
    }
    black_box(number);
    println!("{}", start.elapsed().as_secs_f64() / f64::from(LATENCY * STEPS));
}
