//! The learned evaluation of positions, and the learned order of moves.
//!
//! Features never mention a direction or a colour, only "own" and "enemy", so all symmetries hold
//! by construction. `hive_core.training` makes the weights.

mod activity;
mod geometry;
pub mod layout;
mod move_features;
mod network;
mod position_features;
mod weights;

pub use activity::Survey;
pub use move_features::{Landing, MoveFeatures};
pub use network::{
    ACTIVATION_SCALE, MAX_ACTIVATION, MAX_ROWS, Network, PRIOR_SCALE, SCORE_SCALE, Scratch,
    WEIGHT_SCALE,
};
pub use weights::{MAX_FILE_BYTES, MAX_HIDDEN, MAX_WIDTH, Weights};
