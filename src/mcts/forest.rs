//! The searches of many games, kept in step so that their leaves form one batch.

use std::collections::VecDeque;
use std::sync::Mutex;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::engine_guide::EngineGuide;
use super::search::{Leaf, Search};
use super::{Settings, Verdict};
use crate::encoding;
use crate::error::{Error, Result};
use crate::game::Game;
use crate::parallel::{Interrupt, for_each, share_out};
use crate::position::Move;

/// Fewer leaves than this aren't worth a thread.
const LEAVES_PER_TASK: usize = 32;

pub struct Forest {
    pub settings: Settings,
    pub threads: usize,
    searches: Vec<Search>,
    random: Xoshiro256PlusPlus,
}

impl Forest {
    pub fn new(settings: Settings, seed: u64, threads: usize) -> Self {
        Self {
            settings,
            threads,
            searches: Vec::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    pub fn clear(&mut self) {
        self.searches.clear();
    }

    /// Each game takes over the tree of a game that it continues. Games keep their order as others
    /// end and drop out, so the match is looked for from the last one on.
    pub fn begin(&mut self, games: Vec<Game>) -> Result<()> {
        if let Some(index) = games.iter().position(|game| game.outcome().is_some()) {
            return Err(Error::Invalid(format!(
                "game {index} is over, so there is nothing to search"
            )));
        }
        let mut old = VecDeque::from(std::mem::take(&mut self.searches));
        for (index, game) in games.iter().enumerate() {
            let may_skip = (old.len() + index).saturating_sub(games.len());
            let is_earlier = |search: &Search| game.moves_since(search.game()).is_some();
            old.drain(..old.iter().take(may_skip + 1).position(is_earlier).unwrap_or(0));
            self.searches.push(old.pop_front().unwrap_or_else(Search::new));
        }
        let seeded: Vec<_> = games.into_iter().map(|game| (game, self.random.random())).collect();
        self.for_each_search(seeded, |search, (game, seed), settings| {
            search.begin(game, settings, seed)
        })
    }

    /// The batch that waits. It can be empty before the end, after a run of proven leaves.
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> + Clone {
        self.searches.iter().flat_map(Search::waiting)
    }

    pub fn is_done(&self) -> bool {
        self.searches.iter().all(Search::is_done)
    }

    /// Takes the batch's evaluations, and gathers the next. `evaluate` gets a leaf's row in the
    /// batch, appends the priors of its actions, and returns its value.
    pub fn advance(
        &mut self,
        evaluate: impl Fn(usize, &Leaf, &mut Vec<f32>) -> f32 + Sync,
    ) -> Result<()> {
        let mut rows = 0;
        let first_row = |search: &Search| {
            rows += search.waiting().len();
            rows - search.waiting().len()
        };
        let first_rows = self.searches.iter().map(first_row).collect();
        self.for_each_search(first_rows, |search, first_row, settings| {
            search.advance(settings, |index, leaf, _, priors| {
                evaluate(first_row + index, leaf, priors)
            })
        })
    }

    /// Runs to the end with the engine's own evaluation.
    pub fn finish_alone(&mut self, interrupt: &Interrupt) -> Result<()> {
        let settings = &self.settings;
        let searches: Vec<_> = self.searches.iter_mut().map(Mutex::new).collect();
        let finish = |search: &mut Search| {
            while !search.is_done() && !interrupt.is_raised() {
                search.advance(settings, |_, _, position, priors| {
                    position.run(EngineGuide(priors))
                })?;
            }
            Ok(())
        };
        let work = |failure: &mut Option<Error>, index: usize| {
            let outcome = finish(&mut searches[index].lock().expect("one task has each search"));
            *failure = failure.take().or(outcome.err());
        };
        let failures = share_out(searches.len(), self.threads, interrupt, work);
        failures.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// Each game's move and verdict, or `None` before the end.
    pub fn verdicts(&mut self) -> Option<Vec<(Move, Verdict)>> {
        let conclude = |search: &mut Search| {
            let verdict = search.verdict(&self.settings)?;
            Some((encoding::decode(search.game().position(), verdict.choice).ok()?, verdict))
        };
        self.searches.iter_mut().map(conclude).collect()
    }

    /// The error of the first game that has one, whatever the threads.
    fn for_each_search<T: Send>(
        &mut self,
        inputs: Vec<T>,
        work: impl Fn(&mut Search, T, &Settings) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut jobs: Vec<_> = self
            .searches
            .iter_mut()
            .zip(inputs)
            .map(|(search, input)| (search, Some(input), Ok(())))
            .collect();
        for_each(
            jobs.chunks_mut(LEAVES_PER_TASK.div_ceil(self.settings.leaves)),
            self.threads,
            |jobs| {
                for (search, input, outcome) in jobs {
                    *outcome =
                        input.take().map_or(Ok(()), |input| work(search, input, &self.settings));
                }
            },
        );
        let mut outcomes = jobs.into_iter().enumerate();
        outcomes.try_for_each(|(index, (.., outcome))| {
            outcome.map_err(|error| error.within(format!("game {index}: ")))
        })
    }
}
