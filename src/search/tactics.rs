//! Wins in one move, found exactly and without trying every move.

use crate::bitboard::{Backend, Bitboard, Window};
use crate::rules::{Hive, Move, MoveTable, Outcome, Position, PositionJob, WindowMove};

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
            let mut table = MoveTable::new();
            table.fill(&Hive::<B>::of(position));
            for piece in table.pieces() {
                let all = B::load(table.destinations(piece));
                let candidates = if piece == enemy.queen() { all } else { all & liberties };
                for to in candidates.store().cells() {
                    let candidate = WindowMove::new(piece, to);
                    let mut next = *position;
                    next.play::<B>(candidate);
                    if next.outcome() == Some(Outcome::Won(own)) {
                        return Some(candidate);
                    }
                }
            }
            None
        },
    )
}
