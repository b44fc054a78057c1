//! The rules, written once over any bitboard.

mod any_position;
mod climb;
mod count;
mod explain;
mod frame;
mod game_type;
mod generate;
mod hive;
mod jump;
mod key;
mod list;
mod moves;
mod picker;
mod placement;
mod position;
mod queries;
mod slide;
mod table;
mod throw;

pub use any_position::{AnyPosition, PositionJob};
pub use count::MoveCount;
pub use explain::why_illegal;
pub use game_type::GameType;
pub use generate::{Destinations, MoveSink};
pub use hive::Hive;
pub use key::PieceSum;
pub use list::MoveList;
pub use moves::{Move, WindowMove};
pub use picker::MovePicker;
pub use position::{Outcome, Position};
pub use queries::Frame;
pub use table::MoveTable;
