//! Notation as the crate's users reach it: through `Game`, `parse` and `to_string`.

use std::fmt;
use std::str::FromStr;

use super::{
    MoveText, read_game, read_game_type, read_piece, write_game, write_hop, write_position,
};
use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::piece::Piece;
use crate::position::{GameType, Move};

impl Game {
    /// Reads a game type, a position string, a HOP or a game string, and checks every move.
    /// [`str::parse`] does the same under the default rules.
    pub fn parse_with(text: &str, options: Options) -> Result<Self> {
        read_game(text, options)
    }

    /// The legal move that UHP text, such as `wA1 -bQ`, means here.
    pub fn parse_move(&self, text: &str) -> Result<Move> {
        self.checked(MoveText::read(text)?.resolve(self)?)
    }

    /// Plays a move that is given as UHP text.
    pub fn push_text(&mut self, text: &str) -> Result<()> {
        self.push(MoveText::read(text)?.resolve(self)?)
    }

    /// The UHP text of a move, which must be legal here.
    pub fn move_text(&self, legal: Move) -> Result<String> {
        Ok(MoveText::of(self.position(), self.checked(legal)?).to_string())
    }

    /// The position without its history, as text that parses as a game.
    pub fn position_string(&self) -> Result<String> {
        write_position(self.position())
    }

    /// The position as a HOP, hivegame.com's position string, which also parses as a game. It leaves
    /// out the ply, the place on the grid and the numbers of like pieces.
    pub fn hop(&self) -> String {
        write_hop(self.position())
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&write_game(self))
    }
}

impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read_game(text, Options::default())
    }
}

impl FromStr for GameType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read_game_type(text)
    }
}

impl FromStr for Piece {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read_piece(text)
    }
}

#[test]
fn a_game_shows_its_stacks_hands_and_moves() -> Result<()> {
    use crate::hex::Hex;
    use crate::piece::Color;

    let game: Game = "Base;;;wQ;bQ wQ-;wB1 -wQ;bB1 bQ-;wB1 wQ".parse()?;
    let stacks: Vec<_> = game.stacks().map(|(hex, stack)| format!("{} {stack:?}", hex.q)).collect();
    assert_eq!(stacks, ["0 [wQ, wB1]", "1 [bQ]", "2 [bB1]"]);
    assert_eq!(Color::BOTH.map(|color| game.queen_neighbors(color)), [1, 2]);
    assert_eq!(game.hand(Color::Black).count(), 9);
    assert_eq!(game.position_string()?.parse::<Game>()?.key(), game.key());
    for legal in game.legal_moves() {
        assert_eq!(game.parse_move(&game.move_text(legal)?), Ok(legal));
    }
    for piece in Piece::ALL {
        for far in [i32::MIN, -65_536, 256, i32::MAX] {
            assert!(game.move_text(Move::To(piece, Hex::new(far, far))).is_err());
            assert_eq!(game.stack_at(Hex::new(far, far)), []);
        }
    }
    Ok(())
}
