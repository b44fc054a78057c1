//! Moves as text. It is read into a value first, and resolved against a position second.

use std::fmt;

use super::{as_it_looks, read_piece};
use crate::error::{Error, Result, quoted};
use crate::game::Game;
use crate::hex::{Direction, Hex};
use crate::piece::Piece;
use crate::position::{AnyPosition, Move};

/// The marks before and after a piece that name its neighbours, clockwise from east.
const MARKS: [(&str, &str); 6] =
    [("", "-"), ("", "\\"), ("/", ""), ("-", ""), ("\\", ""), ("", "/")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveText {
    Pass,
    First(Piece),
    /// The piece goes on top of a landmark, or on one side of it.
    By {
        piece: Piece,
        landmark: Piece,
        side: Option<Direction>,
    },
}

impl MoveText {
    pub fn read(text: &str) -> Result<Self> {
        let text = &as_it_looks(text);
        let unreadable = || {
            let text = quoted(text);
            Error::Notation(format!("can't read {text} as a move, such as 'wA1 -bQ' or 'pass'"))
        };
        let mut words = text.split_ascii_whitespace();
        let (piece, destination) = match (words.next(), words.next(), words.next()) {
            (Some(word), None, _) if word.eq_ignore_ascii_case("pass") => return Ok(Self::Pass),
            (Some(word), None, _) => return read_piece(word).map(Self::First),
            (Some(piece), Some(destination), None) => (piece, destination),
            _ => return Err(unreadable()),
        };
        let bytes = destination.as_bytes();
        let (landmark, side) = match (bytes[0], bytes[bytes.len() - 1]) {
            (b'/', _) => (&destination[1..], Some(Direction::SouthWest)),
            (b'-', _) => (&destination[1..], Some(Direction::West)),
            (b'\\', _) => (&destination[1..], Some(Direction::NorthWest)),
            (_, b'-') => (&destination[..bytes.len() - 1], Some(Direction::East)),
            (_, b'\\') => (&destination[..bytes.len() - 1], Some(Direction::SouthEast)),
            (_, b'/') => (&destination[..bytes.len() - 1], Some(Direction::NorthEast)),
            _ => (destination, None),
        };
        if landmark.is_empty() || !landmark.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(unreadable());
        }
        Ok(Self::By { piece: read_piece(piece)?, landmark: read_piece(landmark)?, side })
    }

    /// The move that the text means in a game that isn't over, legal or not.
    pub fn resolve(self, game: &Game) -> Result<Move> {
        game.check_not_over()?;
        match self {
            Self::Pass => Ok(Move::Pass),
            Self::First(piece) if game.position().ply() == 0 => Ok(Move::To(piece, Hex::ORIGIN)),
            Self::First(piece) => {
                Err(Error::illegal(format!("{piece} needs a destination after the first move")))
            }
            Self::By { piece, landmark, side } => match game.position().location(landmark) {
                Some(hex) => Ok(Move::To(piece, side.map_or(hex, |side| hex.neighbor(side)))),
                None => Err(Error::illegal(format!("{landmark} isn't on the board"))),
            },
        }
    }

    /// A legal move in the spelling that every engine reads. The landmark is never the moving
    /// piece. It is a covered piece only when the mover steps down to a cell that touches nothing
    /// else.
    pub fn of(position: &AnyPosition, legal: Move) -> Self {
        let Move::To(piece, to) = legal else { return Self::Pass };
        if let Some(landmark) = position.top_at(to) {
            return Self::By { piece, landmark, side: None };
        }
        let mut text = Self::First(piece);
        for direction in Direction::ALL {
            let (hex, side) = (to.neighbor(direction), Some(direction.opposite()));
            match position.top_at(hex) {
                Some(landmark) if landmark != piece => return Self::By { piece, landmark, side },
                Some(_) => {
                    if let [.., landmark, _] = position.stack_at(hex)[..] {
                        text = Self::By { piece, landmark, side };
                    }
                }
                None => {}
            }
        }
        text
    }
}

impl fmt::Display for MoveText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass => f.write_str("pass"),
            Self::First(piece) => piece.fmt(f),
            Self::By { piece, landmark, side } => {
                let (before, after) = side.map_or(("", ""), |side| MARKS[side as usize]);
                write!(f, "{piece} {before}{landmark}{after}")
            }
        }
    }
}
