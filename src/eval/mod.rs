//! The learned evaluation of positions, and the learned order of moves.
//!
//! Features never mention a direction or a colour, only "own" and "enemy", so all symmetries hold
//! by construction. `training/` makes the weights.

mod activity;
mod geometry;
pub mod layout;
mod move_features;
mod network;
mod position_features;

pub use activity::Survey;
pub use move_features::{Landing, MoveFeatures};
pub use network::{HIDDEN, Network, PRIOR_SCALE, SCORE_SCALE, Scratch, WIDTH};
