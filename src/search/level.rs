//! Playing below full strength. A weak level thinks less, and overlooks some moves: its own and
//! the opponent's, winning ones included. Among the moves that it sees, it plays the best.

use super::limits::Limits;
use crate::error::{Error, Result};
use crate::position::WindowMove;

/// For levels 1, 1.5, ... 5: the nodes for a move, and the share of moves that are seen.
/// They are spaced evenly by Elo, as `benches/levels.py` measures it.
const LADDER: [(f64, f64); 9] = [
    (10.0, 0.06),
    (32.0, 0.155),
    (76.0, 0.31),
    (170.0, 0.55),
    (430.0, 0.85),
    (1_100.0, 1.0),
    (4_100.0, 1.0),
    (26_000.0, 1.0),
    (200_000.0, 1.0),
];

#[derive(Clone, Copy, Debug)]
pub struct Level {
    nodes: u64,
    is_full: bool,
    /// A move is overlooked when its hash is below this.
    blindness: u32,
    seed: u64,
}

impl Level {
    pub const MOST: f64 = 5.0;
    pub const FULL: Self =
        Self { nodes: LADDER[LADDER.len() - 1].0 as u64, is_full: true, blindness: 0, seed: 0 };

    pub fn new(level: f64) -> Result<Self> {
        if !(1.0..=Self::MOST).contains(&level) {
            return Err(Error::Invalid(format!("level must be from 1 to 5, not {level}")));
        }
        let place = (level - 1.0) / 4.0 * (LADDER.len() - 1) as f64;
        let rung = (place as usize).min(LADDER.len() - 2);
        // Strength grows with the logarithm of both numbers.
        let between = |low: f64, high: f64| low * (high / low).powf(place - rung as f64);
        let (below, above) = (LADDER[rung], LADDER[rung + 1]);
        Ok(Self {
            nodes: between(below.0, above.0).round() as u64,
            is_full: level == Self::MOST,
            blindness: ((1.0 - between(below.1, above.1)) * f64::from(u32::MAX)) as u32,
            seed: 0,
        })
    }

    /// The seed decides which moves are overlooked.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: seed.wrapping_mul(0xD6E8_FEB8_6659_FD93), ..self }
    }

    /// The caller's limits, held to this level's nodes. At full strength they stand as they are.
    pub(super) fn limit(self, limits: Limits) -> Limits {
        if self.is_full && !limits.is_unlimited() {
            return limits;
        }
        Limits { nodes: Some(limits.nodes.unwrap_or(u64::MAX).min(self.nodes)), ..limits }
    }

    #[inline(always)]
    pub(super) fn sees_everything(self) -> bool {
        self.blindness == 0
    }

    /// Whether a move of the position with this key goes unnoticed.
    #[inline(always)]
    pub(super) fn overlooks(self, key: u64, candidate: WindowMove) -> bool {
        let mixed = (key ^ self.seed ^ u64::from(candidate.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((hash >> 32) as u32) < self.blindness
    }
}
