//! What can be said of the next three plies, exactly and without trying every move.

use crate::bitboard::{Around, Backend, Bitboard, Cell, Directions, Window};
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::{
    Anywhere, Destinations, Move, MoveSink, MoveSource, Outcome, Position, PositionJob, WindowMove,
};
use crate::rules::Hive;

pub struct WinningMove;

impl PositionJob for WinningMove {
    type Output = Option<Move>;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Option<Move> {
        winning_move(&Hive::<B>::of(position)).map(|win| position.user_move(win))
    }
}

/// A move surrounds a Queen only by filling her last liberty, or by throwing her into a hole.
#[inline(always)]
pub fn winning_move<B: Bitboard>(hive: &Hive<B>) -> Option<WindowMove> {
    let position = hive.position;
    let enemy = position.turn().other();
    let is_cornered = position.queen_ring(enemy).len() == 5;
    let may_be_thrown =
        position.holes > 0 && hive.throws(position.turn()).pieces().contains(enemy.queen());
    if is_cornered || may_be_thrown { try_candidates::<B>(position) } else { None }
}

/// `winning_move`, for a caller that has its own reason to think that there may be one.
#[inline(never)]
pub fn try_candidates<B: Bitboard>(position: &Position<B::Window>) -> Option<WindowMove> {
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
            let last_liberty = liberties.store().nth::<B::Backend>(0);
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
/// It has if its Queen has two liberties, can't be thrown into a hole, and it has a waiting move
/// away from her. `false` says nothing.
#[inline(always)]
pub fn can_wait<B: Bitboard>(hive: &Hive<B>) -> bool {
    let Some(siege) = Siege::of(hive, hive.position.turn()) else { return false };
    // The waiting move itself may close a hole, so five neighbours are enough.
    let pockets = Around::of(hive.occupied).at_least_two_and_five().1.without(hive.occupied);
    !siege.waiting_cells.is_empty()
        && (!siege.has_thrower || (pockets & siege.around.neighbors()).is_empty())
}

/// Some of a position's moves: those of `pieces` to `liberties`, and those of any piece to `cells`.
#[derive(Clone, Copy)]
pub struct Threats<'a, B: Bitboard> {
    hive: &'a Hive<'a, B>,
    pieces: PieceSet,
    liberties: B,
    cells: B,
}

impl<'a, B: Bitboard> Threats<'a, B> {
    #[inline(always)]
    pub fn all(hive: &'a Hive<'a, B>) -> Self {
        Self {
            hive,
            pieces: PieceSet::EMPTY,
            liberties: B::empty(),
            cells: B::empty().complement(),
        }
    }

    /// The only moves that can win in three plies, given that none wins in one.
    ///
    /// A win must first take one of the Queen's last two liberties, bring a thrower beside her, or
    /// spoil all of the defender's waiting moves.
    #[inline(always)]
    pub fn in_three_plies(hive: &'a Hive<'a, B>) -> Self {
        let (position, attacker) = (hive.position, hive.position.turn());
        let Some(siege) = Siege::of(hive, attacker.other()).filter(|siege| !siege.has_thrower)
        else {
            return Self::all(hive);
        };
        let throwers = possible_throwers(position, attacker);
        let mut waiting_cells = siege.waiting_cells;
        // A throw changes two cells beside the thrower, and so who can place beside those.
        if !hive.throws(attacker).pieces().is_empty() {
            for thrower in throwers & position.lone() {
                waiting_cells =
                    waiting_cells.without(within_two(B::cell(position.cell_of(thrower))));
            }
        }
        // Any other move spoils only its destination and the cells beside it.
        let mut threats = Self::all(hive);
        for cell in waiting_cells.store().cells() {
            threats.cells = threats.cells & (B::cell(cell) | B::cell(cell).neighbors());
            if threats.cells.is_empty() {
                break;
            }
        }
        let has_two = position.queen_ring(attacker.other()).len() == 4;
        let liberties = siege.around.without(hive.occupied);
        let (pieces, cells) =
            if has_two { (PieceSet::EMPTY, liberties) } else { (throwers, B::empty()) };
        Self { pieces, liberties, cells: threats.cells | cells, ..threats }
    }

    /// A quick test that may miss an empty set.
    #[inline(always)]
    pub fn are_none(&self) -> bool {
        if !self.cells.is_empty() {
            return false;
        }
        let mut reach = B::empty();
        for piece in self.pieces {
            reach = reach | self.hive.destinations(piece);
        }
        (reach & self.liberties).is_empty()
    }

    #[inline(always)]
    pub fn cells_for(&self, piece: Piece) -> B {
        if self.pieces.contains(piece) { self.cells | self.liberties } else { self.cells }
    }
}

/// A list of no threats holds the pass, which is none either.
impl<B: Bitboard> MoveSource<B> for Threats<'_, B> {
    #[inline(always)]
    fn send_moves(&self, sink: &mut impl MoveSink<B>) {
        self.hive.send_moves(&mut Filter(self, sink));
    }

    #[inline(always)]
    fn position(&self) -> &Position<B::Window> {
        self.hive.position
    }
}

struct Filter<'a, B: Bitboard, S>(&'a Threats<'a, B>, &'a mut S);

impl<B: Bitboard, S: MoveSink<B>> MoveSink<B> for Filter<'_, B, S> {
    /// Few placements can be beside the enemy Queen, so all of those pass.
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        self.1.placements(pieces, cells & (self.0.cells | self.0.liberties));
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        self.1.moves(piece, Anywhere(to.board() & self.0.cells_for(piece)));
    }
}

/// The surroundings of a Queen that has two liberties or more.
struct Siege<B> {
    around: B,
    /// Each gives her side a waiting move, which leaves her neighbours as they are. It is a cell to
    /// place on, or that of a piece with one neighbour, which can always slide one step along it.
    waiting_cells: B,
    /// Whether a piece beside her might ever throw her.
    has_thrower: bool,
}

impl<B: Bitboard> Siege<B> {
    #[inline(always)]
    fn of(hive: &Hive<B>, defender: Color) -> Option<Self> {
        let (position, queen) = (hive.position, defender.queen());
        // With no neighbour she is in hand, or alone on the board, where placing has its own rule.
        if !(1..=4).contains(&position.ring(queen).len()) {
            return None;
        }
        let around = B::toward(position.cell_of(queen), Directions::ALL);
        let mut waiting_cells = B::empty();
        if !position.placeable(defender).is_empty() {
            waiting_cells = hive.placement_cells(defender).without(around);
        }
        if waiting_cells.len() < 4 {
            let stunned = if defender == position.turn() { hive.resting } else { PieceSet::EMPTY };
            let steppers = Bug::Ant.pieces() | Bug::Beetle.pieces() | Bug::Pillbug.pieces();
            let (mut leaves, near) = (B::empty(), around | around.neighbors());
            for piece in (steppers & defender.pieces() & position.lone()) - stunned {
                if position.ring(piece).len() == 1 {
                    leaves = leaves | B::cell(position.cell_of(piece));
                }
            }
            waiting_cells = waiting_cells | leaves.without(near);
        }
        let beside = B::pieces_beside(position.cell_of(queen), position.locations());
        let throwers = possible_throwers(position, defender.other()) & position.placed();
        Some(Self { around, waiting_cells, has_thrower: !(beside & throwers).is_empty() })
    }
}

/// Whether a legal move of the side to move surely leaves its Queen two liberties, and no thrower
/// beside her.
#[inline(always)]
pub fn is_safe<B: Bitboard>(
    position: &Position<B::Window>,
    piece: Piece,
    to: Cell<B::Window>,
) -> bool {
    let (defender, queen) = (position.turn(), position.turn().queen());
    let (home, neighbors) = (position.cell_of(queen), position.ring(queen).len());
    let throwers = possible_throwers(position, defender.other()) & position.placed();
    piece != queen
        && !throwers.contains(piece)
        && neighbors > 0
        && neighbors + u32::from(home.is_beside(to)) <= 4
        && (B::pieces_beside(home, position.locations()) & throwers).is_empty()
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
