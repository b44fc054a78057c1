//! The searches of many games, kept in step so that their leaves form one batch.

use std::collections::VecDeque;
use std::sync::Mutex;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine_guide::EngineGuide;
use super::search::Search;
use super::{Settings, Verdict};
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

/// The part of the batch that the searches of one task have added. It is kept beside them, so that
/// the thread which lays out the batch needn't read memory that other threads work in.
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
    random: Xoshiro256PlusPlus,
}

impl Forest {
    pub fn new(settings: Settings, seed: u64, threads: usize) -> Self {
        let (batch, random) = (Extent::default(), Xoshiro256PlusPlus::seed_from_u64(seed));
        Self { settings, threads, searches: Vec::new(), shares: Vec::new(), batch, random }
    }

    pub fn clear(&mut self) {
        (self.searches, self.shares, self.batch) = Default::default();
    }

    /// Each game takes over the tree of a game that it continues. Games keep their order as others
    /// end and drop out, so the match is looked for from the last one on.
    pub fn begin(&mut self, games: Vec<Game>, settings: Settings) -> Result<()> {
        if let Some(index) = games.iter().position(|game| game.outcome().is_some()) {
            return Err(Error::Invalid(format!(
                "game {index} is over, so there is nothing to search"
            )));
        }
        self.settings = settings;
        let mut old = VecDeque::from(std::mem::take(&mut self.searches));
        memory::reserve(&mut self.searches, games.len())?;
        for (index, game) in games.iter().enumerate() {
            let may_skip = (old.len() + index).saturating_sub(games.len());
            let is_earlier = |search: &Search| game.moves_since(search.game()).is_some();
            old.drain(..old.iter().take(may_skip + 1).position(is_earlier).unwrap_or(0));
            self.searches.push(old.pop_front().unwrap_or_else(Search::new));
        }
        self.shares = memory::collect(self.tasks().map(|_| Share::default()))?;
        let seeded = games.into_iter().map(|game| Mutex::new(Some((game, self.random.random()))));
        let seeded = memory::collect(seeded)?;
        self.gather(|index, search, _| {
            let taken = seeded[index].lock().ok().and_then(|mut input| input.take());
            let (game, seed) = taken.expect("one task has each search");
            search.begin(game, &settings, seed)
        })
    }

    /// The size of the batch that waits. It can be empty before the end, after a run of proven leaves.
    pub fn batch(&self) -> Extent {
        self.batch
    }

    pub fn is_done(&self) -> bool {
        self.searches.iter().all(Search::is_done)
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

    /// Takes the batch's evaluations, and gathers the next. `evaluate` gets a leaf's place in the
    /// batch and its legal actions, appends their priors, and returns its value.
    pub fn advance(
        &mut self,
        evaluate: impl Fn(Extent, &[Action], &mut Vec<f32>) -> f32 + Sync,
    ) -> Result<()> {
        let settings = self.settings;
        self.gather(|_, search, place| {
            search.advance(&settings, |actions, _, priors| {
                let value = evaluate(*place, actions, priors);
                place.add(1, actions.len());
                value
            })
        })
    }

    /// Runs to the end with the engine's own evaluation.
    pub fn finish_alone(&mut self, network: &Network, interrupt: &Interrupt) -> Result<()> {
        let settings = &self.settings;
        let searches = memory::collect(self.searches.iter_mut().map(Mutex::new))?;
        let finish = |search: &mut Search| {
            while !search.is_done() && !interrupt.is_raised() {
                search.advance(settings, |_, position, priors| {
                    position.run(EngineGuide { network, priors })
                })?;
            }
            Ok(())
        };
        let work = |failure: &mut Option<Error>, index: usize| {
            if failure.is_none() {
                *failure = finish(&mut searches[index].lock().expect("one task has it")).err();
            }
        };
        let failures = share_out(searches.len(), self.threads, interrupt, work);
        failures.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// Each game's move and verdict, once its search has ended.
    pub fn verdicts(&mut self) -> impl Iterator<Item = Result<(Move, Verdict)>> {
        self.searches.iter_mut().map(|search| {
            let verdict = search.verdict(&self.settings)?;
            let chosen = encoding::decode(search.game().position(), verdict.choice);
            Ok((chosen.expect("it is legal"), verdict))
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

    /// Runs `work` on each search, and lays out the batch that then waits. `work` gets the search's
    /// number, and the place of its first leaf in the old batch, which it moves past its last.
    /// The error is that of the first game that has one, whatever the threads.
    fn gather(
        &mut self,
        work: impl Fn(usize, &mut Search, &mut Extent) -> Result<()> + Sync,
    ) -> Result<()> {
        let (per_task, threads) = (self.searches_per_task(), self.threads());
        let tasks = self.searches.chunks_mut(per_task).zip(&mut self.shares).enumerate();
        try_for_each(tasks, threads, |(task, (searches, share))| {
            let (mut place, mut size) = (share.start, Extent::default());
            for (index, search) in (task * per_task..).zip(searches) {
                work(index, search, &mut place).map_err(|error| match error {
                    Error::Memory(_) => error,
                    _ => error.within(format!("game {index}: ")),
                })?;
                size.add(search.waiting().len(), search.waiting_actions().len());
            }
            share.size = size;
            Ok(())
        })?;
        self.batch = Extent::default();
        for share in &mut self.shares {
            share.start = self.batch;
            self.batch.add(share.size.rows, share.size.actions);
        }
        Ok(())
    }
}

/// The observation and the legal actions of each leaf that waits.
fn leaves(searches: &[Search]) -> impl Iterator<Item = (&Observation, &[Action])> {
    searches.iter().flat_map(|search| {
        let actions = search.waiting_actions();
        search.waiting().iter().map(|leaf| (&leaf.observation, &actions[leaf.actions.clone()]))
    })
}
