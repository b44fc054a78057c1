//! What a server asks of whoever chooses the moves.

use std::sync::atomic::AtomicBool;

use super::EngineOption;
use crate::engine::{Query, SearchResult};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::position::Move;

/// Chooses moves for a [`Server`](super::Server). Only `name` and `choose` are required.
pub trait Player: Send {
    /// The name and version for the greeting.
    fn name(&self) -> String;

    /// A move in a game that isn't over. The server checks it.
    ///
    /// What is passed to the query's `on_info` reaches the host as lines of progress.
    fn choose(&mut self, game: &Game, query: Query) -> Result<Move>;

    /// The same with a score and a line, for the command `analyze`.
    fn analyse(&mut self, _game: &Game, _query: Query) -> Result<SearchResult> {
        Err(Error::Invalid("this engine gives no scores, so it can't analyze".into()))
    }

    /// Its options, with their present values.
    fn options(&self) -> Vec<EngineOption> {
        Vec::new()
    }

    /// Takes one of its options with a new value that the option allows, or refuses it.
    fn set_option(&mut self, _option: EngineOption) -> Result<()> {
        Ok(())
    }

    /// Discards what earlier searches have learned, because an unrelated game begins.
    fn forget(&mut self) {}

    /// Whether it wants to think on the opponent's time.
    fn ponders(&self) -> bool {
        false
    }

    /// Thinks about the opponent's position, until `stop` is set at the latest.
    fn ponder(&mut self, _game: &Game, _stop: &AtomicBool) {}
}
