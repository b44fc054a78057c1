//! A game: a position with its history, so that moves can be checked, taken back and repeated.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::hex::Hex;
use crate::piece::{Color, Piece};
use crate::position::{AnyPosition, GameType, Move, Outcome, PieceSum};
use crate::repetition::Occurrences;
use crate::rules::{SetUp, why_illegal};

/// The rules on which players differ. By default only `repetition` is on.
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
    /// The turn was given away. `played` is then the pass.
    is_null: bool,
}

/// A position with its history. It parses from, and displays as, a UHP game string.
///
/// ```
/// use hive_core::{Color, Game};
///
/// let mut game = Game::default();
/// game.push_text("wS1")?;
/// let reply = game.legal_moves()[0];
/// game.push(reply)?;
/// assert_eq!(game.turn(), Color::White);
/// assert!(game.push_text("wS1 wS1-").is_err());
///
/// assert_eq!(game.pop(), Some(reply));
/// assert_eq!(game.to_string(), "Base+MLP;InProgress;Black[1];wS1");
/// assert_eq!(game.to_string().parse::<Game>()?, game);
/// # Ok::<(), hive_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    position: AnyPosition,
    /// `None` for a game from the empty board.
    set_up: Option<Arc<AnyPosition>>,
    history: Vec<Record>,
    /// `None` without the repetition rule. The empty board can't recur, and is left out.
    occurrences: Option<Occurrences>,
    /// The position's, so that a move changes only one term of its key. `None` until it is needed.
    sum: Option<PieceSum>,
    /// For each null move in the history, the counts that it put aside.
    before_nulls: Vec<Option<Occurrences>>,
    outcome: Option<Outcome>,
}

impl Game {
    /// A game on the empty board.
    pub fn new(game_type: GameType, options: Options) -> Self {
        Self {
            position: AnyPosition::new(game_type, options.tournament),
            set_up: None,
            history: Vec::new(),
            occurrences: options.repetition.then(Occurrences::default),
            sum: None,
            before_nulls: Vec::new(),
            outcome: None,
        }
    }

    /// A game that starts from a position, or what is impossible about that position.
    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) fn set_up(set_up: &SetUp, options: Options) -> Result<Self> {
        let position = set_up.position(options.tournament)?;
        let mut game = Self::new(set_up.game_type, options);
        if !position.placed().is_empty() {
            if let Some(occurrences) = &mut game.occurrences {
                occurrences.insert(position.repetition_key(), 1);
            }
            game.outcome = position.outcome();
            game.set_up = Some(Arc::new(position.clone()));
            game.position = position;
        }
        Ok(game)
    }

    /// A copy, or an error where the system refuses the memory.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let mut history = Vec::new();
        history.try_reserve_exact(self.history.len()).map_err(|_| self.too_long())?;
        history.extend_from_slice(&self.history);
        let maps = self.before_nulls.iter().chain([&self.occurrences]).flatten();
        let entries: usize = maps.map(Occurrences::capacity).sum();
        if entries > 2048 {
            // A map is copied as one block, with no way to fail, so the room is tried first.
            Occurrences::default().try_reserve(entries).map_err(|_| self.too_long())?;
        }
        Ok(Self {
            position: self.position.clone(),
            set_up: self.set_up.clone(),
            history,
            occurrences: self.occurrences.clone(),
            sum: self.sum,
            before_nulls: self.before_nulls.clone(),
            outcome: self.outcome,
        })
    }

    #[cold]
    fn too_long(&self) -> Error {
        Error::Memory(format!("there is no memory left for a game of {} plies", self.history.len()))
    }

    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) fn position(&self) -> &AnyPosition {
        &self.position
    }

    /// The pieces that it is played with.
    pub fn game_type(&self) -> GameType {
        self.position.game_type()
    }

    /// The side to move.
    pub fn turn(&self) -> Color {
        self.position.turn()
    }

    /// How many moves both sides have made.
    pub fn ply(&self) -> u32 {
        self.position.ply()
    }

    /// A hash of the position, for a transposition table. It ignores where the hive lies on the
    /// grid and which of two like pieces is where, so a move may not carry over to an equal key.
    pub fn key(&self) -> u64 {
        self.position.key()
    }

    /// A piece's cell, if it is on the board.
    pub fn location(&self, piece: Piece) -> Option<Hex> {
        self.position.location(piece)
    }

    /// The pieces on a cell, from the bottom up.
    pub fn stack_at(&self, hex: Hex) -> Vec<Piece> {
        self.position.stack_at(hex)
    }

    /// Each occupied cell, with its pieces from the bottom up.
    pub fn stacks(&self) -> impl Iterator<Item = (Hex, Vec<Piece>)> {
        let placed = self.position.placed().into_iter();
        placed.filter_map(|piece| {
            let hex =
                self.location(piece).filter(|&hex| self.position.top_at(hex) == Some(piece))?;
            Some((hex, self.stack_at(hex)))
        })
    }

    /// The pieces that a side has yet to place.
    pub fn hand(&self, color: Color) -> impl Iterator<Item = Piece> + use<> {
        (self.position.in_hand() & color.pieces()).into_iter()
    }

    /// How many cells around a side's Queen are occupied. It is 0 while she is in hand.
    pub fn queen_neighbors(&self, color: Color) -> u32 {
        self.position.queen_neighbors(color)
    }

    /// The position before the first move of the history.
    pub(crate) fn start(&self) -> AnyPosition {
        let empty = || AnyPosition::new(self.position.game_type(), self.position.tournament());
        self.set_up.as_deref().cloned().unwrap_or_else(empty)
    }

    /// Whether the game starts anywhere but on the empty board.
    pub(crate) fn is_set_up(&self) -> bool {
        self.set_up.is_some()
    }

    /// The rules that it is played by.
    pub fn options(&self) -> Options {
        Options { tournament: self.position.tournament(), repetition: self.occurrences.is_some() }
    }

    /// How the game ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The moves played, from the first.
    // A null move appears as the pass.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = Move> + ExactSizeIterator {
        self.history.iter().map(|record| record.played)
    }

    /// The legal moves that lead here from an earlier moment of the same game, if there are any.
    pub(crate) fn moves_since(
        &self,
        earlier: &Self,
    ) -> Option<impl Iterator<Item = Move> + use<'_>> {
        let later = self.history.strip_prefix(&earlier.history[..])?;
        let leads_here =
            self.starts_like(earlier) && self.before_nulls.len() == earlier.before_nulls.len();
        leads_here.then(|| later.iter().map(|record| record.played))
    }

    fn starts_like(&self, other: &Self) -> bool {
        self.position.game_type() == other.position.game_type()
            && self.options() == other.options()
            && self.set_up == other.set_up
    }

    pub(crate) fn has_null_move(&self) -> bool {
        !self.before_nulls.is_empty()
    }

    /// For whatever writes the game out.
    pub(crate) fn check_no_null_move(&self) -> Result<()> {
        if !self.has_null_move() {
            return Ok(());
        }
        let later = self.history.iter().skip_while(|record| !record.is_null).count();
        let ply = self.position.ply() as usize - later + 1;
        Err(Error::Invalid(format!(
            "the game can't be written out: ply {ply} is a null move, which no notation has. \
             Take it back with pop(), or write the position with position_string()"
        )))
    }

    /// By repetition key. `None` without the repetition rule.
    pub(crate) fn occurrences(&self) -> Option<&Occurrences> {
        self.occurrences.as_ref()
    }

    /// What `occurrences` would be under the repetition rule.
    pub(crate) fn count_occurrences(&self) -> Occurrences {
        let (mut earlier, mut counts) = (self.clone(), Occurrences::default());
        while earlier.history.last().is_none_or(|record| !record.is_null) {
            *counts.entry(earlier.position.repetition_key()).or_default() += 1;
            if earlier.pop().is_none() {
                break;
            }
        }
        counts
    }

    /// Every legal move, once. That is the pass if there is no other, and none after the end.
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.outcome.is_some() { Vec::new() } else { self.position.legal_moves() }
    }

    /// Whether [`push`](Self::push) would take the move.
    pub fn is_legal(&self, candidate: Move) -> bool {
        self.outcome.is_none() && self.position.is_legal(candidate)
    }

    pub(crate) fn check_not_over(&self) -> Result<()> {
        self.outcome.map_or(Ok(()), |_| Err(Error::illegal("the game is over")))
    }

    /// The move, or the rule that it breaks.
    pub(crate) fn checked(&self, candidate: Move) -> Result<Move> {
        self.check_not_over()?;
        if self.position.is_legal(candidate) {
            Ok(candidate)
        } else {
            Err(Error::illegal(why_illegal(&self.position, candidate)))
        }
    }

    /// Plays a move. An illegal one changes nothing, and its error names the rule that it breaks.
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

    /// Gives the turn away. No position before a null move, nor the one that it leads to, counts
    /// toward a repetition after it.
    pub(crate) fn push_null(&mut self) -> Result<()> {
        self.check_not_over()?;
        let turn = self.position.turn();
        if !self.position.placed().contains(turn.queen()) {
            return Err(Error::illegal(format!(
                "{turn} can't give the turn away: {turn}'s Queen isn't placed yet"
            )));
        }
        if self.history.try_reserve(1).is_err() || self.before_nulls.try_reserve(1).is_err() {
            return Err(self.too_long());
        }
        self.history.push(Record { played: Move::Pass, back: None, is_null: true });
        self.before_nulls.push(self.occurrences.as_mut().map(std::mem::take));
        self.position.play_null();
        Ok(())
    }

    /// Plays a move that is known to be legal.
    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) fn push_legal(&mut self, played: Move) {
        let back = match played {
            Move::Pass => None,
            Move::To(piece, to) => self.position.location(piece).map(|from| from - to),
        };
        let back = back.map(|Hex { q, r }| [q as i8, r as i8]);
        self.history.push(Record { played, back, is_null: false });
        let mut is_third = false;
        if let Some(occurrences) = &mut self.occurrences {
            let sum = self.sum.get_or_insert_with(|| self.position.piece_sum());
            self.position.play_with_sum(played, sum);
            let count = occurrences.entry(self.position.repetition_key_from(*sum)).or_default();
            *count += 1;
            is_third = *count >= 3;
        } else {
            self.position.play(played);
        }
        self.outcome = if is_third { Some(Outcome::Repetition) } else { self.position.outcome() };
    }

    /// Takes back the last move, if there is one.
    pub fn pop(&mut self) -> Option<Move> {
        let Record { played, back, is_null } = self.history.pop()?;
        let sum = self.sum.take();
        if is_null {
            self.occurrences = self.before_nulls.pop().flatten();
        } else if let Some(occurrences) = &mut self.occurrences
            && let Entry::Occupied(mut count) = occurrences.entry(
                self.position.repetition_key_from(sum.unwrap_or_else(|| self.position.piece_sum())),
            )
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
        match self.history.last() {
            Some(Record { played: Move::To(piece, _), back: Some(_), .. }) => Some(*piece),
            Some(_) => None,
            None => self.set_up.as_ref()?.last_moved(),
        }
    }
}

/// A new game with all three expansions.
impl Default for Game {
    fn default() -> Self {
        Self::new(GameType::FULL, Options::default())
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.starts_like(other) && self.outcome == other.outcome && self.history == other.history
    }
}
