//! The host's game, in our names and in its own.

use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::notation::{MoveText, Renumbering, read_game, write_start};
use crate::piece::PieceSet;
use crate::position::Move;

pub struct HostGame {
    pub game: Game,
    /// `None` unless the host lets like pieces enter in any order, which the protocol forbids.
    pub names: Option<Renumbering>,
}

impl HostGame {
    pub fn load(text: &str, rules: Options) -> Result<Self> {
        // A game that opened with the Queen loads all the same. Any other fault is found again.
        let read = |text: &str| match read_game(text, rules) {
            Err(Error::IllegalMove { .. }) => {
                read_game(text, Options { tournament: false, ..rules })
            }
            result => result,
        };
        match read(text) {
            Err(Error::IllegalMove { .. }) => {}
            result => return Ok(Self { game: result?, names: None }),
        }
        let (mut fields, mut names) = (text.split(';'), Renumbering::default());
        let first = fields.next().unwrap_or("");
        let start = read(first)?;
        // Parts of a HOP can look like the names of pieces, and mustn't be renumbered.
        let text = &(write_start(&start) + &text[first.len()..]);
        let mut hand = start.position().in_hand();
        for field in fields.skip(2) {
            hand = hand - PieceSet::from(names.note_mover(hand, field));
        }
        let game =
            read(&names.ours(text)).map_err(|error| error.reworded(|text| names.theirs(text)))?;
        Ok(Self { game, names: Some(names) })
    }

    /// Our text in the host's names.
    pub fn told(&self, text: &str) -> String {
        self.names.unwrap_or_default().theirs(text)
    }

    /// A copy that plays on after a draw by repetition, as some hosts expect.
    pub fn going_on(&self) -> Result<Self> {
        let mut game = self.game.try_clone()?;
        game.waive_repetition();
        Ok(Self { game, names: self.names })
    }

    pub fn unfinished(&self) -> Result<Self> {
        let next = self.going_on()?;
        next.game.outcome().map_or(Ok(next), |_| Err(Error::Invalid("the game is over".into())))
    }

    pub fn after(&self, text: &str) -> Result<Self> {
        let Self { mut game, mut names } = self.going_on()?;
        if let Some(names) = &mut names {
            names.note_mover(game.position().in_hand(), text);
        }
        let renumbering = names.unwrap_or_default();
        MoveText::read(&renumbering.ours(text))
            .and_then(|text| game.push(text.resolve(&game)?))
            .map_err(|error| error.reworded(|text| renumbering.theirs(text)))?;
        Ok(Self { game, names })
    }

    pub fn move_text(&self, legal: Move) -> String {
        self.told(&MoveText::of(self.game.position(), legal).to_string())
    }

    /// A line of moves from here, joined by `;`. It ends before any that isn't legal.
    pub fn line_text(&self, line: &[Move]) -> String {
        let (mut position, mut texts) = (self.game.position().clone(), Vec::new());
        for &next in line {
            if position.outcome().is_some() || !position.is_legal(next) {
                break;
            }
            texts.push(MoveText::of(&position, next).to_string());
            position.play(next);
        }
        self.told(&texts.join(";"))
    }
}
