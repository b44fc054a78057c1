//! Words for why a move is illegal. Nothing here decides whether it is.

use super::bugs::moves_like;
use super::gates::Terrain;
use super::placement::{queen_is_banned, queen_is_due};
use super::throw::throwers;
use crate::hex::Hex;
use crate::piece::{Bug, Piece, PieceSet};
use crate::position::{AnyPosition, Move};

/// The first rule that an illegal move breaks, in a game that isn't over.
pub fn why_illegal(position: &AnyPosition, illegal: Move) -> String {
    let Move::To(piece, to) = illegal else {
        return format!("{} can't pass: there is a legal move", position.turn());
    };
    let game_type = position.game_type();
    if !game_type.pieces().contains(piece) {
        return format!("{piece} isn't in this game: {game_type} has no {:?}", piece.bug());
    }
    let attempt = Attempt { position, piece, to };
    let why = match position.location(piece) {
        None => attempt.why_not_placed(),
        Some(from) => attempt.why_not_lifted(from).unwrap_or_else(|| {
            let is_own = piece.color() == position.turn();
            if is_own { attempt.why_not_walked(from) } else { attempt.why_not_thrown(from) }
        }),
    };
    format!("{piece} {why}")
}

struct Attempt<'a> {
    position: &'a AnyPosition,
    piece: Piece,
    to: Hex,
}

impl Attempt<'_> {
    fn why_not_placed(&self) -> String {
        let (position, piece, turn) = (self.position, self.piece, self.position.turn());
        let hand = position.in_hand() & turn.pieces();
        let is_queen = piece.bug() == Bug::Queen;
        match (hand & piece.bug().pieces()).first() {
            _ if piece.color() != turn => format!("can't be placed: it is {turn}'s turn"),
            Some(first) if first != piece => format!("can't be placed: {first} enters first"),
            _ if is_queen && queen_is_banned(position.tournament(), position.ply()) => {
                "can't be placed: the tournament rule bans the Queen on the first turn".into()
            }
            _ if !is_queen && hand.has(Bug::Queen) && queen_is_due(position.ply()) => {
                "can't be placed: the Queen is due on the fourth turn".into()
            }
            _ if position.ply() == 0 => {
                "can't be placed there: the first piece goes on (0, 0)".into()
            }
            _ if self.height(self.to) > 0 => "can't be placed there: the cell is occupied".into(),
            _ if !self.touches_hive() => "can't be placed there: it wouldn't touch the hive".into(),
            _ => format!("can't be placed there: it would touch a {} piece", turn.other()),
        }
    }

    fn why_not_lifted(&self, from: Hex) -> Option<String> {
        let (position, piece, turn) = (self.position, self.piece, self.position.turn());
        let is_own = piece.color() == turn;
        let top = position.top_at(from)?;
        Some(if !is_own && self.throwers_beside(from).is_empty() {
            format!("can't move: it is {turn}'s turn")
        } else if !position.placed().contains(turn.queen()) {
            format!("can't move: {turn}'s Queen isn't placed yet")
        } else if top != piece {
            format!("can't move: {top} is on top of it")
        } else if position.last_moved() == Some(piece) && is_own {
            "can't move: it was thrown on the last ply".into()
        } else if position.last_moved() == Some(piece) {
            "can't be thrown: it moved on the last ply".into()
        } else if position.pinned().contains(piece) {
            "can't move: the hive would split".into()
        } else if self.to == from {
            "can't move there: it is already there".into()
        } else {
            return None;
        })
    }

    fn why_not_thrown(&self, from: Hex) -> String {
        let throwers = self.throwers_beside(from) & self.throwers_beside(self.to);
        match self.position.last_moved() {
            _ if self.height(from) > 0 => "can't be thrown: it is on a stack".into(),
            _ if self.height(self.to) > 0 => "can't be thrown there: the cell is occupied".into(),
            _ if throwers.is_empty() => {
                "can't be thrown there: the cell isn't beside the thrower".into()
            }
            Some(stunned) if throwers == stunned.alone() => {
                format!("can't be thrown: {stunned} was thrown on the last ply")
            }
            _ => self.gate_in_throw(from).unwrap_or_else(|| "can't be thrown there".into()),
        }
    }

    fn gate_in_throw(&self, from: Hex) -> Option<String> {
        let throwers = self.throwers_beside(from) - self.position.last_moved().into();
        let is_alone = self.height(from) == 0;
        let [left, right] =
            self.terrain().gate_in_throw(throwers, from, self.to).filter(|_| is_alone)?;
        Some(format!(
            "can't be thrown there: a gate of two stacks blocks the way, between {left} and {right}"
        ))
    }

    fn why_not_walked(&self, from: Hex) -> String {
        let on_ground = self.height(from) == 0;
        let copies = on_ground && self.piece.bug() == Bug::Mosquito;
        let like = moves_like(self.piece, !on_ground, || self.position.tops_around(from));
        if let Some([left, right]) = self.terrain().gate_in_walk(like, from, self.to) {
            return format!(
                "can't move there: the gap is too narrow: {left} and {right} form a gate"
            );
        }
        if let Some(why) = self.gate_in_throw(from) {
            return why;
        }
        let why = match self.piece.bug() {
            _ if on_ground && self.height(self.to) > 0 && !like.has(Bug::Beetle) => {
                "the cell is occupied"
            }
            _ if self.height(self.to) == 0 && !self.touches_hive() => "it wouldn't touch the hive",
            _ if copies && (like - Bug::Mosquito.pieces()).is_empty() => {
                return "can't move: it touches only a Mosquito".into();
            }
            _ if copies => "no bug that it touches moves that way",
            Bug::Grasshopper => {
                "a Grasshopper jumps in a straight line over pieces, to the first empty cell"
            }
            Bug::Spider => "a Spider slides exactly three steps, without going back",
            Bug::Ant => "an Ant slides along the hive, and no way leads there",
            Bug::Ladybug => "a Ladybug takes two steps on top of the hive, then one down",
            Bug::Queen => self.why_not_stepped(from, "a Queen Bee moves one step"),
            Bug::Pillbug => self.why_not_stepped(from, "a Pillbug moves one step"),
            Bug::Beetle => self.why_not_stepped(from, "a Beetle moves one step"),
            Bug::Mosquito => {
                self.why_not_stepped(from, "a Mosquito on top of the hive moves one step")
            }
        };
        format!("can't move there: {why}")
    }

    fn why_not_stepped(&self, from: Hex, too_far: &'static str) -> &'static str {
        from.direction_to(self.to)
            .map_or(too_far, |_| "it would lose touch with the hive on the way")
    }

    fn terrain(&self) -> Terrain<'_> {
        Terrain { position: self.position, lifted: self.piece }
    }

    /// With the mover lifted.
    fn height(&self, hex: Hex) -> u32 {
        self.terrain().height(hex)
    }

    fn touches_hive(&self) -> bool {
        self.to.neighbors().iter().any(|&near| self.height(near) > 0)
    }

    fn throwers_beside(&self, hex: Hex) -> PieceSet {
        throwers(self.position, self.position.turn(), hex)
    }
}
