//! The order in which moves are tried: the learned prior, plus what this search has seen work.

use crate::piece::Color;
use crate::position::WindowMove;

/// Puts the table's best move first.
pub const HINT_BONUS: i32 = 20_000;

const MOVES: usize = 1 << 15;
const MAX_HISTORY: i32 = 1 << 13;

/// How well each move has done lately, for each side.
pub struct History(Box<[[i16; MOVES]; 2]>);

impl History {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    #[inline(always)]
    pub fn rating(&self, color: Color, candidate: WindowMove) -> i32 {
        i32::from(self.0[color as usize][usize::from(candidate.0) % MOVES]) / 8
    }

    /// Notes a move that refuted the opponent's, and those that were tried before it in vain.
    #[inline(always)]
    pub fn learn<'a>(
        &mut self,
        color: Color,
        bonus: i32,
        best: WindowMove,
        failed: impl Iterator<Item = &'a Rated>,
    ) {
        self.reward(color, best, bonus);
        for rated in failed {
            self.reward(color, rated.candidate(), -bonus / 2);
        }
    }

    /// Old results fade as new ones come in, which keeps the entry within bounds.
    #[inline(always)]
    fn reward(&mut self, color: Color, candidate: WindowMove, bonus: i32) {
        let entry = &mut self.0[color as usize][usize::from(candidate.0) % MOVES];
        let old = i32::from(*entry);
        *entry = (old + bonus - old * bonus.abs() / MAX_HISTORY) as i16;
    }
}

/// A move under its rating, in one number, so that finding the best is a vector maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rated(i32);

impl Rated {
    #[inline(always)]
    pub fn new(candidate: WindowMove, rating: i32) -> Self {
        Self(rating.clamp(-30_000, 30_000) << 16 | i32::from(candidate.0))
    }

    #[inline(always)]
    pub fn candidate(self) -> WindowMove {
        WindowMove(self.0 as u16)
    }

    /// The best of `moves` below this one. Most nodes need only a few, so sorting would be waste.
    #[inline(always)]
    pub fn next_in(self, moves: &[Self]) -> Option<Self> {
        let mut best = i32::MIN;
        for other in moves {
            best = best.max(if other.0 < self.0 { other.0 } else { i32::MIN });
        }
        (best != i32::MIN).then_some(Self(best))
    }

    pub const ABOVE_ALL: Self = Self(i32::MAX);
}
