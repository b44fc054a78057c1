//! A position as plain data, with its window and its keys, and the sinks that receive its moves.
//! Which moves are legal is for `rules` to say.

#[macro_use]
mod any_position;
mod canonical;
mod frame;
mod game_type;
mod key;
mod layout;
mod moves;
mod packed_move;
mod sinks;
mod state;

pub use any_position::{AnyPosition, PositionJob};
pub use canonical::Orientations;
pub use frame::OrderedMoves;
pub use game_type::GameType;
pub use key::PieceSum;
pub use layout::Layout;
pub use moves::{Move, WindowMove};
pub use sinks::{
    Anywhere, Destinations, MoveCount, MoveList, MovePicker, MoveSink, MoveSource, MoveTable, Steps,
};
pub use state::{Outcome, Position};
