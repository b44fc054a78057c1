//! Looking ahead: random playouts, an exact solver, and the alpha-beta engine.
//!
//! Each file uses only those above it in this list.

mod busy;
mod level;
mod limits;
mod parameters;
mod repetition;
pub mod score;
mod table;
mod tactics;

mod ordering;
mod playout;
mod request;
mod solve;

mod correction;

mod alpha_beta;

mod root;

mod workspace;

pub use level::Level;
pub use limits::{Clock, Limits};
pub use parameters::Parameters;
pub use playout::{Playouts, Tally};
pub use request::{Evaluation, Leaf, Line, Request, Scorer};
pub use solve::{MAX_PLIES, solve, winning_lines};
pub use tactics::WinningMove;
pub use workspace::Workspace;
