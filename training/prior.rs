//! Fits the priors: a softmax over the legal moves, toward the one that the search chose.

use hive_core::bitboard::Bitboard;
use hive_core::eval::layout::{MOVE_GROUPS, POSITION_GROUPS};
use hive_core::eval::{Landing, MoveFeatures, Network, PRIOR_SCALE, Survey};
use hive_core::piece::Piece;
use hive_core::position::{AnyPosition, Move, MoveTable, Position, PositionJob};
use hive_core::rules::Hive;
use hive_core::search::score::PROVEN;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::Random;
use crate::factors::{Factored, quantised, real, schedule};
use crate::play::LabelledGame;

const GAMES_PER_BATCH: usize = 16;
const RATE: f32 = 0.02;
const REFINING_RATE: f32 = 0.006;

/// A position's rows for each piece, and each move with its own rows.
#[derive(Default)]
struct Choices {
    piece_rows: Vec<(Piece, usize)>,
    moves: Vec<(Piece, Move, [usize; 3])>,
}

impl PositionJob for &mut Choices {
    type Output = ();
    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let hive = Hive::<B>::of(position);
        let (survey, mut table) = (Survey::of(&hive), MoveTable::new());
        table.fill(&hive);
        self.piece_rows.clear();
        self.moves.clear();
        survey.for_each_row_of(table.pieces(), |piece, row| self.piece_rows.push((piece, row)));
        for piece in table.pieces() {
            let features = MoveFeatures::of(&survey, piece);
            for to in table.destinations(piece) {
                let rows = features.rows(&Landing::on(&survey, to));
                self.moves.push((piece, Move::To(piece, position.hex(to)), rows));
            }
        }
    }
}

impl Choices {
    /// Adds up the gradient, and returns the cross-entropy.
    fn learn(&self, best: Move, table: &mut Factored<1>) -> f32 {
        let mut by_piece = [0.0; Piece::INDICES];
        for &(piece, row) in &self.piece_rows {
            by_piece[piece.index()] += table.rows[row][0];
        }
        let odds = |(piece, _, rows): &(Piece, Move, [usize; 3])| {
            (by_piece[piece.index()] + rows.iter().map(|&row| table.rows[row][0]).sum::<f32>())
                .exp()
        };
        let odds: Vec<f32> = self.moves.iter().map(odds).collect();
        let (total, mut loss, mut errors) = (odds.iter().sum::<f32>(), 0.0, [0.0; Piece::INDICES]);
        for (&(piece, candidate, rows), odds) in self.moves.iter().zip(odds) {
            if candidate == best {
                loss = -(odds / total).ln();
            }
            let error = odds / total - f32::from(candidate == best);
            errors[piece.index()] += error;
            rows.iter().for_each(|&row| table.gradient[row][0] += error);
        }
        for &(piece, row) in &self.piece_rows {
            table.gradient[row][0] += errors[piece.index()];
        }
        loss
    }
}

/// One pass. Returns the mean cross-entropy of its last tenth, each position before it was learned.
pub fn fit(games: &[LabelledGame], network: &mut Network) -> f32 {
    let base = network.priors.iter().map(|&stored| [real(stored, PRIOR_SCALE)]).collect();
    let mut table = Factored::<1>::new(&[POSITION_GROUPS, MOVE_GROUPS].concat(), base, || 0.0);
    let rate = if network.is_untrained() { RATE } else { REFINING_RATE };
    let mut games: Vec<_> = games.iter().collect();
    games.shuffle(&mut Random::seed_from_u64(0));
    let (mut choices, mut loss, mut count) = (Choices::default(), 0.0, 0.0);
    for (number, batch) in games.chunks(GAMES_PER_BATCH).enumerate() {
        let progress = (number * GAMES_PER_BATCH) as f32 / games.len() as f32;
        for game in batch {
            let mut position = AnyPosition::new(game.game_type, false);
            for ply in &game.plies {
                // In a lost position, the move is only the slowest way to lose.
                if ply.score > -PROVEN {
                    position.run(&mut choices);
                    let surprise = choices.learn(ply.best, &mut table);
                    if progress > 0.9 {
                        (loss, count) = (loss + surprise, count + 1.0);
                    }
                }
                position.play(ply.played);
            }
        }
        table.step(schedule(rate, progress), 0.01);
    }
    for (stored, [weight]) in network.priors.iter_mut().zip(table.rows) {
        *stored = quantised(weight, PRIOR_SCALE);
    }
    loss / count
}
