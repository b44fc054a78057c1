//! Looking ahead: random playouts, an exact solver, and the alpha-beta engine.

mod alpha_beta;
mod engine;
mod ordering;
mod playout;
mod pruning;
mod root;
pub mod score;
mod solve;
mod table;
mod tactics;
mod trail;

pub use engine::{Engine, Limits, Line, MAX_DEPTH, Request};
pub use playout::{Playouts, Tally};
pub use solve::{MAX_PLIES, solve};
pub use tactics::WinningMove;
use trail::Trail;
