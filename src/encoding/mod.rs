//! Positions and moves as numbers, for learning. Users store them: this is version 1.
//!
//! Everything is seen by the side to move. Its pieces have slots 0 to 13, and the other side's 14
//! to 27. `docs/encoding.md` has the details.

mod action;
mod legal;
mod observation;
pub mod views;

pub use action::{ACTIONS, Action, PASS, action_images, checked, decode, encode, write_mask};
use legal::write_legal_actions;
use observation::observe;
pub use observation::{COLUMNS, Observation, Observe, column, from_other_side};

use crate::bitboard::Bitboard;
use crate::piece::{Color, Piece};
use crate::position::{MoveList, MoveTable, Position, PositionJob, WindowMove};
use crate::rules::Hive;

#[inline(always)]
const fn slot(piece: Piece, turn: Color) -> usize {
    piece.slot() + Piece::PER_SIDE * (piece.color() as usize ^ turn as usize)
}

#[inline(always)]
fn piece_in(slot: usize, turn: Color) -> Piece {
    let color = if slot < Piece::PER_SIDE { turn } else { turn.other() };
    Piece::new(color, (slot % Piece::PER_SIDE) as u8)
}

/// No position has more legal actions. A list with this much room never reallocates.
pub const MOST_ACTIONS: usize = MoveList::CAPACITY;

/// Appends a position's legal actions, which are none once a Queen is surrounded.
pub struct ListActions<'a>(pub &'a mut Vec<Action>);

impl PositionJob for ListActions<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        if position.outcome().is_none() {
            write_legal_actions(&Hive::<B>::of(position), self.0);
        }
    }
}

/// `Observe` and `ListActions` together, so that the pinned pieces are computed only once.
pub struct Describe<'a> {
    pub observation: &'a mut Observation,
    pub actions: &'a mut Vec<Action>,
}

impl PositionJob for Describe<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let hive = Hive::<B>::of(position);
        observe(&hive, self.observation);
        if position.outcome().is_none() {
            write_legal_actions(&hive, self.actions);
        }
    }
}

/// Writes the observation after each legal move, in their order, for a game that isn't over.
pub struct ObserveChildren<'a>(pub &'a mut [Observation]);

impl PositionJob for ObserveChildren<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let (mut table, mut observations) = (MoveTable::new(), self.0.iter_mut());
        table.fill(&Hive::<B>::of(position));
        for piece in table.pieces() {
            for (to, observation) in table.destinations::<B::Window>(piece).zip(&mut observations) {
                *observation = position.run_after::<B, _>(WindowMove::new(piece, to), Observe);
            }
        }
        // An observation is left over only if no piece can move, so that the side must pass.
        if let Some(observation) = observations.next() {
            *observation = position.run_after::<B, _>(WindowMove::PASS, Observe);
        }
    }
}
