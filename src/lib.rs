//! The board game Hive, with Mosquito, Ladybug and Pillbug: exact rules, an engine and a solver.
//!
//! ```
//! use hive_core::{Engine, Game, Limits, Settings};
//!
//! let mut game: Game = "Base+MLP;InProgress;White[2];wS1;bG1 wS1-".parse()?;
//! let mut engine = Engine::new(Settings::default())?;
//! let best = engine.search(&game, Limits::depth(2))?.best_move();
//! println!("{}", game.move_text(best)?);
//! game.push(best)?;
//! assert_eq!(game.ply(), 3);
//! # Ok::<(), hive_core::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Play, read and write games | [`Game`], [`Move`] |
//! | Find a good move | [`Engine`], [`Book`] |
//! | Prove a win | [`solve`] |
//! | Check a move generator | [`perft()`] |
//! | Enter a bot in a tournament | [`uhp`] |

#![cfg_attr(feature = "internals", allow(missing_docs))]
// PyO3's conversions of public types mention private ones.
#![cfg_attr(any(feature = "internals", feature = "python"), allow(unnameable_types))]
// Much of the core serves only the bindings, so unused code is looked for in their build.
#![cfg_attr(not(feature = "python"), allow(dead_code, unused_imports))]

#[macro_use]
mod set_operators;

#[allow(unsafe_code)]
mod bitboard;
mod book;
mod clock;
#[cfg(any(feature = "python", feature = "internals", test))]
mod encoding;
mod engine;
#[cfg(any(feature = "python", test))]
mod env;
mod error;
mod eval;
mod file;
mod game;
mod hex;
#[cfg(any(feature = "python", test))]
mod mcts;
mod memory;
mod notation;
mod parallel;
mod perft;
mod piece;
mod position;
#[cfg(feature = "python")]
mod python;
mod repetition;
mod rules;
mod search;
#[cfg(any(feature = "python", test))]
mod search_board;
#[cfg(test)]
mod tests;
#[cfg(any(feature = "python", test))]
mod training;
pub mod uhp;

pub use book::Book;
pub use engine::{Engine, Query, SearchResult, Settings, backend, solve};
pub use error::{Cause, Error, Result};
pub use eval::Network;
pub use game::{Game, Options};
pub use hex::Hex;
pub use perft::perft;
pub use piece::{Bug, Color, Piece};
pub use position::{GameType, Move, Outcome};
pub use search::{Clock, Limits};

/// The private modules, for the fuzzers.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($name:ident),*) => { $(pub mod $name { pub use crate::$name::*; })* };
    }
    open!(bitboard, encoding, eval, notation, piece, position, rules);
    pub use crate::uhp::fuzzing::check_session;
}
