//! A game: a position with its history, so that moves can be checked, taken back and repeated.

use std::collections::hash_map::Entry;

use crate::error::{Error, Result};
use crate::hex::Hex;
use crate::piece::Piece;
use crate::position::{AnyPosition, GameType, Move, Outcome};
use crate::repetition::Occurrences;
use crate::rules::why_illegal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The Queen is banned on each side's first turn.
    pub tournament: bool,
    /// The third occurrence of a position is a draw.
    pub repetition: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { tournament: false, repetition: true }
    }
}

/// One ply of the history, with what it takes to undo it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Record {
    played: Move,
    /// The way back from the destination, unless the piece came from the hand.
    back: Option<[i8; 2]>,
}

#[derive(Clone, Debug)]
pub struct Game {
    position: AnyPosition,
    history: Vec<Record>,
    /// `None` without the repetition rule. The empty board can't recur, and is left out.
    occurrences: Option<Occurrences>,
    outcome: Option<Outcome>,
}

impl Game {
    pub fn new(game_type: GameType, options: Options) -> Self {
        Self {
            position: AnyPosition::new(game_type, options.tournament),
            history: Vec::new(),
            occurrences: options.repetition.then(Occurrences::default),
            outcome: None,
        }
    }

    /// A copy, or an error where the system refuses the memory.
    pub fn try_clone(&self) -> Result<Self> {
        let mut history = Vec::new();
        history.try_reserve_exact(self.history.len()).map_err(|_| self.too_long())?;
        history.extend_from_slice(&self.history);
        if let Some(occurrences) = self.occurrences.as_ref().filter(|map| map.len() > 1024) {
            // A map is copied as one block, with no way to fail, so the room is tried first.
            Occurrences::default()
                .try_reserve(occurrences.capacity())
                .map_err(|_| self.too_long())?;
        }
        Ok(Self {
            position: self.position.clone(),
            history,
            occurrences: self.occurrences.clone(),
            outcome: self.outcome,
        })
    }

    #[cold]
    fn too_long(&self) -> Error {
        Error::Memory(format!("there is no memory left for a game of {} plies", self.history.len()))
    }

    pub fn position(&self) -> &AnyPosition {
        &self.position
    }

    pub fn options(&self) -> Options {
        Options { tournament: self.position.tournament(), repetition: self.occurrences.is_some() }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub fn history(&self) -> impl DoubleEndedIterator<Item = Move> + ExactSizeIterator {
        self.history.iter().map(|record| record.played)
    }

    /// The moves that lead here from an earlier moment of the same game, if `earlier` is one.
    pub fn moves_since(&self, earlier: &Self) -> Option<impl Iterator<Item = Move> + use<'_>> {
        let has_same_rules = self.position.game_type() == earlier.position.game_type()
            && self.options() == earlier.options();
        let later = self.history.strip_prefix(&earlier.history[..]).filter(|_| has_same_rules)?;
        Some(later.iter().map(|record| record.played))
    }

    /// `None` without the repetition rule.
    pub fn occurrences(&self) -> Option<&Occurrences> {
        self.occurrences.as_ref()
    }

    pub fn legal_moves(&self) -> Vec<Move> {
        if self.outcome.is_some() { Vec::new() } else { self.position.legal_moves() }
    }

    pub fn is_legal(&self, candidate: Move) -> bool {
        self.outcome.is_none() && self.position.is_legal(candidate)
    }

    pub fn check_not_over(&self) -> Result<()> {
        self.outcome.map_or(Ok(()), |_| Err(Error::illegal("the game is over")))
    }

    /// The move, or the rule that it breaks.
    pub fn checked(&self, candidate: Move) -> Result<Move> {
        self.check_not_over()?;
        if self.position.is_legal(candidate) {
            Ok(candidate)
        } else {
            Err(Error::illegal(why_illegal(&self.position, candidate)))
        }
    }

    pub fn push(&mut self, candidate: Move) -> Result<()> {
        let legal = self.checked(candidate)?;
        let has_room = self.history.try_reserve(1).is_ok()
            && self.occurrences.as_mut().is_none_or(|map| map.try_reserve(1).is_ok());
        if !has_room {
            return Err(self.too_long());
        }
        self.push_legal(legal);
        Ok(())
    }

    /// Plays a move that is known to be legal.
    pub fn push_legal(&mut self, played: Move) {
        let back = match played {
            Move::Pass => None,
            Move::To(piece, to) => self.position.location(piece).map(|from| from - to),
        };
        self.history.push(Record { played, back: back.map(|Hex { q, r }| [q as i8, r as i8]) });
        self.position.play(played);
        self.outcome = self.position.outcome();
        if let Some(occurrences) = &mut self.occurrences {
            let count = occurrences.entry(self.position.key()).or_default();
            *count += 1;
            if *count >= 3 {
                self.outcome = Some(Outcome::Repetition);
            }
        }
    }

    pub fn pop(&mut self) -> Option<Move> {
        let Record { played, back } = self.history.pop()?;
        if let Some(occurrences) = &mut self.occurrences
            && let Entry::Occupied(mut count) = occurrences.entry(self.position.key())
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        let (piece, from) = match played {
            Move::Pass => (None, None),
            Move::To(piece, to) => {
                (Some(piece), back.map(|[q, r]| to + Hex::new(q.into(), r.into())))
            }
        };
        self.position.take_back(piece, from, self.last_moved());
        self.outcome = None;
        Some(played)
    }

    /// Lets the game go on from a third occurrence, as records do where nobody claimed the draw.
    pub fn waive_repetition(&mut self) {
        if self.outcome == Some(Outcome::Repetition) {
            self.outcome = None;
        }
    }

    fn last_moved(&self) -> Option<Piece> {
        match self.history.last()? {
            Record { played: Move::To(piece, _), back: Some(_) } => Some(*piece),
            _ => None,
        }
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.position.game_type() == other.position.game_type()
            && self.options() == other.options()
            && self.outcome == other.outcome
            && self.history == other.history
    }
}
