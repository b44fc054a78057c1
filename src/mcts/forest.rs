//! The searches of many games, kept in step so that their leaves form one batch.

use std::collections::VecDeque;
use std::sync::Mutex;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::cache::Cache;
use super::search::{Reuse, Search, check_and_normalise};
use super::{Settings, Trail, Verdict};
use crate::encoding::{self, ACTIONS, Action, Observation};
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::memory;
use crate::parallel::{Interrupt, for_each, parts, share_out, try_for_each};
use crate::position::Move;

/// Fewer leaves than this aren't worth a thread.
const LEAVES_PER_THREAD: usize = 32;
/// Few, so that the threads finish together.
const LEAVES_PER_TASK: usize = 8;
/// The rounds that a search runs at a stretch with the engine's network: few if the games share a
/// time limit, and more in self-play, where finished games are replaced in between.
const TIMED_ROUNDS: usize = 16;
const SELF_PLAY_ROUNDS: usize = 1024;

/// A count of a batch's leaves and of their legal actions: its size, or a place in it.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub rows: usize,
    pub actions: usize,
}

impl Extent {
    fn add(&mut self, rows: usize, actions: usize) {
        (self.rows, self.actions) = (self.rows + rows, self.actions + actions);
    }
}

/// The part of the batch that the searches of one task have added.
#[derive(Clone, Copy, Default)]
struct Share {
    start: Extent,
    size: Extent,
}

pub struct Forest {
    settings: Settings,
    threads: usize,
    searches: Vec<Search>,
    shares: Vec<Share>,
    batch: Extent,
    cache: Cache,
    /// Whether the next answers will show if the reused trees are of another network.
    checks_trees: bool,
    random: Xoshiro256PlusPlus,
}

impl Forest {
    pub fn new(settings: Settings, seed: u64, threads: usize, cache_bytes: usize) -> Self {
        Self {
            settings,
            threads,
            searches: Vec::new(),
            shares: Vec::new(),
            batch: Extent::default(),
            cache: Cache::new(cache_bytes),
            checks_trees: false,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    pub fn clear(&mut self) {
        (self.searches, self.shares, self.batch) = Default::default();
        self.cache.free();
    }

    /// Begins a search of each game, with its own settings and perhaps its own seed. The cache is
    /// emptied, as the network may have changed.
    ///
    /// Each game takes over the tree of a game that it continues. Games keep their order as others
    /// end and drop out, so the match is looked for from the last one on.
    pub fn begin(
        &mut self,
        games: Vec<Game>,
        settings: &[Settings],
        seeds: Option<Vec<u64>>,
        reuse: Reuse,
    ) -> Result<()> {
        if let Some(index) = games.iter().position(|game| game.outcome().is_some()) {
            return Err(Error::Invalid(format!(
                "game {index} is over, so there is nothing to search"
            )));
        }
        self.settings = settings.first().copied().unwrap_or(self.settings);
        self.checks_trees = reuse == Reuse::IfUnchanged;
        self.cache.clear();
        let mut old = VecDeque::from(std::mem::take(&mut self.searches));
        memory::reserve(&mut self.searches, games.len())?;
        for (index, game) in games.iter().enumerate() {
            let may_skip = (old.len() + index).saturating_sub(games.len());
            let is_earlier = |search: &Search| game.moves_since(search.game()).is_some();
            old.drain(..old.iter().take(may_skip + 1).position(is_earlier).unwrap_or(0));
            self.searches.push(old.pop_front().unwrap_or_else(|| Search::new(self.settings)));
        }
        let seeds = match seeds {
            Some(seeds) => seeds,
            None => memory::collect(games.iter().map(|_| self.random.random()))?,
        };
        let threads = self.threads();
        let tasks = self.searches.iter_mut().zip(games).zip(settings).zip(seeds);
        try_for_each(tasks, threads, |(((search, game), &settings), seed)| {
            search.begin(game, settings, seed, reuse)
        })
    }

    /// Starts games of self-play beside those that are running, in the places of finished ones.
    pub fn add_games(&mut self, games: impl Iterator<Item = (Game, Trail)>) -> Result<()> {
        let mut place = 0;
        for (game, trail) in games {
            while self.searches.get(place).is_some_and(|search| search.trail.is_some()) {
                place += 1;
            }
            if place == self.searches.len() {
                memory::reserve(&mut self.searches, 1)?;
                self.searches.push(Search::new(self.settings));
            }
            self.searches[place].begin_self_play(game, self.settings, trail)?;
        }
        Ok(())
    }

    /// Takes out the games of self-play that have ended.
    pub fn finished_games(&mut self) -> impl Iterator<Item = (Trail, &Game)> {
        self.searches.iter_mut().filter_map(|search| {
            Some((search.trail.take_if(|trail| trail.ending.is_some())?, search.game()))
        })
    }

    /// Whether every search has ended, or a game of self-play has and can be replaced.
    pub fn is_paused(&self) -> bool {
        let mut trails = self.searches.iter().filter_map(|search| search.trail.as_ref());
        self.searches.iter().all(Search::is_done) || trails.any(|trail| trail.ending.is_some())
    }

    /// The size of the batch that is laid out.
    pub fn batch(&self) -> Extent {
        self.batch
    }

    /// Makes a batch of the leaves that wait, less those that are in the cache or in it already.
    /// It can be empty before the end. `advance` must follow.
    pub fn lay_out(&mut self) -> Result<()> {
        self.cache.make_room();
        self.batch = Extent::default();
        self.shares.clear();
        let per_task = self.searches_per_task();
        memory::reserve(&mut self.shares, self.searches.len().div_ceil(per_task))?;
        for searches in self.searches.chunks_mut(per_task) {
            let mut size = Extent::default();
            for leaf in searches.iter_mut().flat_map(Search::waiting_mut) {
                (leaf.answer, leaf.is_sent) =
                    self.cache.find_or_add(leaf.key, leaf.actions.len())?;
                if leaf.is_sent {
                    size.add(1, leaf.actions.len());
                }
            }
            self.shares.push(Share { start: self.batch, size });
            self.batch.add(size.rows, size.actions);
        }
        Ok(())
    }

    /// Writes the batch's observations and masks.
    pub fn write_dense(
        &self,
        observations: &mut [Observation],
        masks: &mut [[u8; ACTIONS]],
    ) -> Result<()> {
        let outputs = self.by_rows(observations)?.into_iter().zip(self.by_rows(masks)?);
        for_each(self.tasks().zip(outputs), self.threads(), |(searches, (observations, masks))| {
            for (row, (observation, actions)) in leaves(searches).enumerate() {
                observations[row] = *observation;
                encoding::write_mask(actions, &mut masks[row]);
            }
        });
        Ok(())
    }

    /// Writes the batch's observations, its legal actions end to end, and where each row's end.
    pub fn write_sparse(
        &self,
        observations: &mut [Observation],
        ends: &mut [i64],
        actions: &mut [Action],
    ) -> Result<()> {
        let lists = parts(actions, self.shares.iter().map(|share| share.size.actions))?;
        let outputs = self.by_rows(observations)?.into_iter().zip(self.by_rows(ends)?).zip(lists);
        let tasks = self.tasks().zip(&self.shares).zip(outputs);
        for_each(tasks, self.threads(), |((searches, share), ((observations, ends), list))| {
            let mut written = 0;
            for (row, (observation, actions)) in leaves(searches).enumerate() {
                observations[row] = *observation;
                list[written..][..actions.len()].copy_from_slice(actions);
                written += actions.len();
                ends[row] = (share.start.actions + written) as i64;
            }
        });
        Ok(())
    }

    /// Takes the batch's evaluations, and gathers more leaves. `evaluate` gets a leaf's place in the
    /// batch and its legal actions, writes their priors, and returns its value.
    pub fn advance(
        &mut self,
        evaluate: impl Fn(Extent, &[Action], &mut [f32]) -> f32 + Sync,
    ) -> Result<()> {
        self.store(evaluate)?;
        let (per_task, threads, cache) = (self.searches_per_task(), self.threads(), &self.cache);
        // One root that has changed shows that the network has, also for the other games.
        if std::mem::take(&mut self.checks_trees)
            && self.searches.iter().any(|search| search.is_outdated(cache))
        {
            self.searches.iter_mut().try_for_each(Search::drop_reused_tree)?;
        }
        try_for_each(self.searches.chunks_mut(per_task), threads, |searches| {
            searches.iter_mut().try_for_each(|search| search.advance(cache))
        })
    }

    /// Checks the batch's evaluations, and puts them in the cache. The error is that of the first
    /// game that has one, whatever the threads.
    fn store(
        &mut self,
        evaluate: impl Fn(Extent, &[Action], &mut [f32]) -> f32 + Sync,
    ) -> Result<()> {
        let (per_task, threads) = (self.searches_per_task(), self.threads());
        let (priors, values) = self.cache.newest(self.batch.rows, self.batch.actions);
        let priors = parts(priors, self.shares.iter().map(|share| share.size.actions))?;
        let values = parts(values, self.shares.iter().map(|share| share.size.rows))?;
        let tasks = self.searches.chunks(per_task).zip(&self.shares).zip(priors).zip(values);
        try_for_each(tasks.enumerate(), threads, |(task, (((searches, share), priors), values))| {
            let (start, mut place) = (share.start, share.start);
            for (index, search) in (task * per_task..).zip(searches) {
                for (_, actions) in leaves(std::slice::from_ref(search)) {
                    let priors = &mut priors[place.actions - start.actions..][..actions.len()];
                    let value = evaluate(place, actions, priors);
                    check_and_normalise(priors, value)
                        .map_err(|error| error.within(format!("game {index}: ")))?;
                    values[place.rows - start.rows] = value;
                    place.add(1, actions.len());
                }
            }
            Ok(())
        })
    }

    /// Runs with the engine's own network until it `is_paused`. That network is too quick to gain
    /// from a cache that threads share.
    pub fn run_alone(
        &mut self,
        network: &Network,
        floor: f32,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let rounds = match self.settings.deadline {
            Some(_) => TIMED_ROUNDS,
            None if self.searches.iter().any(|search| search.trail.is_some()) => SELF_PLAY_ROUNDS,
            None => usize::MAX,
        };
        let run = |search: &mut Search| {
            for _ in 0..rounds {
                if search.is_done() || interrupt.is_raised() {
                    break;
                }
                search.advance_alone(network, floor)?;
            }
            Ok(())
        };
        while !self.is_paused() && !interrupt.is_raised() {
            let searches = memory::collect(self.searches.iter_mut().map(Mutex::new))?;
            let work = |failure: &mut Option<Error>, index: usize| {
                if failure.is_none() {
                    *failure = run(&mut searches[index].lock().expect("one task has it")).err();
                }
            };
            let failures = share_out(searches.len(), self.threads, interrupt, work);
            failures.into_iter().flatten().next().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Each game's verdict and expected line, once its search has ended.
    pub fn verdicts(&mut self) -> impl Iterator<Item = Result<(Verdict, Vec<Move>)>> {
        self.searches.iter_mut().map(|search| {
            let verdict = search.verdict()?;
            let line = search.line(verdict.choice);
            Ok((verdict, line))
        })
    }

    fn searches_per_task(&self) -> usize {
        LEAVES_PER_TASK.div_ceil(self.settings.leaves)
    }

    fn tasks(&self) -> std::slice::Chunks<'_, Search> {
        self.searches.chunks(self.searches_per_task())
    }

    fn threads(&self) -> usize {
        self.threads.min((self.searches.len() * self.settings.leaves).div_ceil(LEAVES_PER_THREAD))
    }

    fn by_rows<'a, T>(&self, rows: &'a mut [T]) -> Result<Vec<&'a mut [T]>> {
        parts(rows, self.shares.iter().map(|share| share.size.rows))
    }
}

/// The observation and the legal actions of each leaf in the batch.
fn leaves(searches: &[Search]) -> impl Iterator<Item = (&Observation, &[Action])> {
    searches.iter().flat_map(|search| {
        let actions = search.waiting_actions();
        search
            .waiting()
            .iter()
            .filter(|leaf| leaf.is_sent)
            .map(|leaf| (&leaf.observation, &actions[leaf.actions.clone()]))
    })
}
