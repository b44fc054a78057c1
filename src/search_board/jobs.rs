//! The parts of `SearchBoard`'s methods that depend on the window.

use super::codes::{Coder, PASS, move_of};
use super::{Listing, NONE, Ply};
use crate::bitboard::{Bitboard, Wide, Window};
use crate::eval::{Features, PRIOR_SCALE, Policy, Scratch, Survey};
use crate::hex::Hex;
use crate::piece::{Color, Piece, PieceSet};
use crate::position::{Move, MoveCount, Position, PositionJob, WindowMove};
use crate::rules::Hive;

/// Declares work on a position of any window, which a closure can't be.
macro_rules! job {
    ($job:ty, |$this:ident, $position:ident| -> $output:ty $body:block) => {
        impl PositionJob for $job {
            type Output = $output;
            #[inline(always)]
            fn run<B: Bitboard>($this, $position: &Position<B::Window>) -> $output $body
        }
    };
}

job!(&mut Listing, |self, position| -> () {
    self.moves.fill_from(&Hive::<B>::of(position));
    (self.is_filled, self.next) = (true, 0);
});

pub(super) struct IsLegal<'a>(pub &'a mut Listing, pub i64);
job!(IsLegal<'_>, |self, position| -> bool {
    move_of(position, self.1).is_some_and(|candidate| self.0.search_for::<B>(position, candidate))
});

pub(super) struct Push<'a> {
    pub listing: &'a mut Listing,
    pub child: &'a mut Ply,
    pub code: i64,
}
job!(Push<'_>, |self, position| -> bool {
    let Self { listing, child, code } = self;
    let Some(legal) = listing.legal::<B>(position, code) else { return false };
    let next = child.position.copy_from(position);
    next.play_with_sum::<B>(legal, &mut child.sum);
    child.outcome = next.outcome();
    (child.played, child.listing.is_filled) = (code, false);
    if next.needs_new_frame(legal) {
        child.position = next.reframed();
    }
    true
});

pub(super) struct Count;
job!(Count, |self, position| -> u32 { MoveCount::of::<B>(position) });

pub(super) struct Pinned;
job!(Pinned, |self, position| -> PieceSet { Hive::<B>::of(position).pinned });

pub(super) struct Mobility<'a>(pub &'a mut [i32; Piece::COUNT]);
job!(Mobility<'_>, |self, position| -> () {
    let counts = Hive::<B>::of(position).mobility();
    for (color, side) in
        Color::BOTH.into_iter().zip(self.0.as_chunks_mut::<{ Piece::PER_SIDE }>().0)
    {
        *side = std::array::from_fn(|slot| counts[color.queen().index() + slot].into());
    }
});

pub(super) struct Beside(pub Hex);
job!(Beside, |self, position| -> PieceSet {
    let Some(cell) = position.cell(self.0) else { return PieceSet::EMPTY };
    B::pieces_beside(cell, position.locations()) & (position.placed() - position.covered())
});

pub(super) struct Decode(pub i64);
job!(Decode, |self, position| -> Option<Move> {
    if self.0 == PASS {
        return Some(Move::Pass);
    }
    // A code from an earlier turn may name a cell that the window has left.
    let margin = (Wide::WIDTH - B::Window::WIDTH) / 2;
    let (piece, offset) = Coder::of(position).parts(self.0, margin as u16)?;
    Some(Move::To(piece, position.corner + offset))
});

pub(super) struct Encode(pub Move);
job!(Encode, |self, position| -> i64 {
    position.window_move(self.0).map_or(NONE, |legal| Coder::of(position).code(legal))
});

pub(super) struct Pack(pub i64);
job!(Pack, |self, position| -> i64 {
    move_of(position, self.0).map_or(NONE, |legal| position.pack_move(legal).into())
});

pub(super) struct Unpack(pub u32);
job!(Unpack, |self, position| -> i64 {
    position.unpack_move(self.0).map_or(NONE, |found| Coder::of(position).code(found))
});

/// Gives the logit of each listed move.
pub(super) struct Priors<'a>(pub &'a Policy, pub &'a [WindowMove]);
job!(Priors<'_>, |self, position| -> Vec<f32> {
    let (survey, scratch) = (Survey::<B>::of(position), &mut Scratch::default());
    let sorted = self.0.priors(&survey, &Features::of(&survey), scratch);
    let prior =
        |listed: &WindowMove| sorted[sorted.partition_point(|(other, _)| other.0 < listed.0)].1;
    self.1.iter().map(|listed| prior(listed) as f32 / PRIOR_SCALE as f32).collect()
});
