//! The Universal Hive Protocol (UHP), from the engine's side.
//!
//! A [`Server`] turns a line from the host into the lines of its reply, for any [`Player`]. It does
//! no I/O of its own: [`serve`] connects it to streams.

mod cancel;
mod engine_player;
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
