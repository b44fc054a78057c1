//! What the trainer in Python needs from the core: labelled games, and their features.

mod games;
mod samples;

pub use games::{Labeller, SelfPlay, write_games};
pub use samples::{Choices, Rows, Samples};
