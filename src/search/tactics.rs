//! What can be said of the next three plies, exactly and without trying every move.

use crate::bitboard::{Around, Backend, Bitboard, Directions, Window};
use crate::piece::{Bug, Color, Piece, PieceSet};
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

/// Whether the side to move surely has a move after which it doesn't lose at once.
///
/// It has if its Queen has two liberties, can't be thrown into a hole, and it can place a piece
/// away from her. `false` says nothing.
#[inline(always)]
pub fn can_wait<B: Bitboard>(hive: &Hive<B>) -> bool {
    let Some(siege) = Siege::of(hive, hive.position.turn()) else { return false };
    // The placement itself may close a hole, so five neighbours are enough.
    let pockets = Around::of(hive.occupied).at_least_two_and_five().1.without(hive.occupied);
    !siege.quiet_cells.is_empty()
        && (!siege.has_thrower || (pockets & siege.around.neighbors()).is_empty())
}

/// The only moves that can win in three plies, given that none wins in one: some pieces' moves to
/// some cells. `None` stands for all moves.
///
/// If the defender can wait whatever the mover does, a win must first take one of the Queen's last
/// two liberties, or bring a thrower beside her.
#[inline(always)]
pub fn threatening_moves<B: Bitboard>(hive: &Hive<B>) -> Option<(PieceSet, B)> {
    let (position, attacker) = (hive.position, hive.position.turn());
    let siege = Siege::of(hive, attacker.other()).filter(|siege| !siege.has_thrower)?;
    let throwers = possible_throwers(position, attacker);
    let mut quiet_cells = siege.quiet_cells;
    // A throw changes two cells beside the thrower, and so who can place beside those.
    if !hive.throws(attacker).pieces().is_empty() {
        for thrower in throwers & position.lone() {
            quiet_cells = quiet_cells.without(within_two(B::cell(position.cell_of(thrower))));
        }
    }
    // Any other move spoils only its destination and the cells beside it.
    if quiet_cells.is_empty()
        || quiet_cells.without(within_two(B::cell(quiet_cells.store().nth(0)))).is_empty()
    {
        return None;
    }
    let liberties = siege.around.without(hive.occupied);
    let has_two = position.queen_ring(attacker.other()).len() == 4;
    Some((if has_two { PieceSet::ALL } else { throwers }, liberties))
}

/// The surroundings of a Queen that has two liberties or more, and whose side can place a piece.
struct Siege<B> {
    around: B,
    /// Where her side can place, away from her.
    quiet_cells: B,
    /// Whether a piece beside her might ever throw her.
    has_thrower: bool,
}

impl<B: Bitboard> Siege<B> {
    #[inline(always)]
    fn of(hive: &Hive<B>, defender: Color) -> Option<Self> {
        let (position, queen) = (hive.position, defender.queen());
        // With no neighbour she is in hand, or alone on the board, where placing has its own rule.
        if !(1..=4).contains(&position.ring(queen).len()) || position.placeable(defender).is_empty()
        {
            return None;
        }
        let around = B::toward(position.cell_of(queen), Directions::ALL);
        let beside = B::pieces_beside(position.cell_of(queen), position.locations());
        let throwers = possible_throwers(position, defender.other()) & position.placed();
        Some(Self {
            around,
            quiet_cells: hive.placement_cells(defender).without(around),
            has_thrower: !(beside & throwers).is_empty(),
        })
    }
}

#[inline(always)]
fn possible_throwers<W: Window>(position: &Position<W>, color: Color) -> PieceSet {
    let pieces = (position.placed() | position.in_hand()) & color.pieces();
    let throwers = pieces & (Bug::Pillbug.pieces() | Bug::Mosquito.pieces());
    if pieces.has(Bug::Pillbug) { throwers } else { PieceSet::EMPTY }
}

#[inline(always)]
fn within_two<B: Bitboard>(cell: B) -> B {
    let near = cell | cell.neighbors();
    near | near.neighbors()
}
