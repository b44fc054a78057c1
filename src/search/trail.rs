//! The keys of the line being searched, on top of those of the game that led to it.

use crate::game::Game;
use crate::repetition::Occurrences;

pub struct Trail<'a> {
    /// `None` without the repetition rule.
    game: Option<&'a Occurrences>,
    line: Vec<u64>,
}

impl<'a> Trail<'a> {
    /// The game's present position counts as part of the game, not of the line.
    pub fn after(game: &'a Game) -> Self {
        Self { game: game.occurrences(), line: Vec::new() }
    }

    /// How often the next position of the line has come up before: in the game, and in the line.
    #[inline(always)]
    pub fn earlier(&self, key: u64) -> (u32, u32) {
        let Some(game) = self.game else { return (0, 0) };
        let mut in_line = 0;
        for &earlier in &self.line {
            in_line += u32::from(earlier == key);
        }
        (game.get(&key).copied().unwrap_or(0), in_line)
    }

    /// Whether the next position of the line ends the game by repetition.
    #[inline(always)]
    pub fn is_third(&self, key: u64) -> bool {
        let (in_game, in_line) = self.earlier(key);
        in_game + in_line >= 2
    }

    #[inline(always)]
    pub fn push(&mut self, key: u64) {
        self.line.push(key);
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.line.pop();
    }
}
