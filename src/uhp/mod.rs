//! The Universal Hive Protocol (UHP), from the engine's side.
//!
//! A [`Server`] turns a line from the host into the lines of its reply, for any [`Player`]. It does
//! no I/O of its own: [`serve`] connects it to streams.
//!
//! ```
//! use hive_core::uhp::{self, Player, Server};
//! use hive_core::{Game, Move, Options, Query, Result};
//!
//! struct First;
//!
//! impl Player for First {
//!     fn name(&self) -> String {
//!         "first 1.0".into()
//!     }
//!
//!     fn choose(&mut self, game: &Game, _: Query) -> Result<Move> {
//!         Ok(game.legal_moves()[0])
//!     }
//! }
//!
//! let mut server = Server::new(First, Options::default())?;
//! let (commands, mut replies) = ("newgame Base\nbestmove depth 1\n", Vec::new());
//! uhp::serve(&mut server, commands.as_bytes(), &mut replies)?;
//! assert!(replies.ends_with(b"White[1]\nok\nwQ\nok\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cancel;
mod engine_player;
#[cfg(any(test, feature = "internals"))]
pub(crate) mod fuzzing;
mod host_game;
mod limit_text;
mod options;
mod player;
mod server;
mod streams;

pub use cancel::Cancel;
pub use engine_player::EnginePlayer;
pub use options::{EngineOption, Value};
pub use player::Player;
pub use server::{MAX_LINE_BYTES, Server};
pub use streams::serve;
