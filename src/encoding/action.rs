//! Action numbers: `(piece * 28 + anchor) * 7 + direction`, one for each legal move.
//!
//! With the mover lifted, an occupied destination has its top piece as the anchor and direction 6.
//! An empty one has the neighbouring top piece of lowest slot, and the direction from there.

use std::sync::LazyLock;

use super::{piece_in, slot};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::hex::{Direction, Hex, Symmetry};
use crate::piece::Piece;
use crate::position::{AnyPosition, Move};

pub type Action = u16;

pub(super) const ON_TOP: usize = 6;
pub(super) const DIRECTIONS: usize = 7;
pub(super) const PLACES: usize = Piece::COUNT * DIRECTIONS;
pub const PASS: Action = (Piece::COUNT * PLACES) as Action;
pub const ACTIONS: usize = PASS as usize + 1;

/// The action of a legal move.
pub fn encode(position: &AnyPosition, legal: Move) -> Action {
    let Move::To(piece, to) = legal else { return PASS };
    let turn = position.turn();
    let others_at = |hex| (position.pieces_at(hex) - piece.alone()).into_iter();
    let top = |hex| others_at(hex).max_by_key(|&other| position.level(other));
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

/// For each symmetry and action, the action of the same move in the turned or mirrored position.
/// Anchors are chosen by slot, so only the direction changes.
pub fn action_images() -> &'static [[Action; ACTIONS]] {
    static IMAGES: LazyLock<Vec<[Action; ACTIONS]>> = LazyLock::new(|| {
        let steps = Direction::ALL.map(|side| Hex::ORIGIN.neighbor(side));
        let images = |symmetry: Symmetry| {
            let turned = steps.map(|step| {
                let image = symmetry.apply(step);
                steps.iter().position(|&other| other == image).expect("a step stays a step")
            });
            std::array::from_fn(|action| match action % DIRECTIONS {
                side if side == ON_TOP || action == usize::from(PASS) => action as Action,
                side => (action - side + turned[side]) as Action,
            })
        };
        Symmetry::all().map(images).collect()
    });
    &IMAGES
}

#[inline]
pub fn write_mask(actions: &[Action], mask: &mut [u8; ACTIONS]) {
    mask.fill(0);
    for &action in actions {
        mask[usize::from(action)] = 1;
    }
}
