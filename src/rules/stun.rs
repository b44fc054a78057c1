//! When a stun tells two positions apart for repetition: only where it takes a move away.

use super::{Hive, destinations};
use crate::bitboard::{Backend, Bitboard, Window};
use crate::piece::{Bug, Piece, PieceSet};
use crate::position::{AnyPosition, PieceSum, Position, PositionJob};

/// Equal exactly for positions with the same stacks, side to move and legal moves.
#[inline(always)]
pub fn repetition_key<B: Bitboard>(position: &Position<B::Window>, sum: PieceSum) -> u64 {
    let stun = position.stunned().and_then(|piece| effective_stun::<B>(position, piece));
    position.key_with_stun(sum, stun)
}

impl AnyPosition {
    /// See `repetition_key`.
    pub fn repetition_key(&self) -> u64 {
        self.repetition_key_from(self.piece_sum())
    }

    pub fn repetition_key_from(&self, sum: PieceSum) -> u64 {
        struct Job(Piece);
        impl PositionJob for Job {
            type Output = Option<Piece>;
            #[inline(always)]
            fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Option<Piece> {
                effective_stun::<B>(position, self.0)
            }
        }
        self.key_with_stun(sum, self.stunned().and_then(|piece| self.run(Job(piece))))
    }
}

/// The piece that stands for the moves that a stun takes away, or `None` if it takes none.
#[inline(never)]
fn effective_stun<B: Bitboard>(position: &Position<B::Window>, stunned: Piece) -> Option<Piece> {
    let turn = position.turn();
    if position.outcome().is_some() || !position.placed().contains(turn.queen()) {
        return None;
    }
    if stunned.color() == turn {
        return effective_stun_after_throw::<B>(position, stunned);
    }
    // An enemy piece loses only the throws of it.
    B::Backend::enter(
        #[inline(always)]
        move || {
            let landings = Hive::<B>::of(position).rested().throws(turn).landings(stunned);
            (!landings.is_empty()).then_some(stunned)
        },
    )
}

/// The mover's own piece is stunned, so the other side has just thrown it.
#[cold]
fn effective_stun_after_throw<B: Bitboard>(
    position: &Position<B::Window>,
    stunned: Piece,
) -> Option<Piece> {
    let throwers = (Bug::Pillbug.pieces() | Bug::Mosquito.pieces()) & stunned.color().pieces();
    let mut rested = *position;
    rested.last_moved = PieceSet::EMPTY;
    let loses_moves = !destinations::<B>(&rested, stunned).is_empty();
    let beside = B::pieces_beside(position.cell_of(stunned), position.locations());
    let near = beside & position.lone();
    // With no thrower beside it, the moves that it loses are walks, which no other stun prevents.
    if !throwers.contains(stunned) || (loses_moves && (near & throwers).is_empty()) {
        return loses_moves.then_some(stunned);
    }
    first_equal_stun(position.into(), near | stunned.alone(), throwers)
}

/// A stunned thrower can't throw either, so it may lose exactly the moves that a stunned neighbour
/// would. Of the stuns that leave the same moves, this gives the first in a fixed order.
fn first_equal_stun(
    mut position: AnyPosition,
    near: PieceSet,
    throwers: PieceSet,
) -> Option<Piece> {
    let moves = position.legal_moves();
    let candidates = (near - throwers).into_iter().chain(near & throwers).map(Some);
    [None].into_iter().chain(candidates).find(|&candidate| {
        position.set_last_moved(candidate);
        position.legal_moves() == moves
    })?
}
