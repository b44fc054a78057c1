//! Monte Carlo tree search over many games at once, with evaluations made in batches.

mod cache;
mod engine_guide;
mod forest;
mod gumbel;
mod root;
mod search;
mod trail;
mod tree;

pub use forest::{Extent, Forest};
pub use root::Verdict;
pub use search::Reuse;
pub use trail::{Ending, Plan, Trail};

use crate::clock::Instant;

pub const MAX_SIMULATIONS: u32 = 10_000_000;

#[derive(Clone, Copy)]
pub struct Settings {
    /// For each game and search, on top of those of a tree that is reused.
    pub simulations: u32,
    /// Whether to go on past `simulations`, until the deadline.
    pub is_open_ended: bool,
    pub deadline: Option<Instant>,
    /// The most leaves that one game adds to a batch.
    pub leaves: usize,
    pub c_puct: f64,
    /// A move that hasn't been tried is valued so much below its position.
    pub fpu_reduction: f64,
    /// The share of Dirichlet noise in the root's priors.
    pub noise: f64,
    pub noise_alpha: f64,
    pub temperature: f64,
    /// How many moves Gumbel root selection considers; `None` for PUCT.
    pub gumbel: Option<usize>,
    pub reuses_trees: bool,
}

impl Settings {
    /// How many moves Gumbel selection considers by default. With few simulations, it is better to
    /// look deeper at few moves.
    pub fn considered_for(simulations: usize) -> usize {
        (simulations / 8).clamp(4, 16)
    }
}
