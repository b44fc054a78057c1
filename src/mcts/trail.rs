//! A game of self-play: when it ends, and what is recorded of each move.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Verdict;
use crate::encoding::{self, Action, Observation, Observe};
use crate::error::Result;
use crate::game::Game;
use crate::memory;
use crate::piece::Color;

#[derive(Clone, Copy)]
pub struct Plan {
    pub max_plies: usize,
    /// After so many plies the temperature is 0.
    pub temperature_plies: usize,
    /// A side resigns once its search's value is below this.
    pub resign: f64,
    /// The share of games in which nobody resigns.
    pub play_out: f64,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Won(Color),
    Drawn,
    Truncated,
}

pub struct Trail {
    pub number: u64,
    pub ending: Option<Ending>,
    /// These have an entry for each move that was played.
    pub observations: Vec<Observation>,
    pub actions: Vec<Action>,
    pub values: Vec<f32>,
    pub legal_counts: Vec<i64>,
    /// These have an entry for each legal move.
    pub legal_actions: Vec<Action>,
    pub policies: Vec<f32>,
    plan: Plan,
    random: Xoshiro256PlusPlus,
}

impl Trail {
    pub fn new(number: u64, seed: u64, mut plan: Plan) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        if random.random::<f64>() < plan.play_out {
            plan.resign = f64::NEG_INFINITY;
        }
        Self {
            number,
            ending: None,
            observations: Vec::new(),
            actions: Vec::new(),
            values: Vec::new(),
            legal_counts: Vec::new(),
            legal_actions: Vec::new(),
            policies: Vec::new(),
            plan,
            random,
        }
    }

    /// The seed of the next search. It also ends the temperature, when that is due.
    pub(super) fn prepare(&mut self, temperature: &mut f64) -> u64 {
        if self.actions.len() >= self.plan.temperature_plies {
            *temperature = 0.0;
        }
        self.random.random()
    }

    /// Records a search, and plays its move. A side that resigns does so after that move, so that
    /// every game has a position.
    pub(super) fn play(&mut self, game: &mut Game, verdict: &Verdict) -> Result<()> {
        append(&mut self.observations, &[game.position().run(Observe)])?;
        append(&mut self.actions, &[verdict.choice])?;
        append(&mut self.values, &[verdict.value as f32])?;
        append(&mut self.legal_counts, &[verdict.actions.len() as i64])?;
        append(&mut self.legal_actions, &verdict.actions)?;
        append(&mut self.policies, &verdict.policy)?;
        game.push(encoding::decode(game.position(), verdict.choice).expect("it is legal"))?;
        self.ending = match game.outcome() {
            Some(outcome) => Some(outcome.winner().map_or(Ending::Drawn, Ending::Won)),
            None if verdict.value < self.plan.resign => Some(Ending::Won(game.turn())),
            None => (self.actions.len() >= self.plan.max_plies).then_some(Ending::Truncated),
        };
        Ok(())
    }
}

fn append<T: Copy>(items: &mut Vec<T>, more: &[T]) -> Result<()> {
    memory::reserve(items, more.len())?;
    items.extend_from_slice(more);
    Ok(())
}
