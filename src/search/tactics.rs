//! Wins in one move, found exactly and without trying every move.

use crate::bitboard::{Backend, Bitboard, Window};
use crate::piece::{Piece, PieceSet};
use crate::position::{Destinations, Move, MoveSink, Outcome, Position, PositionJob, WindowMove};
use crate::rules::Hive;

pub struct WinningMove;

impl PositionJob for WinningMove {
    type Output = Option<Move>;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Option<Move> {
        winning_move(&Hive::<B>::of(position)).map(|win| position.user_move(win))
    }
}

/// A move surrounds a Queen only by filling her last liberty, or by throwing her.
#[inline(always)]
pub fn winning_move<B: Bitboard>(hive: &Hive<B>) -> Option<WindowMove> {
    let position = hive.position;
    let enemy = position.turn().other();
    let is_cornered = position.queen_ring(enemy).len() == 5;
    let may_be_thrown = hive.throws(position.turn()).pieces().contains(enemy.queen());
    if is_cornered || may_be_thrown { try_candidates::<B>(position) } else { None }
}

#[inline(never)]
fn try_candidates<B: Bitboard>(position: &Position<B::Window>) -> Option<WindowMove> {
    B::Backend::enter(
        #[inline(always)]
        move || {
            let (own, enemy) = (position.turn(), position.turn().other());
            let liberties = B::toward(position.cell_of(enemy.queen()), !position.queen_ring(enemy));
            let mut candidates = Candidates {
                target: enemy.queen(),
                liberties: if position.queen_ring(enemy).len() == 5 {
                    liberties
                } else {
                    B::empty()
                },
                pieces: PieceSet::EMPTY,
                throws: B::empty(),
            };
            Hive::<B>::of(position).generate(own, &mut candidates);
            let last_liberty = liberties.store().nth(0);
            let fills =
                candidates.pieces.into_iter().map(|piece| WindowMove::new(piece, last_liberty));
            let throws =
                candidates.throws.store().cells().map(|to| WindowMove::new(enemy.queen(), to));
            for candidate in fills.chain(throws) {
                let mut next = *position;
                next.play::<B>(candidate);
                if next.outcome() == Some(Outcome::Won(own)) {
                    return Some(candidate);
                }
            }
            None
        },
    )
}

/// The moves that may surround the enemy Queen.
struct Candidates<B> {
    target: Piece,
    /// Her last empty neighbour, if she has only one.
    liberties: B,
    /// The pieces that can get there.
    pieces: PieceSet,
    /// The cells that she can be thrown to.
    throws: B,
}

impl<B: Bitboard> MoveSink<B> for Candidates<B> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        if !(cells & self.liberties).is_empty() {
            self.pieces = pieces;
        }
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        if piece == self.target {
            self.throws = to.board();
        } else if !(to.board() & self.liberties).is_empty() {
            self.pieces = self.pieces | piece.alone();
        }
    }
}
