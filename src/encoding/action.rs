//! Action numbers: `(piece * 28 + anchor) * 7 + direction`, one for each legal move.
//!
//! With the mover lifted, an occupied destination has its top piece as the anchor and direction 6.
//! An empty one has the neighbouring top piece of lowest slot, and the direction from there.

use std::hint::select_unpredictable;

use super::{piece_in, slot};
use crate::bitboard::{Bitboard, Wide, Window};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::hex::{Direction, Hex};
use crate::piece::Piece;
use crate::rules::{AnyPosition, Hive, Move, MoveList, MoveTable, Position};

pub type Action = u16;

const ON_TOP: usize = 6;
const DIRECTIONS: usize = 7;
const PLACES: usize = Piece::COUNT * DIRECTIONS;
pub const PASS: Action = (Piece::COUNT * PLACES) as Action;
pub const ACTIONS: usize = PASS as usize + 1;

/// The action of a legal move.
pub fn encode(position: &AnyPosition, legal: Move) -> Action {
    let Move::To(piece, to) = legal else { return PASS };
    let turn = position.turn();
    let top = |hex| position.stack_at(hex).into_iter().rfind(|&other| other != piece);
    let beside = |direction: Direction| {
        Some((slot(top(to.neighbor(direction.opposite()))?, turn), direction as usize))
    };
    let (anchor, direction) = match top(to) {
        Some(below) => (slot(below, turn), ON_TOP),
        None => Direction::ALL
            .into_iter()
            .filter_map(beside)
            .min()
            .unwrap_or((slot(piece, turn), ON_TOP)),
    };
    (slot(piece, turn) * PLACES + anchor * DIRECTIONS + direction) as Action
}

/// The move that an action points at, legal or not. `Err` holds an anchor that isn't on the board.
#[inline]
pub fn decode(position: &AnyPosition, action: Action) -> std::result::Result<Move, Piece> {
    if action >= PASS {
        return Ok(Move::Pass);
    }
    let (action, turn) = (usize::from(action), position.turn());
    let (piece, anchor) =
        (piece_in(action / PLACES, turn), piece_in(action % PLACES / DIRECTIONS, turn));
    let side = Direction::ALL.get(action % DIRECTIONS);
    match position.location(anchor) {
        Some(hex) => Ok(Move::To(piece, side.map_or(hex, |&side| hex.neighbor(side)))),
        None if position.ply() == 0 && anchor == piece && side.is_none() => {
            Ok(Move::To(piece, Hex::ORIGIN))
        }
        None => Err(anchor),
    }
}

/// The legal move of an action, or why there is none.
pub fn checked(game: &Game, action: i64) -> Result<Move> {
    let Some(action) = Action::try_from(action).ok().filter(|&action| action <= PASS) else {
        return Err(Error::illegal(format!("actions run from 0 to {PASS}")));
    };
    game.check_not_over()?;
    let decoded = decode(game.position(), action);
    let legal = game
        .checked(decoded.map_err(|anchor| {
            Error::illegal(format!("its anchor {anchor} isn't on the board"))
        })?)?;
    match encode(game.position(), legal) {
        proper if proper == action => Ok(legal),
        proper => {
            Err(Error::illegal(format!("it has the wrong anchor: that move is action {proper}")))
        }
    }
}

/// Appends the actions of a game that isn't over, in the order of the legal moves.
#[inline(always)]
pub fn write_legal_actions<B: Bitboard>(hive: &Hive<B>, actions: &mut Vec<Action>) {
    let (position, turn) = (hive.position, hive.position.turn());
    let mut table = MoveTable::new();
    table.fill(hive);
    if table.pieces().is_empty() {
        return actions.push(PASS);
    }
    if position.ply() == 0 {
        let onto_itself = |piece| (slot(piece, turn) * (PLACES + DIRECTIONS) + ON_TOP) as Action;
        return actions.extend(table.pieces().into_iter().map(onto_itself));
    }
    let mut anchors = Anchors([u16::MAX; Wide::CELLS]);
    anchors.fill(position);
    let (mut list, mut len) = ([PASS; MoveList::CAPACITY], 0);
    let mut placements = None::<(usize, usize, usize)>;
    for piece in table.pieces() {
        let own = slot(piece, turn) * DIRECTIONS;
        let (first, destinations) = (own * Piece::COUNT, table.destinations(piece));
        let (start, is_in_hand) = (len, !position.placed().contains(piece));
        // All pieces in hand have the same places.
        if let Some((from, to, their_first)) = placements.filter(|_| is_in_hand) {
            list.copy_within(from..to, start);
            len += to - from;
            list[start..len]
                .iter_mut()
                .for_each(|action| *action += (first - their_first) as Action);
            continue;
        }
        let is_elevated = position.elevated().contains(piece);
        let uncovered = is_elevated.then(|| anchors.uncover::<B>(position, piece));
        for index in 0..B::Window::WORDS {
            let mut word = destinations.word(index);
            while word != 0 {
                let place = anchors.place(64 * index + word.trailing_zeros() as usize, own);
                list[len % MoveList::CAPACITY] = (first + place) as Action;
                (word, len) = (word & (word - 1), len + 1);
            }
        }
        for (cell, before) in uncovered.into_iter().flatten() {
            anchors.0[cell] = before;
        }
        if is_in_hand {
            placements = Some((start, len, first));
        }
    }
    actions.extend_from_slice(&list[..len]);
}

/// For each cell, its two anchors of lowest slot as `anchor * 7 + direction`, a byte each.
/// The second serves when the first is the piece that moves.
struct Anchors([u16; Wide::CELLS]);

impl Anchors {
    #[inline(always)]
    fn fill<W: Window>(&mut self, position: &Position<W>) {
        let (turn, tops) = (position.turn(), position.placed() - position.covered());
        for color in [turn.other(), turn] {
            let mut rest = tops & color.pieces();
            while let Some(anchor) = rest.last() {
                rest = rest - anchor.alone();
                for direction in Direction::ALL {
                    let pair = &mut self.0[position.cell_of(anchor).neighbor(direction).index()];
                    let place = slot(anchor, turn) * DIRECTIONS + direction as usize;
                    *pair = *pair << 8 | place as u16;
                }
            }
        }
        for anchor in tops {
            let place = slot(anchor, turn) * DIRECTIONS + ON_TOP;
            self.0[position.cell_of(anchor).index()] = 0xFF00 | place as u16;
        }
    }

    /// `own` is the mover's slot times 7.
    #[inline(always)]
    fn place(&self, cell: usize, own: usize) -> usize {
        let [best, second] = self.0[cell % Wide::CELLS].to_le_bytes().map(usize::from);
        select_unpredictable(best.wrapping_sub(own) < DIRECTIONS, second, best)
    }

    /// Lets the piece under a climber anchor the empty cells around it. Returns what they held.
    #[inline(always)]
    fn uncover<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        climber: Piece,
    ) -> [(usize, u16); 6] {
        let (from, turn) = (position.cell_of(climber), position.turn());
        let stack = B::pieces_at(from, position.locations()) & position.covered();
        let below = stack.into_iter().max_by_key(|&piece| position.level(piece)).unwrap_or(climber);
        Direction::ALL.map(|direction| {
            let cell = from.neighbor(direction);
            let before = self.0[cell.index()];
            if !position.occupied().contains(cell) {
                let others = self.place(cell.index(), slot(climber, turn) * DIRECTIONS);
                let place = others.min(slot(below, turn) * DIRECTIONS + direction as usize);
                self.0[cell.index()] = place as u16;
            }
            (cell.index(), before)
        })
    }
}

#[inline]
pub fn write_mask(actions: &[Action], mask: &mut [u8; ACTIONS]) {
    mask.fill(0);
    for &action in actions {
        mask[usize::from(action)] = 1;
    }
}
