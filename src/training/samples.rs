//! Labelled positions, and their sparse features in batches.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::games::{LabelledGame, read_games};
use crate::bitboard::Bitboard;
use crate::error::Result;
use crate::eval::{Landing, MAX_ROWS, MoveFeatures, SCORE_SCALE, Survey};
use crate::memory;
use crate::piece::{Color, Piece};
use crate::position::{AnyPosition, Move, MoveTable, Position, PositionJob};
use crate::rules::Hive;
use crate::search::score::{PROVEN, WIN};

/// A position's target is this much what followed it, and the rest its own search: TD(λ).
const LAMBDA: f32 = 0.8;

struct Sample {
    position: AnyPosition,
    /// The expected result for the side to move.
    target: f32,
    /// `None` in a lost position, where the move is only the slowest way to lose.
    best: Option<Move>,
}

#[derive(Default)]
pub struct Samples {
    samples: Vec<Sample>,
    /// Shuffled in place of the samples, which are large.
    order: Vec<u32>,
}

impl Samples {
    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// Adds the positions of a file of games.
    pub fn read(&mut self, text: &str) -> Result<()> {
        read_games(text, |game| self.add(game))
    }

    fn add(&mut self, game: LabelledGame) -> Result<()> {
        memory::reserve(&mut self.samples, game.plies.len())?;
        memory::reserve(&mut self.order, game.plies.len())?;
        let mut white_target = game.white_result;
        for ply in game.plies.into_iter().rev() {
            let is_white = ply.position.turn() == Color::White;
            let for_mover = |result: f32| if is_white { result } else { 1.0 - result };
            let searched = 1.0 / (1.0 + (-(ply.score as f32) / SCORE_SCALE as f32).exp());
            // What follows another move than the best says nothing of the position before it.
            let later = white_target.filter(|_| ply.played == ply.best).map_or(searched, for_mover);
            let target = (1.0 - LAMBDA) * searched + LAMBDA * later;
            white_target = Some(for_mover(target));
            // The search finds a win in one without asking the network.
            if ply.score != WIN - 1 {
                let best = (ply.score > -PROVEN).then_some(ply.best);
                self.order.push(self.samples.len() as u32);
                self.samples.push(Sample { position: ply.position, target, best });
            }
        }
        Ok(())
    }

    pub fn shuffle(&mut self, seed: u64) {
        self.order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    }

    fn range(&self, start: usize, count: usize) -> impl Iterator<Item = &Sample> {
        self.order.iter().skip(start).take(count).map(|&index| &self.samples[index as usize])
    }

    /// The features and targets of up to `count` samples.
    pub fn values(&self, start: usize, count: usize) -> Result<(Rows, Vec<f32>)> {
        let mut rows = Rows::default();
        for sample in self.range(start, count) {
            rows.add(&sample.position)?;
        }
        Ok((rows, self.range(start, count).map(|sample| sample.target).collect()))
    }

    /// The moves of those of them that have a choice to learn from.
    pub fn choices(&self, start: usize, count: usize) -> Choices {
        let mut choices = Choices::default();
        for Sample { position, best, .. } in self.range(start, count) {
            if let Some(best @ Move::To(..)) = *best {
                position.run(Choice { choices: &mut choices, best });
            }
        }
        choices
    }
}

/// Lists of rows end to end, and where each begins.
#[derive(Default)]
pub struct Rows {
    pub rows: Vec<i32>,
    pub starts: Vec<i32>,
}

impl Rows {
    /// Adds a position's rows as a new list.
    pub fn add(&mut self, position: &AnyPosition) -> Result<()> {
        memory::reserve(&mut self.rows, MAX_ROWS)?;
        memory::reserve(&mut self.starts, 1)?;
        self.starts.push(i32::try_from(self.rows.len()).map_err(memory::refused)?);
        position.run(self);
        Ok(())
    }
}

impl PositionJob for &mut Rows {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        Survey::of(&Hive::<B>::of(position)).for_each_row(|row| self.rows.push(row as i32));
    }
}

/// The legal moves of some positions. A move's prior is the sum of its piece's weights and its own.
#[derive(Default)]
pub struct Choices {
    /// The rows of the pieces that can move, and for each row its piece: 32 numbers to a position.
    pub piece_rows: Vec<i32>,
    pub row_pieces: Vec<i32>,
    /// For each move: its piece, and its own three rows.
    pub moves: Vec<[i32; 4]>,
    /// For each position, the index of its best move.
    pub best: Vec<i32>,
}

struct Choice<'a> {
    choices: &'a mut Choices,
    best: Move,
}

impl PositionJob for Choice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let (hive, choices) = (Hive::<B>::of(position), self.choices);
        let (survey, mut table) = (Survey::of(&hive), MoveTable::new());
        table.fill(&hive);
        let first_piece = choices.best.len() * Piece::INDICES;
        let number = |piece: Piece| (first_piece + piece.index()) as i32;
        survey.for_each_row_of(table.pieces(), |piece, row| {
            choices.piece_rows.push(row as i32);
            choices.row_pieces.push(number(piece));
        });
        for piece in table.pieces() {
            let features = MoveFeatures::of(&survey, piece);
            for to in table.destinations(piece) {
                if Move::To(piece, position.hex(to)) == self.best {
                    choices.best.push(choices.moves.len() as i32);
                }
                let [a, b, c] = features.rows(&Landing::on(&survey, to)).map(|row| row as i32);
                choices.moves.push([number(piece), a, b, c]);
            }
        }
    }
}
