//! The learned evaluation of positions, and the learned order of moves.
//!
//! Features never mention a direction or a colour, only "own" and "enemy", so all symmetries hold
//! by construction. `hive_core.training` makes the weights.

mod activity;
mod geometry;
pub mod layout;
mod move_features;
mod network;
mod policy;
mod position_features;
mod weights;

pub use activity::Survey;
pub use move_features::{Landings, MoveFeatures};
pub use network::{ACTIVATION_SCALE, MAX_ACTIVATION, Network, SCORE_SCALE, WEIGHT_SCALE};
pub use policy::{LANES, PRIOR_SCALE, Policy, Scratch};
pub use position_features::{CONTEXT, Features, MAX_ROWS};
pub use weights::{MAX_FILE_BYTES, MAX_HIDDEN, MAX_WIDTH, Weights};
