//! Uniform random games.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::bitboard::Bitboard;
use crate::game::Game;
use crate::parallel::{Interrupt, share_out};
use crate::piece::Color;
use crate::position::{AnyPosition, MovePicker, Outcome, Position, PositionJob};
use crate::repetition::{KeyLog, Occurrences};
use crate::rules::{Hive, repetition_key};

/// Games share a random stream in batches, which makes the result independent of the threads.
const BATCH: usize = 32;
const PLIES_BETWEEN_POLLS: u64 = 1 << 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub white_wins: u64,
    pub black_wins: u64,
    pub draws: u64,
    pub unfinished: u64,
    pub plies: u64,
}

pub struct Playouts {
    pub games: usize,
    /// The plies that each game may add.
    pub max_plies: u64,
    pub seed: u64,
    pub threads: usize,
}

impl Playouts {
    pub fn run(&self, game: &Game, interrupt: &Interrupt) -> Tally {
        let play_batch = |(tally, seen): &mut (Tally, KeyLog), batch: usize| {
            let stream =
                Xoshiro256PlusPlus::seed_from_u64(self.seed).random::<u64>() ^ batch as u64;
            let random = &mut Xoshiro256PlusPlus::seed_from_u64(stream);
            for _ in 0..BATCH.min(self.games - batch * BATCH) {
                let mut walk = Walk { game, random, seen, plies: 0, limit: 0 };
                let outcome = walk.play(self.max_plies, interrupt);
                tally.plies += walk.plies;
                *match outcome.map(Outcome::winner) {
                    Some(Some(Color::White)) => &mut tally.white_wins,
                    Some(Some(Color::Black)) => &mut tally.black_wins,
                    Some(None) => &mut tally.draws,
                    None => &mut tally.unfinished,
                } += 1;
            }
        };
        let workers = share_out(self.games.div_ceil(BATCH), self.threads, interrupt, play_batch);
        workers.iter().fold(Tally::default(), |sum, (tally, _)| Tally {
            white_wins: sum.white_wins + tally.white_wins,
            black_wins: sum.black_wins + tally.black_wins,
            draws: sum.draws + tally.draws,
            unfinished: sum.unfinished + tally.unfinished,
            plies: sum.plies + tally.plies,
        })
    }
}

struct Walk<'a> {
    game: &'a Game,
    random: &'a mut Xoshiro256PlusPlus,
    seen: &'a mut KeyLog,
    plies: u64,
    /// The ply at which the present stretch ends.
    limit: u64,
}

impl Walk<'_> {
    fn play(&mut self, max_plies: u64, interrupt: &Interrupt) -> Option<Outcome> {
        self.seen.clear();
        let (mut position, mut outcome) = (self.game.position().clone(), self.game.outcome());
        while outcome.is_none() && self.plies < max_plies {
            if self.plies == self.limit {
                if self.plies > 0 && interrupt.is_raised() {
                    break;
                }
                self.limit = max_plies.min(self.plies + PLIES_BETWEEN_POLLS);
            }
            (position, outcome) = position.run(&mut *self);
        }
        outcome
    }

    #[inline(always)]
    fn is_third_occurrence(&mut self, key: u64, before: &Occurrences, may_precede: bool) -> bool {
        let earlier = if may_precede { before.get(&key).copied().unwrap_or(0) } else { 0 };
        earlier + self.seen.add(key) >= 2
    }
}

/// Plays one stretch: until the game ends, the limit is reached, or the hive needs a new frame.
impl PositionJob for &mut Walk<'_> {
    type Output = (AnyPosition, Option<Outcome>);

    #[inline(always)]
    fn run<B: Bitboard>(self, start: &Position<B::Window>) -> Self::Output {
        let placed_before = self.game.position().placed();
        let (mut position, mut sum) = (*start, start.piece_sum());
        let mut picker = MovePicker::new();
        loop {
            let hive = Hive::<B>::of(&position);
            let number = self.random.random_range(0..picker.fill(&hive));
            let chosen = picker.nth(&hive, number);
            position.play_with_sum::<B>(chosen, &mut sum);
            self.plies += 1;
            let mut outcome = position.outcome();
            if let Some(before) = self.game.occurrences()
                && self.is_third_occurrence(
                    repetition_key::<B>(&position, sum),
                    before,
                    position.placed() == placed_before,
                )
            {
                outcome = Some(Outcome::Repetition);
            }
            if position.needs_new_frame(chosen) {
                return (position.reframed(), outcome);
            }
            if outcome.is_some() || self.plies == self.limit {
                return ((&position).into(), outcome);
            }
        }
    }
}
