//! Scores, for the side to move. A proven win in `n` plies is `WIN - n`.

use crate::eval::Network;
use crate::piece::Color;
use crate::position::{AnyPosition, Outcome};

pub const WIN: i32 = 30_000;
pub const INFINITE: i32 = WIN + 1;
pub const DRAW: i32 = 0;
/// Scores beyond this are proven.
pub const PROVEN: i32 = WIN - 1_000;
/// Evaluations are held within this.
pub const MAX_EVALUATION: i32 = 10_000;

/// The score of a finished game, `ply` plies below the root.
#[inline(always)]
pub fn of_outcome(outcome: Outcome, turn: Color, ply: usize) -> i32 {
    match outcome.winner() {
        Some(winner) if winner == turn => WIN - ply as i32,
        Some(_) => ply as i32 - WIN,
        None => DRAW,
    }
}

/// An evaluation as a score, which can't be taken for a proof.
#[inline(always)]
pub fn of_evaluation(evaluation: i64) -> i32 {
    evaluation.clamp((-MAX_EVALUATION).into(), MAX_EVALUATION.into()) as i32
}

/// The score with no search. That of a finished game is its result.
#[inline(always)]
pub fn at_a_glance(network: &Network, position: &AnyPosition, outcome: Option<Outcome>) -> i32 {
    match outcome {
        Some(outcome) => of_outcome(outcome, position.turn(), 0),
        None => of_evaluation(position.run(network).into()),
    }
}

/// The plies to a proven win, or minus those to a proven loss.
pub fn win_in(score: i32) -> Option<i32> {
    (score.abs() > PROVEN).then(|| score.signum() * (WIN - score.abs()))
}

/// The same score with its distance counted from `plies` further down the tree.
#[inline(always)]
pub fn rebased(score: i32, plies: i32) -> i32 {
    if score.abs() > PROVEN { score + score.signum() * plies } else { score }
}
