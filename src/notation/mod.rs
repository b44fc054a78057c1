//! Text: the moves and game strings of the Universal Hive Protocol, position strings, HOP and
//! diagrams.

mod diagram;
mod game_string;
mod hop;
mod methods;
mod move_text;
mod names;
mod position_string;
mod renumbering;

pub use diagram::{draw_diagram, read_diagram, write_diagram};
pub use game_string::{read_game, write_game, write_start};
pub use hop::{read_hop, write_hop};
pub use move_text::MoveText;
use names::{as_it_looks, strip_prefix_in_any_case, unreadable};
pub use names::{read_color, read_game_type, read_piece};
pub use position_string::{read_position, write_any_position, write_position};
pub use renumbering::Renumbering;
