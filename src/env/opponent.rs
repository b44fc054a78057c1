//! An environment for one agent: a step is the agent's ply and its opponent's reply.
//!
//! A step is planned, then carried out. Between the two an engine or the user's function chooses
//! the replies. If that fails, or is interrupted, no game has changed.

use std::sync::{Mutex, PoisonError};

use super::{Episode, Report, SavedStream, Stream, VectorEnv, is_among, refusal};
use crate::bitboard::Bitboard;
use crate::encoding::{self, Action, Observation, PASS};
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::memory;
use crate::parallel::{Interrupt, share_out};
use crate::piece::Color;
use crate::position::{Move, MovePicker, Position, PositionJob};
use crate::rules::Hive;
use crate::search::{Level, Workspace};

/// What is to be done in one game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Keep,
    Restart,
    Play(Action),
    /// The agent loses, for an illegal action.
    Forfeit,
    /// The opponent's first move ended the game, so this step only reports the result.
    Announce,
}

/// The agent's side in one game, with that game's random generator and last report.
struct Seat {
    random: Stream,
    side: Color,
    /// Drawn in advance, so that planning changes nothing.
    next_side: Color,
    report: Report,
}

/// A seat's generator, whether the agent is Black in this game and in the next, and the reward,
/// `terminated` and `truncated` of its last report.
pub type SavedSeat = (SavedStream, bool, bool, i8, bool, bool);

pub struct Opponents {
    seats: Vec<Seat>,
    /// The agent's side, or `None` to draw one for each game.
    side: Option<Color>,
    /// Whether an illegal action loses its game. Otherwise it is an error.
    forfeits: bool,
}

impl Opponents {
    /// Game `i` gets the seed `seed + i`.
    pub fn new(games: usize, side: Option<Color>, forfeits: bool, seed: u64) -> Result<Self> {
        let seat = |index| {
            let mut random = Stream::new(seed.wrapping_add(index as u64));
            let side = draw_side(side, &mut random);
            Seat { random, side, next_side: side, report: Report::default() }
        };
        Ok(Self { seats: memory::collect((0..games).map(seat))?, side, forfeits })
    }

    pub fn games(&self) -> usize {
        self.seats.len()
    }

    /// Seeds a game's random choices, from its next restart on.
    pub fn reseed(&mut self, index: usize, seed: u64) {
        let seat = &mut self.seats[index];
        seat.random = Stream::new(seed);
        seat.next_side = draw_side(self.side, &mut seat.random);
    }

    /// The seed for the opponent's next reply in a game. It draws from a clone, since planning must
    /// change nothing. `carry_out` advances the generator.
    pub fn reply_seed(&self, index: usize) -> u64 {
        self.seats[index].random.clone().draw()
    }

    pub fn save(&self) -> Result<Vec<SavedSeat>> {
        memory::collect(self.seats.iter().map(|Seat { random, side, next_side, report }| {
            let [is_black, is_black_next] = [side, next_side].map(|&side| side == Color::Black);
            let Report { reward, terminated, truncated, .. } = *report;
            (random.save(), is_black, is_black_next, reward, terminated, truncated)
        }))
    }

    /// Takes a saved seat for each game of `env`.
    pub fn restore(&mut self, env: &VectorEnv, saved: &[SavedSeat]) {
        for (index, (seat, &saved)) in self.seats.iter_mut().zip(saved).enumerate() {
            let (random, is_black, is_black_next, reward, terminated, truncated) = saved;
            let [side, next_side] = [is_black, is_black_next].map(|b| Color::BOTH[usize::from(b)]);
            let (mover, turn) = (side as u8, env.episode(index).position.turn() as u8);
            let report = Report { reward, terminated, truncated, mover, turn };
            *seat = Seat { random: Stream::restored(random), side, next_side, report };
        }
    }

    /// Restarts the games that are chosen.
    pub fn plan_reset(&self, env: &mut VectorEnv, chosen: &[u8]) -> Result<Vec<Order>> {
        let order = |&is_chosen| if is_chosen != 0 { Order::Restart } else { Order::Keep };
        let mut orders = memory::collect(chosen.iter().map(order))?;
        env.prepare(2, &mut orders, |_, _, _, _, _| Ok(()))?;
        Ok(orders)
    }

    /// Plays the agent's actions, and restarts the games whose end the last step reported.
    pub fn plan_step(&self, env: &mut VectorEnv, actions: &[i64]) -> Result<Vec<Order>> {
        let mut orders = memory::collect(actions.iter().map(|_| Order::Keep))?;
        env.prepare(2, &mut orders, |index, episode, start, legal, order| {
            let (last, action) = (self.seats[index].report, actions[index]);
            *order = if last.terminated || last.truncated {
                Order::Restart
            } else if episode.is_over {
                Order::Announce
            } else if is_among(legal, action) {
                Order::Play(action as Action)
            } else if self.forfeits && (0..=PASS.into()).contains(&action) {
                Order::Forfeit
            } else {
                return Err(refusal(index, &episode.game(start)?, action));
            };
            Ok(())
        })?;
        Ok(orders)
    }

    /// The game after an order, if the opponent must then move.
    pub fn question(&self, env: &VectorEnv, index: usize, order: Order) -> Result<Option<Game>> {
        let start = env.starts.of(index);
        match order {
            Order::Restart if start.position().turn() != self.seats[index].next_side => {
                start.try_clone().map(Some)
            }
            Order::Play(action) => {
                let mut game = env.game(index)?;
                game.push(encoding::decode(game.position(), action).expect("it is legal"))?;
                Ok(game.outcome().is_none().then_some(game))
            }
            _ => Ok(None),
        }
    }

    /// Carries out the orders. `replies` has a legal move for each game for which `question`
    /// returned a position. Without it, the replies are random. Each observation is from the
    /// agent's side, even in a game that is over.
    pub fn carry_out(
        &mut self,
        env: &mut VectorEnv,
        orders: &[Order],
        replies: Option<&[Move]>,
        observations: &mut [Observation],
    ) {
        let (max_plies, fixed_side) = (env.max_plies, self.side);
        env.update(observations, &mut self.seats, |index, episode, start, seat| {
            let order = orders[index];
            match order {
                Order::Keep => return,
                Order::Restart => {
                    episode.restart(start);
                    seat.side = seat.next_side;
                    seat.next_side = draw_side(fixed_side, &mut seat.random);
                }
                Order::Play(action) => episode.play(action, start),
                Order::Forfeit => episode.is_over = true,
                Order::Announce => {}
            }
            if !episode.is_over && episode.position.turn() != seat.side {
                let random = RandomMove(seat.random.draw());
                let reply = replies.map_or_else(|| episode.position.run(random), |all| all[index]);
                episode.play(encoding::encode(&episode.position, reply), start);
            }
            seat.report = conclude(episode, order, seat.side, max_plies);
        });
        for (observation, seat) in observations.iter_mut().zip(&self.seats) {
            if seat.report.turn != seat.report.mover {
                encoding::from_other_side(observation);
            }
        }
    }

    /// The report of each game's last step or restart. `mover` is the agent's side.
    pub fn reports(&self) -> impl ExactSizeIterator<Item = Report> + Clone {
        self.seats.iter().map(|seat| seat.report)
    }
}

/// Reports on a game, and truncates it if it has reached `max_plies`. That happens only on the
/// agent's turn, so that a learner can estimate the last position's value like any other's.
fn conclude(episode: &mut Episode, order: Order, side: Color, max_plies: usize) -> Report {
    let turn = episode.position.turn() as u8;
    let mut report = Report { mover: side as u8, turn, ..Report::default() };
    if order == Order::Forfeit {
        (report.reward, report.terminated) = (-1, true);
    } else if order != Order::Restart {
        (report.reward, report.terminated) = (episode.reward(side), episode.outcome.is_some());
        report.truncated = !report.terminated && episode.plies() >= max_plies;
        episode.is_over |= report.truncated;
    }
    report
}

fn draw_side(fixed: Option<Color>, random: &mut Stream) -> Color {
    fixed.unwrap_or_else(|| Color::BOTH[(random.draw() >> 63) as usize])
}

/// The engine as the opponent.
pub struct EnginePlayer {
    level: Level,
    /// A pool with an engine for each thread that has searched. Each search first clears its
    /// engine, so the result doesn't depend on which one it gets.
    engines: Mutex<Vec<Workspace>>,
}

impl EnginePlayer {
    const TABLE_MEBIBYTES: usize = 4;

    pub fn new(level: Level) -> Self {
        Self { level, engines: Mutex::default() }
    }

    /// The engine's reply in each game that needs one. Discard them if `interrupt` is raised.
    pub fn replies(
        &self,
        opponents: &Opponents,
        env: &VectorEnv,
        orders: &[Order],
        interrupt: &Interrupt,
    ) -> Result<Vec<Move>> {
        let replies = Mutex::new(memory::collect(orders.iter().map(|_| Move::Pass))?);
        let reply = |index: usize| {
            if let Some(game) = opponents.question(env, index, orders[index])? {
                let chosen = self.choose(&game, opponents.reply_seed(index), interrupt)?;
                replies.lock().unwrap_or_else(PoisonError::into_inner)[index] = chosen;
            }
            Ok(())
        };
        let work = |failure: &mut Option<Error>, index| {
            *failure = failure.take().or_else(|| reply(index).err());
        };
        let failure =
            share_out(orders.len(), env.threads, interrupt, work).into_iter().flatten().next();
        failure
            .map_or_else(|| Ok(replies.into_inner().unwrap_or_else(PoisonError::into_inner)), Err)
    }

    fn choose(&self, game: &Game, seed: u64, interrupt: &Interrupt) -> Result<Move> {
        let idle = || self.engines.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let mut engine = kept.map_or_else(|| Workspace::new(Self::TABLE_MEBIBYTES, 1), Ok)?;
        engine.clear();
        let chosen =
            engine.choose(game, Network::embedded(), self.level.with_seed(seed), interrupt);
        idle().push(engine);
        chosen
    }
}

/// A uniformly random legal move, from 64 random bits.
struct RandomMove(u64);

impl PositionJob for RandomMove {
    type Output = Move;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Move {
        let (hive, mut picker) = (Hive::<B>::of(position), MovePicker::new());
        let number = self.0 % u64::from(picker.fill(&hive));
        position.user_move(picker.nth(&hive, number as u32))
    }
}
