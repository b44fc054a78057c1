//! The rules, written once over any bitboard.

mod bugs;
mod climb;
mod explain;
mod gates;
mod generate;
mod jump;
mod one_hive;
mod placement;
mod queries;
mod set_up;
mod slide;
mod stun;
mod throw;

pub use explain::why_illegal;
pub use one_hive::Hive;
pub use queries::destinations;
pub use set_up::SetUp;
pub use stun::repetition_key;
