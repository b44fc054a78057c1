//! One game of an environment.

use crate::bitboard::Wide;
use crate::encoding::{self, Action};
use crate::error::Result;
use crate::game::Game;
use crate::memory;
use crate::piece::Color;
use crate::position::{AnyPosition, Move, Outcome, PieceSum, Position};
use crate::repetition::KeyLog;

/// A game that uses less memory than a `Game`. It can't take moves back, and makes a `Game` by
/// replaying them. Each method's `start` must be the game that the episode began from.
pub struct Episode {
    pub position: AnyPosition,
    sum: PieceSum,
    played: Vec<Action>,
    /// The repetition keys since the last placement: no earlier position can recur.
    keys: KeyLog,
    pub outcome: Option<Outcome>,
    /// It has an outcome, or was stopped without one.
    pub is_over: bool,
}

impl Episode {
    pub fn new(start: &Game) -> Result<Self> {
        memory::claim(size_of::<Position<Wide>>())?;
        Ok(Self {
            position: start.position().clone(),
            sum: start.position().piece_sum(),
            played: Vec::new(),
            keys: KeyLog::default(),
            outcome: None,
            is_over: false,
        })
    }

    pub fn restart(&mut self, start: &Game) {
        self.position.clone_from(start.position());
        self.sum = self.position.piece_sum();
        self.played.clear();
        self.keys.clear();
        (self.outcome, self.is_over) = (None, false);
    }

    /// Makes room for `plies` more plies, so that playing them can't fail.
    pub fn reserve(&mut self, plies: usize) -> Result<()> {
        memory::reserve(&mut self.played, plies)?;
        self.keys.reserve(plies)
    }

    pub fn plies(&self) -> usize {
        self.played.len()
    }

    pub fn played(&self) -> &[Action] {
        &self.played
    }

    /// Plays a legal action.
    pub fn play(&mut self, action: Action, start: &Game) {
        let legal = encoding::decode(&self.position, action).expect("it is legal");
        if matches!(legal, Move::To(piece, _) if !self.position.placed().contains(piece)) {
            self.keys.clear();
        }
        self.position.play_with_sum(legal, &mut self.sum);
        self.played.push(action);
        self.outcome = self.position.outcome().or_else(|| self.repetition(start));
        self.is_over = self.outcome.is_some();
    }

    fn repetition(&mut self, start: &Game) -> Option<Outcome> {
        let (before, key) = (start.occurrences()?, self.position.repetition_key_from(self.sum));
        let earlier = before.get(&key).copied().unwrap_or(0) + self.keys.add(key);
        (earlier >= 2).then_some(Outcome::Repetition)
    }

    /// 1 if the side has won, -1 if it has lost, and otherwise 0.
    pub fn reward(&self, side: Color) -> i8 {
        let winner = self.outcome.and_then(Outcome::winner);
        winner.map_or(0, |winner| if winner == side { 1 } else { -1 })
    }

    pub fn game(&self, start: &Game) -> Result<Game> {
        /// Enough for a history entry and a repetition count, in containers that grow by doubling.
        const BYTES_PER_PLY: usize = 128;
        let mut game = start.try_clone()?;
        memory::claim((game.history().len() + self.plies() + 1) * BYTES_PER_PLY)?;
        for &action in &self.played {
            game.push_legal(encoding::decode(game.position(), action).expect("it was legal"));
        }
        Ok(game)
    }
}
