//! How each bug moves. This is the one place that says so.

use super::Hive;
use crate::bitboard::Bitboard;
use crate::piece::{Bug, Piece, PieceSet};
use crate::position::{Anywhere, Destinations, MoveSink};

/// A way in which a piece moves by its own power.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gait {
    OneSlide,
    OneStep,
    Jump,
    AnySlides,
    ThreeSlides,
    UpAcrossDown,
}

impl Gait {
    /// A bug's gait. The Mosquito has none of its own: see `moves_like`.
    const fn of(bug: Bug) -> Option<Self> {
        match bug {
            Bug::Queen | Bug::Pillbug => Some(Self::OneSlide),
            Bug::Beetle => Some(Self::OneStep),
            Bug::Grasshopper => Some(Self::Jump),
            Bug::Ant => Some(Self::AnySlides),
            Bug::Spider => Some(Self::ThreeSlides),
            Bug::Ladybug => Some(Self::UpAcrossDown),
            Bug::Mosquito => None,
        }
    }

    /// The pieces that have this gait.
    #[inline(always)]
    pub fn pieces(self) -> PieceSet {
        const PIECES: [PieceSet; 6] = {
            let (mut pieces, mut index) = ([PieceSet::EMPTY; 6], 0);
            while index < Bug::ALL.len() {
                if let Some(gait) = Gait::of(Bug::ALL[index]) {
                    pieces[gait as usize].0 |= Bug::ALL[index].pieces().0;
                }
                index += 1;
            }
            pieces
        };
        PIECES[self as usize]
    }

    /// Written out, not as a loop, so that each call is compiled for its own gait.
    #[inline(always)]
    pub fn for_each(mut visit: impl FnMut(Self)) {
        visit(Self::OneSlide);
        visit(Self::OneStep);
        visit(Self::Jump);
        visit(Self::AnySlides);
        visit(Self::ThreeSlides);
        visit(Self::UpAcrossDown);
    }
}

/// The pieces that a piece moves like. On top of the hive every piece moves as a Beetle. On the
/// ground a Mosquito moves as the top pieces beside it, and any other piece as itself.
#[inline(always)]
pub(super) fn moves_like(
    piece: Piece,
    is_elevated: bool,
    tops_beside: impl FnOnce() -> PieceSet,
) -> PieceSet {
    if is_elevated {
        Bug::Beetle.pieces()
    } else if piece.alone().has(Bug::Mosquito) {
        tops_beside()
    } else {
        piece.alone()
    }
}

/// Pieces that are free to move by themselves ("walk"), as opposed to being thrown. Walks can be
/// generated only through this type, and its constructor computes the coast. So a caller can't
/// forget the coast and get wrong Ant moves.
pub(super) struct Walkers<'a, B: Bitboard> {
    hive: Hive<'a, B>,
    pieces: PieceSet,
}

impl<'a, B: Bitboard> Walkers<'a, B> {
    /// Those of `pieces` that can leave their cells.
    #[inline(always)]
    pub fn among(hive: &Hive<'a, B>, pieces: PieceSet) -> Self {
        let pieces = hive.liftable() & pieces;
        Self { hive: hive.ready_for(pieces), pieces }
    }

    /// The walkers that may have several gaits.
    #[inline(always)]
    pub fn mosquitoes(&self) -> PieceSet {
        self.pieces & Bug::Mosquito.pieces()
    }

    /// Sends the sink the walks of all pieces except the Mosquitoes and `skipped`.
    #[inline(always)]
    pub fn send(&self, skipped: PieceSet, sink: &mut impl MoveSink<B>) {
        let pieces = self.pieces - skipped;
        Gait::for_each(
            #[inline(always)]
            |gait| {
                for piece in pieces & gait.pieces() {
                    self.walk(piece, gait, sink);
                }
            },
        );
    }

    /// The cells that a piece reaches by any of its gaits. It is empty unless the piece is a
    /// walker.
    #[inline(always)]
    pub fn walks(&self, piece: Piece) -> B {
        B::shared(
            #[inline(always)]
            move || {
                let mut ends = Union(B::empty());
                if self.pieces.contains(piece) {
                    let like = moves_like(
                        piece,
                        self.hive.position.elevated.contains(piece),
                        #[inline(always)]
                        || self.hive.tops_beside(piece),
                    );
                    let has = |gait: Gait| !(like & gait.pieces()).is_empty();
                    Gait::for_each(
                        #[inline(always)]
                        |gait| {
                            // An Ant's moves include a Queen's and a Spider's.
                            let is_slides = matches!(gait, Gait::OneSlide | Gait::ThreeSlides);
                            if !(is_slides && has(Gait::AnySlides)) && has(gait) {
                                self.walk(piece, gait, &mut ends);
                            }
                        },
                    );
                }
                ends.0
            },
        )
    }

    #[inline(always)]
    fn walk(&self, piece: Piece, gait: Gait, sink: &mut impl MoveSink<B>) {
        let hive = &self.hive;
        match gait {
            Gait::OneSlide => sink.moves(piece, hive.one_slide(piece)),
            Gait::OneStep => sink.moves(piece, hive.one_step(piece)),
            Gait::Jump => sink.moves(piece, hive.jumps(piece)),
            Gait::AnySlides => sink.moves(piece, Anywhere(self.any_slides(piece))),
            Gait::ThreeSlides => sink.moves(piece, Anywhere(hive.three_slides(piece))),
            Gait::UpAcrossDown => sink.moves(piece, Anywhere(hive.up_across_down(piece))),
        }
    }

    /// One or more steps on the ground, to any cell but the start.
    #[inline(always)]
    fn any_slides(&self, piece: Piece) -> B {
        let position = self.hive.position;
        self.hive.coast.reach(position.cell_of(piece), position.ring(piece))
    }
}

/// Merges the destinations of one piece.
struct Union<B>(B);

impl<B: Bitboard> MoveSink<B> for Union<B> {
    #[inline(always)]
    fn placements(&mut self, _: PieceSet, _: B) {}

    #[inline(always)]
    fn moves(&mut self, _: Piece, to: impl Destinations<B>) {
        self.0 = self.0 | to.board();
    }
}
