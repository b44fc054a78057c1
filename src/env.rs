//! Many games, stepped together. A game that has ended is reset by the next step.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::encoding::{self, ACTIONS, Action, Describe, Observation, PASS};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::parallel::for_each;
use crate::position::{AnyPosition, Move, Outcome, PieceSum};
use crate::repetition::KeyLog;

/// Fewer games than this aren't worth a thread.
const GAMES_PER_THREAD: usize = 128;
/// Small, so that the threads finish together.
const GAMES_PER_TASK: usize = 32;

/// Leaner than a `Game`: it can't take moves back, and replays them to give one.
#[derive(Clone)]
struct Episode {
    position: AnyPosition,
    sum: PieceSum,
    played: Vec<Action>,
    /// The keys since the last placement: no earlier position can recur.
    keys: KeyLog,
    /// Only the pass, once the episode is over.
    legal: Vec<Action>,
    is_over: bool,
}

/// What a step tells of one game.
#[derive(Clone, Copy, Default)]
pub struct Report {
    /// For the side that moved: 1 for a win, -1 for a loss.
    pub reward: i8,
    pub terminated: bool,
    pub truncated: bool,
    pub mover: u8,
    pub turn: u8,
}

pub struct VectorEnv {
    start: Game,
    first: Episode,
    first_observation: Observation,
    episodes: Vec<Episode>,
    max_plies: usize,
    threads: usize,
    random: Xoshiro256PlusPlus,
}

impl VectorEnv {
    pub fn new(
        start: Game,
        games: usize,
        max_plies: usize,
        seed: u64,
        threads: usize,
    ) -> Result<Self> {
        if start.outcome().is_some() {
            return Err(Error::Invalid("the game to start from is over".into()));
        }
        let (position, mut legal, mut observation) =
            (start.position().clone(), Vec::new(), Observation::default());
        position.run(Describe { observation: &mut observation, actions: &mut legal });
        let first = Episode {
            sum: position.piece_sum(),
            position,
            played: Vec::new(),
            keys: KeyLog::default(),
            legal,
            is_over: false,
        };
        let mut episodes = Vec::new();
        episodes
            .try_reserve_exact(games)
            .map_err(|_| Error::Memory(format!("can't allocate {games} games")))?;
        episodes.resize(games, first.clone());
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let threads = threads.min(games.div_ceil(GAMES_PER_THREAD));
        Ok(Self {
            start,
            first,
            first_observation: observation,
            episodes,
            max_plies,
            threads,
            random,
        })
    }

    pub fn games(&self) -> usize {
        self.episodes.len()
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    pub fn reset(&mut self, observations: &mut [Observation]) {
        self.episodes.iter_mut().for_each(|episode| episode.reset(&self.first));
        observations.fill(self.first_observation);
    }

    /// Steps all games, or none if any action is illegal.
    pub fn step(
        &mut self,
        actions: &[i64],
        observations: &mut [Observation],
    ) -> Result<Vec<Report>> {
        for (index, (episode, &action)) in self.episodes.iter().zip(actions).enumerate() {
            let is_legal =
                Action::try_from(action).is_ok_and(|action| episode.legal.contains(&action));
            if !is_legal && !episode.is_over {
                let error =
                    encoding::checked(&self.game(index), action).expect_err("it isn't legal");
                return Err(error.within(format!("game {index}, action {action}: ")));
            }
        }
        let mut reports = vec![Report::default(); self.episodes.len()];
        let inputs = self.episodes.chunks_mut(GAMES_PER_TASK).zip(actions.chunks(GAMES_PER_TASK));
        let outputs =
            observations.chunks_mut(GAMES_PER_TASK).zip(reports.chunks_mut(GAMES_PER_TASK));
        for_each(
            inputs.zip(outputs),
            self.threads,
            |((episodes, actions), (observations, reports))| {
                for (index, episode) in episodes.iter_mut().enumerate() {
                    let (observation, report) = (&mut observations[index], &mut reports[index]);
                    report.mover = episode.position.turn() as u8;
                    if episode.is_over {
                        episode.reset(&self.first);
                        *observation = self.first_observation;
                    } else {
                        episode.step(
                            actions[index] as Action,
                            &self.start,
                            self.max_plies,
                            observation,
                            report,
                        );
                    }
                    report.turn = episode.position.turn() as u8;
                }
            },
        );
        Ok(reports)
    }

    pub fn write_masks(&self, masks: &mut [[u8; ACTIONS]]) {
        let tasks = self.episodes.chunks(GAMES_PER_TASK).zip(masks.chunks_mut(GAMES_PER_TASK));
        for_each(tasks, self.threads, |(episodes, masks)| {
            for (episode, mask) in episodes.iter().zip(masks) {
                encoding::write_mask(&episode.legal, mask);
            }
        });
    }

    pub fn legal_actions(&self) -> impl Iterator<Item = &[Action]> + Clone {
        self.episodes.iter().map(|episode| &episode.legal[..])
    }

    pub fn sample_actions(&mut self) -> Vec<i64> {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.random.random());
        self.legal_actions()
            .map(|legal| legal.choose(random).copied().unwrap_or(PASS).into())
            .collect()
    }

    pub fn game(&self, index: usize) -> Game {
        let mut game = self.start.clone();
        for &action in &self.episodes[index].played {
            game.push_legal(encoding::decode(game.position(), action).expect("it was legal"));
        }
        game
    }
}

impl Episode {
    fn reset(&mut self, first: &Self) {
        self.position.clone_from(&first.position);
        self.sum = first.sum;
        self.played.clear();
        self.keys.clear();
        self.legal.clone_from(&first.legal);
        self.is_over = false;
    }

    fn step(
        &mut self,
        action: Action,
        start: &Game,
        max_plies: usize,
        observation: &mut Observation,
        report: &mut Report,
    ) {
        let mover = self.position.turn();
        let legal = encoding::decode(&self.position, action).expect("it is legal");
        if matches!(legal, Move::To(piece, _) if !self.position.placed().contains(piece)) {
            self.keys.clear();
        }
        let key = self.position.play_with_sum(legal, &mut self.sum);
        self.played.push(action);
        let outcome = self.position.outcome().or_else(|| self.repetition(key, start));
        self.position.run(Describe { observation, actions: &mut self.legal });
        report.reward = outcome
            .and_then(Outcome::winner)
            .map_or(0, |winner| if winner == mover { 1 } else { -1 });
        report.terminated = outcome.is_some();
        report.truncated = !report.terminated && self.played.len() >= max_plies;
        self.is_over = report.terminated || report.truncated;
        if self.is_over {
            self.legal.clear();
            self.legal.push(PASS);
        }
    }

    fn repetition(&mut self, key: u64, start: &Game) -> Option<Outcome> {
        let earlier = start.occurrences()?.get(&key).copied().unwrap_or(0) + self.keys.add(key);
        (earlier >= 2).then_some(Outcome::Repetition)
    }
}
