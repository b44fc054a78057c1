//! Many games, stepped together. A game that has ended is reset by the next step.
//!
//! A step checks all actions and reserves its memory first, so it steps all games or none.

mod episode;
mod opponent;
mod stream;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::encoding::{self, ACTIONS, Action, Describe, MOST_ACTIONS, Observation, PASS};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::memory;
use crate::parallel::{for_each, parts, try_for_each};
use episode::Episode;
pub use opponent::{EnginePlayer, Opponents, Order, SavedSeat};
pub use stream::SavedStream;
use stream::Stream;

/// Fewer games than this aren't worth a thread.
const GAMES_PER_THREAD: usize = 64;
/// A block is one task for a thread. It is small, so that the threads finish together.
const BLOCK: usize = 16;

/// Up to `BLOCK` games, with their legal actions end to end. A finished game has only the pass.
#[repr(align(64))]
struct Block {
    episodes: Vec<Episode>,
    /// Its capacity is the most actions that the games can have, so it never reallocates.
    actions: Vec<Action>,
    offsets: [u16; BLOCK + 1],
}

impl Block {
    fn legal(&self, game: usize) -> &[Action] {
        &self.actions[self.offsets[game].into()..self.offsets[game + 1].into()]
    }

    fn lists(&self) -> impl ExactSizeIterator<Item = &[Action]> {
        (0..self.episodes.len()).map(|game| self.legal(game))
    }

    /// Lets `change` play on each game, then writes the game's observation and lists its actions.
    fn update(
        &mut self,
        observations: &mut [Observation],
        mut change: impl FnMut(usize, &mut Episode),
    ) {
        let actions = &mut self.actions;
        actions.clear();
        for (game, (episode, observation)) in self.episodes.iter_mut().zip(observations).enumerate()
        {
            change(game, episode);
            episode.position.run(Describe { observation, actions });
            if episode.is_over {
                actions.truncate(self.offsets[game].into());
                actions.push(PASS);
            }
            self.offsets[game + 1] = actions.len() as u16;
        }
    }
}

/// The result of a step in one game.
#[derive(Clone, Copy, Default)]
pub struct Report {
    /// For the side that acted: 1 for a win, -1 for a loss.
    pub reward: i8,
    pub terminated: bool,
    pub truncated: bool,
    /// The side that acted.
    pub mover: u8,
    pub turn: u8,
}

/// One game for all to start from, or one for each.
struct Starts(Vec<Game>);

impl Starts {
    fn of(&self, index: usize) -> &Game {
        self.0.get(index).unwrap_or(&self.0[0])
    }
}

/// All that is needed to make a `VectorEnv` again.
pub struct Saved {
    pub starts: Vec<Game>,
    /// Each game's actions since its start, and whether it is over.
    pub episodes: Vec<(Vec<Action>, bool)>,
    pub max_plies: usize,
    pub threads: usize,
    pub random: SavedStream,
}

pub struct VectorEnv {
    starts: Starts,
    blocks: Vec<Block>,
    games: usize,
    max_plies: usize,
    threads: usize,
    random: Stream,
}

impl VectorEnv {
    /// `starts` has one game for all to start from, or one for each.
    pub fn new(
        starts: Vec<Game>,
        games: usize,
        max_plies: usize,
        seed: u64,
        threads: usize,
    ) -> Result<Self> {
        let count = starts.len();
        if count != 1 && count != games {
            return Err(Error::Invalid(format!("{games} games need as many starts, not {count}")));
        }
        if let Some(index) = starts.iter().position(|start| start.outcome().is_some()) {
            let which = if count == 1 { String::new() } else { format!("game {index}: ") };
            return Err(Error::Invalid(which + "the game to start from is over"));
        }
        let starts = Starts(starts);
        let block = |first: usize| {
            let indices = first..games.min(first + BLOCK);
            let episodes =
                memory::try_collect(indices.map(|index| Episode::new(starts.of(index))))?;
            let mut block = Block { episodes, actions: Vec::new(), offsets: [0; BLOCK + 1] };
            memory::reserve(&mut block.actions, block.episodes.len() * MOST_ACTIONS)?;
            block.update(&mut [Observation::default(); BLOCK], |_, _| {});
            Ok(block)
        };
        let blocks = memory::try_collect((0..games).step_by(BLOCK).map(block))
            .map_err(|error| error.within(format!("can't hold {games} games: ")))?;
        let random = Stream::new(seed);
        Ok(Self { starts, blocks, games, max_plies, threads, random })
    }

    pub fn games(&self) -> usize {
        self.games
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random = Stream::new(seed);
    }

    pub fn save(&self) -> Result<Saved> {
        let episode = |index| {
            let episode = self.episode(index);
            Ok((memory::collect(episode.played().iter().copied())?, episode.is_over))
        };
        Ok(Saved {
            starts: memory::try_collect(self.starts.0.iter().map(Game::try_clone))?,
            episodes: memory::try_collect((0..self.games).map(episode))?,
            max_plies: self.max_plies,
            threads: self.threads,
            random: self.random.save(),
        })
    }

    /// Replays the saved games, and checks each action.
    pub fn restored(saved: Saved) -> Result<Self> {
        let Saved { starts, episodes, max_plies, threads, random } = saved;
        let mut env = Self::new(starts, episodes.len(), max_plies, 0, threads)?;
        env.random = Stream::restored(random);
        for (index, (actions, is_over)) in episodes.iter().enumerate() {
            let start = env.starts.of(index);
            let episode = &mut env.blocks[index / BLOCK].episodes[index % BLOCK];
            let mut game = start.try_clone()?;
            episode.reserve(actions.len())?;
            for &action in actions {
                game.push(encoding::checked(&game, action.into())?)?;
                episode.play(action, start);
            }
            episode.is_over |= is_over;
        }
        for block in &mut env.blocks {
            block.update(&mut [Observation::default(); BLOCK], |_, _| {});
        }
        Ok(env)
    }

    pub fn reset(&mut self, observations: &mut [Observation]) -> Result<Vec<Report>> {
        let mut reports = self.blank_reports()?;
        self.update(observations, &mut reports, |_, episode, start, report| {
            episode.restart(start);
            report.turn = episode.position.turn() as u8;
        });
        Ok(reports)
    }

    /// Plays one ply of each game, for whichever side is to move.
    pub fn step(
        &mut self,
        actions: &[i64],
        observations: &mut [Observation],
    ) -> Result<Vec<Report>> {
        let (mut reports, max_plies) = (self.blank_reports()?, self.max_plies);
        self.prepare(1, &mut reports, |index, episode, start, legal, _| {
            match episode.is_over || is_among(legal, actions[index]) {
                true => Ok(()),
                false => Err(refusal(index, &episode.game(start)?, actions[index])),
            }
        })?;
        self.update(observations, &mut reports, |index, episode, start, report| {
            let mover = episode.position.turn();
            if episode.is_over {
                episode.restart(start);
            } else {
                episode.play(actions[index] as Action, start);
                episode.is_over |= episode.plies() >= max_plies;
            }
            *report = Report {
                reward: episode.reward(mover),
                terminated: episode.outcome.is_some(),
                truncated: episode.is_over && episode.outcome.is_none(),
                mover: mover as u8,
                turn: episode.position.turn() as u8,
            };
        });
        Ok(reports)
    }

    fn stepping_threads(&self) -> usize {
        self.threads.min(self.games.div_ceil(GAMES_PER_THREAD))
    }

    fn blank_reports(&self) -> Result<Vec<Report>> {
        memory::collect(std::iter::repeat_n(Report::default(), self.games))
    }

    /// The part of a step that can fail. It makes room for `plies` plies in each game, and calls
    /// `check` with the game's index, episode, start, legal actions and entry of `states`.
    fn prepare<S: Send>(
        &mut self,
        plies: usize,
        states: &mut [S],
        check: impl Fn(usize, &Episode, &Game, &[Action], &mut S) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.stepping_threads();
        let tasks = self.blocks.iter_mut().zip(states.chunks_mut(BLOCK)).enumerate();
        try_for_each(tasks, threads, |(number, (block, states))| {
            for (game, state) in states.iter_mut().enumerate() {
                let index = number * BLOCK + game;
                block.episodes[game].reserve(plies)?;
                let start = self.starts.of(index);
                check(index, &block.episodes[game], start, block.legal(game), state)?;
            }
            Ok(())
        })
    }

    /// The part of a step that can't fail. It calls `change` with each game's index, episode, start
    /// and entry of `states`, then writes the observations.
    fn update<S: Send>(
        &mut self,
        observations: &mut [Observation],
        states: &mut [S],
        change: impl Fn(usize, &mut Episode, &Game, &mut S) + Sync,
    ) {
        let threads = self.stepping_threads();
        let outputs = observations.chunks_mut(BLOCK).zip(states.chunks_mut(BLOCK));
        let tasks = self.blocks.iter_mut().zip(outputs).enumerate();
        for_each(tasks, threads, |(number, (block, (observations, states)))| {
            block.update(observations, |game, episode| {
                let index = number * BLOCK + game;
                change(index, episode, self.starts.of(index), &mut states[game]);
            });
        });
    }

    pub fn write_masks(&self, masks: &mut [[u8; ACTIONS]]) {
        for_each(
            self.blocks.iter().zip(masks.chunks_mut(BLOCK)),
            self.stepping_threads(),
            |(block, masks)| {
                block
                    .lists()
                    .zip(masks)
                    .for_each(|(legal, mask)| encoding::write_mask(legal, mask));
            },
        );
    }

    pub fn legal_action_count(&self) -> usize {
        self.blocks.iter().map(|block| block.actions.len()).sum()
    }

    /// Writes all games' legal actions end to end, and the offset at which each game's actions end.
    pub fn write_legal_actions(&self, ends: &mut [i64], actions: &mut [Action]) -> Result<()> {
        let mut first = 0;
        for (block, ends) in self.blocks.iter().zip(ends.chunks_mut(BLOCK)) {
            for (end, &offset) in ends.iter_mut().zip(&block.offsets[1..]) {
                *end = first + i64::from(offset);
            }
            first += block.actions.len() as i64;
        }
        let parts = parts(actions, self.blocks.iter().map(|block| block.actions.len()))?;
        for_each(self.blocks.iter().zip(parts), self.stepping_threads(), |(block, part)| {
            part.copy_from_slice(&block.actions);
        });
        Ok(())
    }

    /// Writes one legal action for each game, uniformly at random.
    pub fn sample_actions(&mut self, chosen: &mut [i64]) {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.random.draw());
        for (block, chosen) in self.blocks.iter().zip(chosen.chunks_mut(BLOCK)) {
            for (legal, chosen) in block.lists().zip(chosen) {
                *chosen = legal[random.random_range(..legal.len())].into();
            }
        }
    }

    /// One game with its history.
    pub fn game(&self, index: usize) -> Result<Game> {
        self.episode(index).game(self.starts.of(index))
    }

    fn episode(&self, index: usize) -> &Episode {
        &self.blocks[index / BLOCK].episodes[index % BLOCK]
    }
}

fn is_among(legal: &[Action], action: i64) -> bool {
    Action::try_from(action).is_ok_and(|action| legal.contains(&action))
}

/// The error for an action that isn't legal in a game.
fn refusal(index: usize, game: &Game, action: i64) -> Error {
    let error = encoding::checked(game, action).expect_err("it isn't legal");
    error.within(format!("game {index}, action {action}: "))
}
