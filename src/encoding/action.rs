//! Action numbers: `(piece * 28 + anchor) * 7 + direction`, one for each legal move.
//!
//! With the mover lifted, an occupied destination has its top piece as the anchor and direction 6.
//! An empty one has the neighbouring top piece of lowest slot, and the direction from there.

use super::{piece_in, slot};
use crate::bitboard::{Bitboard, Wide, Window};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::hex::{Direction, Hex};
use crate::piece::Piece;
use crate::rules::{AnyPosition, Hive, Move, MoveTable};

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
        actions.push(PASS);
    }
    // For each empty cell, its two anchors of lowest slot with their directions, a byte each.
    let mut places = [u16::MAX; Wide::CELLS];
    let tops = position.placed() - position.covered();
    for color in [turn.other(), turn] {
        let mut rest = tops & color.pieces();
        while let Some(anchor) = rest.last() {
            rest = rest - anchor.alone();
            for direction in Direction::ALL {
                let place = &mut places[position.cell_of(anchor).neighbor(direction).index()];
                *place =
                    *place << 8 | (slot(anchor, turn) * DIRECTIONS + direction as usize) as u16;
            }
        }
    }
    for anchor in tops {
        places[position.cell_of(anchor).index()] =
            0xFF00 | (slot(anchor, turn) * DIRECTIONS + ON_TOP) as u16;
    }
    for piece in table.pieces() {
        let own = slot(piece, turn) * DIRECTIONS;
        let first = (own * Piece::COUNT) as Action;
        if position.ply() == 0 {
            actions.push(first + (own + ON_TOP) as Action);
            continue;
        }
        let from = position.cell_of(piece);
        let mut uncovered = None;
        for below in B::pieces_at(from, position.locations()) & position.covered() {
            if position.level(below) + 1 == position.level(piece) {
                uncovered = Some(slot(below, turn) * DIRECTIONS);
            }
        }
        let destinations = table.destinations(piece);
        let start = actions.len();
        actions.resize(start + destinations.len() as usize, PASS);
        for (action, to) in actions[start..].iter_mut().zip(destinations.cells()) {
            let [best, second] = places[to.index()].to_le_bytes().map(usize::from);
            let mut place = if best.wrapping_sub(own) < DIRECTIONS { second } else { best };
            if let Some(uncovered) = uncovered
                && !position.occupied().contains(to)
                && let Some(direction) = from.offset().direction_to(to.offset())
            {
                place = place.min(uncovered + direction as usize);
            }
            *action = first + place as Action;
        }
    }
}

#[inline]
pub fn write_mask(actions: &[Action], mask: &mut [u8; ACTIONS]) {
    mask.fill(0);
    for &action in actions {
        mask[usize::from(action)] = 1;
    }
}
