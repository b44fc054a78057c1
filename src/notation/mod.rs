//! The text of the Universal Hive Protocol.

mod game_string;
mod move_text;

pub use game_string::{read_game, read_game_type, write_game};
pub use move_text::{MoveText, read_piece};
