//! The repetition rule, as a proof must see it.
//!
//! The quickest way to win never returns to a position. So a win is true under the rule exactly
//! when it avoids the positions that the game has already had twice, whatever line leads to it.
//! That is why a table can hold proofs, for as long as those positions stay the same.

use std::collections::HashSet;
use std::hash::BuildHasherDefault;

use crate::game::Game;
use crate::repetition::KeyHasher;

/// The repetition keys of the positions that would draw the game if they came up once more.
pub struct Repeated(HashSet<u64, BuildHasherDefault<KeyHasher>>);

impl Repeated {
    pub fn in_game(game: &Game) -> Self {
        let counts = game.occurrences().into_iter().flatten();
        Self(counts.filter(|&(_, &count)| count >= 2).map(|(&key, _)| key).collect())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn contains(&self, key: u64) -> bool {
        !self.is_empty() && self.0.contains(&key)
    }

    /// A number that differs for different sets.
    pub fn digest(&self) -> u64 {
        self.0.iter().fold(0, |sum, key| sum.wrapping_add(key.rotate_left(17)))
    }
}
