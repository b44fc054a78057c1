//! A position whose window and back end are known only at run time.

use std::any::Any;

use super::{GameType, Move, Outcome, PieceSum, Position, WindowMove};
use crate::bitboard::{
    Backend, BackendJob, BackendKind, Bitboard, Cell, Directions, Narrow, Wide, Window, Words,
};
use crate::hex::Hex;
use crate::piece::{Color, Piece, PieceSet};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "the common case must not allocate")]
pub enum AnyPosition {
    Narrow(Position<Narrow>),
    Wide(Box<Position<Wide>>),
}

/// Work on a position that is generic over the bitboard. Mark `run` `#[inline(always)]`.
pub trait PositionJob {
    type Output;
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Self::Output;
}

#[cold]
#[inline(never)]
fn on_wide<J: PositionJob>(position: &Position<Wide>, job: J) -> J::Output {
    job.run::<Words<Wide>>(position)
}

/// Evaluates an expression on the position inside, whichever window it has.
macro_rules! either {
    ($any:expr, |$position:ident| $body:expr) => {
        match $any {
            AnyPosition::Narrow($position) => $body,
            AnyPosition::Wide($position) => $body,
        }
    };
}

/// The window is known at compile time, so the downcasts cost nothing.
impl<W: Window> From<&Position<W>> for AnyPosition {
    #[inline(always)]
    fn from(position: &Position<W>) -> Self {
        let any: &dyn Any = position;
        match any.downcast_ref() {
            Some(&narrow) => Self::Narrow(narrow),
            None => Self::Wide(Box::new(*any.downcast_ref().expect("there are two windows"))),
        }
    }
}

impl AnyPosition {
    /// Overwrites `self` with a position, and returns the copy, so that a move can be played in
    /// place.
    #[inline(always)]
    pub fn copy_from<W: Window>(&mut self, position: &Position<W>) -> &mut Position<W> {
        let narrow = (position as &dyn Any).downcast_ref();
        match (&mut *self, narrow) {
            // Assigning a whole `Self` would copy the position twice.
            (Self::Narrow(own), Some(narrow)) => *own = *narrow,
            _ => self.replace_with(position),
        }
        let copy = match self {
            Self::Narrow(narrow) => (narrow as &mut dyn Any).downcast_mut(),
            Self::Wide(wide) => (&mut **wide as &mut dyn Any).downcast_mut(),
        };
        copy.expect("it has the same window")
    }

    #[cold]
    fn replace_with<W: Window>(&mut self, position: &Position<W>) {
        *self = position.into();
    }

    pub fn new(game_type: GameType, tournament: bool) -> Self {
        Self::Narrow(Position::new(game_type, tournament))
    }

    /// The same position in the middle of its window, so that a search rarely has to recentre it.
    pub fn centered(&self) -> Self {
        if self.placed().is_empty() {
            return self.clone();
        }
        either!(self, |position| position.reframed())
    }

    /// Runs a job on the process's back end.
    #[inline(always)]
    pub fn run<J: PositionJob>(&self, job: J) -> J::Output {
        self.run_with(BackendKind::active(), job)
    }

    /// The wide window is rare, so it is compiled once, for portable integers.
    #[inline(never)]
    pub fn run_with<J: PositionJob>(&self, backend: BackendKind, job: J) -> J::Output {
        struct OnNarrow<'a, J>(&'a Position<Narrow>, J);
        impl<J: PositionJob> BackendJob for OnNarrow<'_, J> {
            type Output = J::Output;
            #[inline(never)]
            fn run<K: Backend>(self) -> J::Output {
                K::enter(
                    #[inline(always)]
                    move || self.1.run::<K::Narrow>(self.0),
                )
            }
        }
        match self {
            Self::Narrow(position) => backend.run(OnNarrow(position, job)),
            Self::Wide(position) => on_wide(position, job),
        }
    }

    /// Runs a job in place, for a caller that is already inside `K::enter`.
    #[inline(always)]
    pub fn run_on<K: Backend, J: PositionJob>(&self, job: J) -> J::Output {
        match self {
            Self::Narrow(position) => job.run::<K::Narrow>(position),
            Self::Wide(position) => on_wide(position, job),
        }
    }

    /// Plays a move that is known to be legal.
    pub fn play(&mut self, legal: Move) {
        self.play_keeping(legal, None);
    }

    /// Like `play`, and also updates the position's `PieceSum`.
    pub fn play_with_sum(&mut self, legal: Move, sum: &mut PieceSum) {
        self.play_keeping(legal, Some(sum));
    }

    fn play_keeping(&mut self, legal: Move, sum: Option<&mut PieceSum>) {
        struct Play<'a, W: Window>(&'a mut Position<W>, Move, Option<&'a mut PieceSum>);
        impl<W: Window> Play<'_, W> {
            /// Says whether the position needs a new frame.
            #[inline(always)]
            fn on<B: Bitboard<Window = W>>(self) -> bool {
                let Self(position, legal, sum) = self;
                let played = position.window_move(legal).expect("a legal move ends in the window");
                match sum {
                    Some(sum) => position.play_with_sum::<B>(played, sum),
                    None => position.play::<B>(played),
                }
                position.needs_new_frame(played)
            }
        }
        impl BackendJob for Play<'_, Narrow> {
            type Output = bool;
            #[inline(always)]
            fn run<K: Backend>(self) -> Self::Output {
                K::enter(
                    #[inline(always)]
                    move || self.on::<K::Narrow>(),
                )
            }
        }
        let needs_new_frame = match self {
            Self::Narrow(position) => BackendKind::active().run(Play(position, legal, sum)),
            Self::Wide(position) => Play(position, legal, sum).on::<Words<Wide>>(),
        };
        if needs_new_frame {
            *self = self.centered();
        }
    }

    /// Gives the turn away, which leaves nothing stunned.
    pub fn play_null(&mut self) {
        either!(self, |position| position.play_null());
    }

    pub fn set_last_moved(&mut self, piece: Option<Piece>) {
        either!(self, |position| position.last_moved = piece.into());
    }

    /// A legal move as a number that means the same in all positions with this key.
    pub fn pack_move(&self, legal: Move) -> u32 {
        either!(self, |position| {
            position
                .pack_move(position.window_move(legal).expect("a legal move ends in the window"))
        })
    }

    /// The move that a packed number means here, if any. It may be illegal.
    pub fn unpack_move(&self, packed: u32) -> Option<Move> {
        either!(self, |position| position
            .unpack_move(packed)
            .map(|found| position.user_move(found)))
    }

    /// Takes back the last move. `from` is where its piece came from, unless that was the hand, and
    /// `moved_before` is the piece that was moved or thrown on the ply before it.
    pub fn take_back(
        &mut self,
        piece: Option<Piece>,
        from: Option<Hex>,
        moved_before: Option<Piece>,
    ) {
        fn put_back<W: Window>(
            position: &mut Position<W>,
            piece: Piece,
            from: Option<Hex>,
        ) -> Option<AnyPosition> {
            position.lift::<Words<W>>(piece);
            let Some(from) = from else {
                position.placed = position.placed - piece.alone();
                position.locations = position.locations.with(piece, Cell::NOWHERE);
                position.rings = position.rings.with(piece, Directions::NONE);
                let is_wide = W::WIDTH > Narrow::WIDTH;
                return is_wide.then(|| position.reframed());
            };
            let from = position.cell(from).expect("a piece comes from beside the hive");
            position.put::<Words<W>>(piece, from);
            position.needs_new_frame(WindowMove::new(piece, from)).then(|| position.reframed())
        }
        let reframed = either!(self, |position| {
            position.ply -= 1;
            position.last_moved = moved_before.into();
            piece.and_then(|piece| put_back(position, piece, from))
        });
        if let Some(reframed) = reframed {
            *self = reframed;
        }
    }

    pub fn ply(&self) -> u32 {
        either!(self, |position| position.ply)
    }

    pub fn turn(&self) -> Color {
        either!(self, |position| position.turn())
    }

    pub fn game_type(&self) -> GameType {
        either!(self, |position| position.game_type)
    }

    pub fn tournament(&self) -> bool {
        either!(self, |position| position.tournament)
    }

    pub fn placed(&self) -> PieceSet {
        either!(self, |position| position.placed)
    }

    pub fn lone(&self) -> PieceSet {
        either!(self, |position| position.lone())
    }

    pub fn in_hand(&self) -> PieceSet {
        either!(self, |position| position.in_hand())
    }

    pub fn last_moved(&self) -> Option<Piece> {
        either!(self, |position| position.last_moved.first())
    }

    #[inline(always)]
    pub fn stunned(&self) -> Option<Piece> {
        either!(self, |position| position.stunned())
    }

    /// The end by a surrounded Queen. Repetition needs the history, which a `Game` has.
    pub fn outcome(&self) -> Option<Outcome> {
        either!(self, |position| position.outcome())
    }

    pub fn key(&self) -> u64 {
        either!(self, |position| position.key())
    }

    #[inline(always)]
    pub fn key_from(&self, sum: PieceSum) -> u64 {
        either!(self, |position| position.key_from(sum))
    }

    #[inline(always)]
    pub fn key_with_stun(&self, sum: PieceSum, stunned: Option<Piece>) -> u64 {
        either!(self, |position| position.key_with_stun(sum, stunned))
    }

    pub fn piece_sum(&self) -> PieceSum {
        either!(self, |position| position.piece_sum())
    }

    pub fn queen_neighbors(&self, color: Color) -> u32 {
        either!(self, |position| position.queen_ring(color).len())
    }

    pub fn level(&self, piece: Piece) -> u8 {
        either!(self, |position| position.level(piece))
    }

    pub fn location(&self, piece: Piece) -> Option<Hex> {
        let hex = either!(self, |position| position.hex(position.cell_of(piece)));
        self.placed().contains(piece).then_some(hex)
    }

    pub fn pieces_at(&self, hex: Hex) -> PieceSet {
        let found = either!(self, |position| {
            position.cell(hex).map(|cell| position.locations.pieces_at(cell))
        });
        found.unwrap_or_default() & self.placed()
    }

    pub fn top_at(&self, hex: Hex) -> Option<Piece> {
        (self.pieces_at(hex) - either!(self, |position| position.covered)).first()
    }

    /// The top pieces of the cells around a cell.
    pub fn tops_around(&self, hex: Hex) -> PieceSet {
        hex.neighbors().into_iter().filter_map(|near| self.top_at(near)).collect()
    }

    /// The pieces on a cell, from the bottom up.
    pub fn stack_at(&self, hex: Hex) -> Vec<Piece> {
        let mut stack: Vec<Piece> = self.pieces_at(hex).into_iter().collect();
        stack.sort_unstable_by_key(|&piece| self.level(piece));
        stack
    }
}

/// The same pieces on the same cells under the same rules, whatever the window.
impl PartialEq for AnyPosition {
    fn eq(&self, other: &Self) -> bool {
        let facts = |position: &Self| {
            (position.game_type(), position.tournament(), position.ply(), position.last_moved())
        };
        facts(self) == facts(other) && self.layout() == other.layout()
    }
}
