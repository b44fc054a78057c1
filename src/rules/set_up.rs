//! Which positions may be set up without a history.
//!
//! A position need not be reachable in play. It only has to be one in which the rules make sense.

use super::throw::throwers;
use crate::error::{Error, Result};
use crate::hex::Hex;
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::{AnyPosition, GameType, Layout};

/// A position as a user describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetUp {
    pub layout: Layout,
    pub game_type: GameType,
    pub turn: Color,
    /// The piece that was moved or thrown, not placed, on the last ply.
    pub last_moved: Option<Piece>,
    /// `None` for the least that fits the pieces and the turn.
    pub ply: Option<i64>,
}

impl SetUp {
    /// A `Move` takes coordinates up to 2^30, so a hive that starts here still has room to walk.
    pub const MAX_COORDINATE: u32 = 1_000_000_000;
    /// A game that starts here runs out of memory long before its ply could overflow.
    pub const MAX_PLY: i64 = 1_000_000_000;

    /// The position, or what is impossible about it.
    pub fn position(&self, tournament: bool) -> Result<AnyPosition> {
        self.check_pieces().map_err(Error::Invalid)?;
        let ply = self.checked_ply().map_err(Error::Invalid)?;
        let mut position = AnyPosition::laid_out(&self.layout, self.game_type, tournament, ply);
        if let Some(piece) = self.last_moved {
            if let Some(why) = why_not_last_moved(&position, piece) {
                return Err(Error::Invalid(format!("{piece} can't have moved last: {why}")));
            }
            // It is kept only where it matters, so that equal position strings mean equal boards.
            position.set_last_moved(Some(piece));
            position.set_last_moved(position.stunned());
        }
        Ok(position)
    }

    /// The pieces beyond `MAX_COORDINATE`.
    pub fn too_far(layout: &Layout) -> PieceSet {
        let is_far = |piece: &Piece| {
            let Hex { q, r } = layout.cell(*piece);
            q.unsigned_abs().max(r.unsigned_abs()) > Self::MAX_COORDINATE
        };
        layout.placed().into_iter().filter(is_far).collect()
    }

    fn check_pieces(&self) -> std::result::Result<(), String> {
        let (layout, placed) = (&self.layout, self.layout.placed());
        let (far, most) = (Self::too_far(layout), Self::MAX_COORDINATE);
        if !far.is_empty() {
            return Err(format!("the coordinates of {far} must be from -{most} to {most}"));
        }
        let foreign = placed - self.game_type.pieces();
        if !foreign.is_empty() {
            return Err(format!("{} has no {foreign}", self.game_type));
        }
        let grounded = placed - Bug::Beetle.pieces() - Bug::Mosquito.pieces();
        if let Some(piece) = grounded.into_iter().find(|&piece| layout.level(piece) > 0) {
            let below = layout.stack_at(layout.cell(piece))[usize::from(layout.level(piece)) - 1];
            return Err(format!(
                "{piece} can't be on top of {below}: only a Beetle or a Mosquito climbs"
            ));
        }
        let part = layout.first_part();
        if part != placed {
            let rest = placed - part;
            return Err(format!("the hive isn't connected: nothing joins {part} to {rest}"));
        }
        Ok(())
    }

    fn checked_ply(&self) -> std::result::Result<u32, String> {
        let (placed, turn) = (self.layout.placed(), self.turn);
        if placed.is_empty() {
            let is_start = turn == Color::White && self.ply.unwrap_or(0) == 0;
            return if is_start {
                Ok(0)
            } else {
                Err("an empty board is the start of a game: white is to move, at ply 0".into())
            };
        }
        // Each piece took its side a turn. With black to move, white has had one turn more.
        let parity = turn as i64;
        let [white, black] = Color::BOTH.map(|color| placed & color.pieces());
        let (white_turns, black_turns) = (i64::from(white.len()) - parity, black.len().into());
        let least = 2 * white_turns.max(black_turns) + parity;
        match self.ply.unwrap_or(least) {
            ply if ply < least => {
                let slowest = if white_turns >= black_turns { white } else { black };
                Err(format!("ply must be {least} or more, to place {slowest} with {turn} to move"))
            }
            ply if ply > Self::MAX_PLY => Err(format!("ply must be {} or less", Self::MAX_PLY)),
            ply if ply % 2 != parity => {
                Err(format!("ply {ply} is {}'s turn, not {turn}'s", turn.other()))
            }
            ply => Ok(ply as u32),
        }
    }
}

fn why_not_last_moved(position: &AnyPosition, piece: Piece) -> Option<String> {
    let mover = position.turn().other();
    let Some(hex) = position.location(piece) else { return Some("it isn't on the board".into()) };
    let top = position.top_at(hex)?;
    let can_be_thrown =
        || position.lone().contains(piece) && !throwers(position, mover, hex).is_empty();
    Some(if top != piece {
        format!("{top} is on top of it")
    } else if !position.placed().contains(mover.queen()) {
        format!("{mover} had the last turn, and {} isn't placed", mover.queen())
    } else if position.placed() == piece.alone() {
        "it is the only piece".into()
    } else if position.pinned().contains(piece) {
        "the hive would have been split without it".into()
    } else if piece.color() != mover && !can_be_thrown() {
        format!("{mover} had the last turn, and has nothing that could have thrown it there")
    } else {
        return None;
    })
}
